package gen

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Snapshot is a way back to a place in a level: where to spawn a pawn, and the input that takes it on from there. Most
// places need no input. Unlike a node's saved state, it can be written as a scenario, and every game can restore it.
type Snapshot struct {
	At     geom.Vec3
	Script []sim.Cue
	// Time is when the input has brought the pawn there.
	Time time.Duration
}

// Trip is what a leg of an audit starts from.
type Trip struct {
	// Base gives the level, the tuning, the server and the rules, and Player who walks.
	Base   *sim.Scenario
	Player sim.Player
	From   Snapshot
	// Toward, if set, is a place worth heading for.
	Toward *geom.Vec3
	// Lookout, if set, is a clear place for a second player, who watches.
	Lookout *geom.Vec3
}

// Leg draws a short match in someone's level. Its first player is the one who walks.
func Leg(t *rapid.T, game *sim.Game, trip Trip) *sim.Scenario {
	d, base := newDice(t), trip.Base
	sc := &sim.Scenario{Level: base.Level, Tuning: base.Tuning, Server: base.Server, Checks: sim.Checks{Rules: base.Rules, Waivers: base.Waivers}}
	sc.Seed, sc.Server.Hitches = edit.DefaultSeed, nil
	p := sim.Player{Name: trip.Player.Name, At: trip.From.At, WeaponPenalty: trip.Player.WeaponPenalty}
	p.Hz, p.Frames = trip.Player.Hz, trip.Player.Frames
	during := sim.Span{From: trip.From.Time, To: trip.From.Time + d.millis(2000, 1000, 3000, 4000)}

	heading := d.whole(0, 359)
	if trip.Toward != nil {
		heading = bearing(p.At, *trip.Toward)
	}
	pilot := newPilot(d, game, heading)
	pilot.script = slices.Clone(trip.From.Script)
	pilot.afloat = slices.ContainsFunc(base.Level.Boxes, func(b sim.Box) bool { return b.Kind == sim.WaterBox })
	p.Script = pilot.play(during)

	// Most legs only walk, and rest just long enough to land. Other frames or a link would spoil a snapshot's input.
	sc.Duration = during.To + Quiet/2
	plain := trip.From.Time > 0 || !d.percent(25)
	if !plain {
		sc.Seed = uint64(d.count(edit.DefaultSeed+1, 99))
		p.Clock, p.Link, sc.Duration = d.clock(clientRates, during.To), d.link(during.To), during.To+Quiet
	}
	sc.Players = []sim.Player{p}
	if !plain && trip.Lookout != nil {
		sc.Players = append(sc.Players, sim.Player{Name: p.Name + "-watcher", At: *trip.Lookout, Link: d.link(during.To)})
	}
	return edit.Clone(sc)
}

// IsPlain reports whether a leg has the player's own frames and a perfect link, so that its input can go in a snapshot.
func IsPlain(leg *sim.Scenario) bool { return leg.Seed == edit.DefaultSeed }
