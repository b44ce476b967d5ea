// Package reference puts together the game that ships with retick. It uses nothing that another game could not.
package reference

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/body"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/pawn"
)

// Game returns the reference game.
func Game() *sim.Game { return body.With(netcode.NewGame(pawn.Mover())) }
