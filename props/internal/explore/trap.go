package explore

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// A place is a trap only after this many tries from each cell of it, and at least so many in all.
const (
	triesPerCell = 48
	leastTries   = 600
	// mostCells bounds the search. A place with more room than that is not called a trap.
	mostCells = 600
)

// Confinement is what an [Escape] that failed had tried.
type Confinement struct {
	Tries int
	// Furthest is as far as the pawn got.
	Furthest float64
}

type search struct {
	Confinement
	game   *sim.Game
	base   *sim.Scenario
	traits sim.Traits
	reach  float64
	homes  []sim.Player
	starts []start
	seen   map[Cell]bool
}

type start struct {
	pos   geom.Vec3
	tries int
}

var errEscaped = errors.New("escaped")

// Escape runs, jumps and crawls every way from where a player stands, and on from each new place that it comes to. It
// returns nil as soon as the pawn gets further away than reach, or comes to where one of the other players given starts.
func Escape(ctx context.Context, game *sim.Game, sc *sim.Scenario, player sim.Player, reach float64, homes ...sim.Player) (*Confinement, error) {
	traits, err := edit.Traits(game, sc.Tuning)
	if err != nil {
		return nil, err
	}
	alone := sim.Player{Name: player.Name, At: player.At, WeaponPenalty: player.WeaponPenalty}
	s := &search{
		game: game, traits: traits, reach: reach, homes: homes, starts: []start{{pos: player.At}}, seen: map[Cell]bool{},
		base: &sim.Scenario{Seed: sc.Seed, Level: sc.Level, Tuning: sc.Tuning, Players: []sim.Player{alone}},
	}
	for next := s.leastTried(); next.tries < triesPerCell || s.Tries < leastTries; next = s.leastTried() {
		next.tries++
		switch err := s.try(ctx, next.pos); {
		case errors.Is(err, errEscaped) || len(s.starts) > mostCells:
			return nil, nil
		case err != nil:
			return nil, err
		}
	}
	return &s.Confinement, nil
}

func (s *search) leastTried() *start {
	least := &s.starts[0]
	for i := range s.starts {
		if s.starts[i].tries <= least.tries {
			least = &s.starts[i]
		}
	}
	return least
}

func (s *search) try(ctx context.Context, from geom.Vec3) error {
	sc, centre := edit.Clone(s.base), s.base.Players[0].At
	p := &sc.Players[0]
	p.At = from
	p.Script, sc.Duration = s.attempt(chance.Source(0).With(uint64(s.Tries)))
	s.Tries++
	trail := NewTrail(sc, s.traits, p.Name)
	err := replay.Run(ctx, s.game, sc, replay.Options{}, recorder.SinkFunc(func(e *recorder.Entry) error {
		_ = trail.Write(e) // it never fails
		if len(trail.Steps) == 0 {
			return nil
		}
		at := trail.Steps[len(trail.Steps)-1].Pos
		if s.Furthest = max(s.Furthest, at.Dist(centre)); s.Furthest > s.reach || s.isHome(at) {
			return errEscaped
		}
		return nil
	}))
	for _, step := range trail.Steps {
		if cell := CellOf(step.Pos, Width(s.traits)); step.Restartable && !s.seen[cell] {
			s.seen[cell], s.starts = true, append(s.starts, start{pos: step.Pos})
		}
	}
	return err
}

// isHome reports whether a place is at a spawn, or a short drop under one.
func (s *search) isHome(at geom.Vec3) bool {
	width := Width(s.traits)
	return slices.ContainsFunc(s.homes, func(home sim.Player) bool {
		way := home.At.Sub(at)
		return way.Flat().Len() < width && -width < way.Z && way.Z < 3*width
	})
}

// attempt is a run in one direction, perhaps with a turn, and with a jump at any moment or many.
func (s *search) attempt(luck chance.Source) ([]sim.Cue, time.Duration) {
	const beat = 50 * time.Millisecond
	draw := func(n int) int {
		luck = luck.With(1)
		return int(luck.Unit() * float64(n))
	}
	in := sim.Input{Forward: 1, Yaw: float64(draw(360)), Pitch: float64(45 * (draw(4) - 1))}
	for _, own := range s.game.Inputs {
		value := own.Default
		if own.Switch {
			value = float64(draw(2))
		}
		in.Extra = append(in.Extra, sim.Number(own.Name, value))
	}
	beats, jumps := 30, draw(4) > 0
	if in.Crouch = s.traits.Shape.CrouchHeight > 0 && draw(6) == 0; in.Crouch {
		beats = 80 // a crawl is slow, and can't be restarted in the middle
	}
	turn, jump, pace := draw(2*beats), draw(beats/2), 2+draw(20)
	var script []sim.Cue
	for i := range beats {
		if i == turn {
			in.Yaw = float64(draw(360))
		}
		in.Jump = jumps && i >= jump && (i-jump)%pace == 0
		if i == 0 || !script[len(script)-1].Input.Equal(in) {
			script = append(script, sim.Cue{Time: time.Duration(i) * beat, Input: in})
		}
	}
	return script, time.Duration(beats) * beat
}
