package profile

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/retick/retick/internal/memo"
	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
)

// extra is a course that only some matches need.
type extra struct {
	measure func(*bench)
	needed  func(*sim.Scenario) bool
}

var extras = [...]extra{
	{(*bench).measureBack, asks(func(in *sim.Input) bool { return in.Forward < 0 })},
	{(*bench).measureSide, asks(func(in *sim.Input) bool { return in.Right != 0 })},
	{(*bench).measureHalf, asks(func(in *sim.Input) bool { push := math.Hypot(in.Forward, in.Right); return push > 0 && push < 1 })},
	{(*bench).measureWalk, asks(func(in *sim.Input) bool { return in.Walk })},
	{(*bench).measureCrouch, asks(func(in *sim.Input) bool { return in.Crouch })},
	{(*bench).measureInputs, asks(func(in *sim.Input) bool { return len(in.Extra) > 0 })},
	{(*bench).measureRamp, func(sc *sim.Scenario) bool { return sc.Level != nil && len(sc.Level.Meshes)+len(sc.Level.Polygons) > 0 }},
	{(*bench).measureSwim, func(sc *sim.Scenario) bool {
		return sc.Level != nil && slices.ContainsFunc(sc.Level.Boxes, func(b sim.Box) bool { return b.Kind == sim.WaterBox })
	}},
	{(*bench).measureFly, func(sc *sim.Scenario) bool {
		return unscripted(sc) || slices.ContainsFunc(sc.Events, func(e sim.Event) bool { return e.Kind == sim.Fly })
	}},
}

// unscripted is true of a recording, whose input may be anything.
func unscripted(sc *sim.Scenario) bool {
	return !slices.ContainsFunc(sc.Players, func(p sim.Player) bool { return len(p.Script) > 0 })
}

func asks(is func(*sim.Input) bool) func(*sim.Scenario) bool {
	return func(sc *sim.Scenario) bool {
		return unscripted(sc) || slices.ContainsFunc(sc.Players, func(p sim.Player) bool {
			return slices.ContainsFunc(p.Script, func(c sim.Cue) bool { return is(&c.Input) })
		})
	}
}

// Suits reports whether the profile was measured with the same settings as a tuning gives.
func (p *Profile) Suits(game *sim.Game, tuning sim.Settings) bool {
	own, err := game.Resolve(p.Tuning)
	other, otherErr := game.Resolve(tuning)
	return err == nil && otherErr == nil && maps.Equal(own, other)
}

// For returns the figures that the rules need for one match. They are those of the given profile, which may be nil, as
// far as it has them and suits the match's tuning. The rest are measured, on as few courses as will do, and remembered
// for as long as the game is. A measured figure that is far from a declared one is a fault, so the declared one stands.
func For(ctx context.Context, game *sim.Game, sc *sim.Scenario, given *Profile) (*Profile, error) {
	suits := given != nil && given.Suits(game, sc.Tuning)
	if suits && given.isComplete(game) {
		return given, nil
	}
	p, err := measured(ctx, game, sc.Tuning, sc, false)
	if err != nil {
		return nil, err
	}
	// Conventions cost many courses, so other tunings take them from the profile or from the defaults.
	if given == nil || !given.isComplete(game) {
		usual, err := measured(ctx, game, nil, nil, true)
		if err != nil {
			return nil, err
		}
		p.Conventions = usual.Conventions
	}
	if given != nil {
		p.take(given, func(k *key) bool { return suits || k.group == conventions })
	}
	return p, nil
}

// ForLog is like [For], but measures nothing: where the given profile has no figure, it has at most what the game declares.
func ForLog(game *sim.Game, sc *sim.Scenario, given *Profile) *Profile {
	traits, _ := edit.Traits(game, sc.Tuning) // a tuning that is refused declares nothing
	p := declaredBy(game, traits)
	if given != nil {
		suits := given.Suits(game, sc.Tuning)
		p.take(given, func(k *key) bool { return suits || k.group == conventions })
	}
	return p
}

func (p *Profile) isComplete(game *sim.Game) bool {
	b, err := newBench(game, p.Tuning)
	return err == nil && len(p.InputSpeeds) == len(b.switches())-1 && !slices.ContainsFunc(p.omitted, b.Has)
}

// partial is the courses that have been run on one game with one tuning.
type partial struct {
	mu sync.Mutex
	// bench is nil until the basics have been measured. It has no game between uses, or that would never be freed.
	bench       *bench
	done        [len(extras)]bool
	conventions bool
}

// partials is all that is remembered of one game.
type partials struct {
	mu       sync.Mutex
	byTuning map[string]*partial
}

var remembered memo.Cache[sim.Game, *partials]

func partialOf(game *sim.Game, tuning sim.Settings) *partial {
	const most = 256 // a fuzzer tries ever more tunings
	all := remembered.Get(game, func() *partials { return &partials{byTuning: map[string]*partial{}} })
	id := fmt.Sprint(map[string]float64(tuning))
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byTuning[id] == nil {
		if len(all.byTuning) == most {
			maps.DeleteFunc(all.byTuning, func(_ string, m *partial) bool { return m != all.byTuning["map[]"] })
		}
		all.byTuning[id] = &partial{}
	}
	return all.byTuning[id]
}

// measured returns a profile with the basics, the extras that a scenario needs, and the conventions if asked.
func measured(ctx context.Context, game *sim.Game, tuning sim.Settings, sc *sim.Scenario, conventions bool) (*Profile, error) {
	m := partialOf(game, tuning)
	m.mu.Lock()
	defer m.mu.Unlock()
	b, isNew := m.bench, m.bench == nil
	if isNew {
		var err error
		if b, err = newBench(game, tuning); err != nil {
			return nil, err
		}
	}
	b.ctx, b.game = ctx, game
	if isNew {
		b.measureBasics(holdTime)
	}
	for i, extra := range extras {
		if !m.done[i] && sc != nil && extra.needed(sc) {
			m.done[i] = true
			extra.measure(b)
		}
	}
	if conventions && !m.conventions {
		m.conventions = true
		b.measureConventions()
	}
	b.ctx, b.game, m.bench = nil, nil, b
	if ctx.Err() != nil {
		// The next caller starts again. Any other failure would only be repeated.
		m.bench, m.done, m.conventions = nil, [len(extras)]bool{}, false
	}
	if b.err != nil {
		return nil, b.err
	}
	return b.clone().trusting(&b.traits), nil
}

// trusting puts the declared gravity and jump in place of measured ones that no way of integrating would explain.
func (p *Profile) trusting(t *sim.Traits) *Profile {
	const latitude = 0.12
	if t.Gravity > 0 && math.Abs(p.Gravity-t.Gravity) > latitude*t.Gravity && math.Abs(p.RisingGravity-t.Gravity) > latitude*t.Gravity {
		p.Gravity, p.RisingGravity, p.ReleasedGravity = t.Gravity, t.Gravity, t.Gravity
	}
	if t.JumpSpeed == 0 || p.RisingGravity == 0 {
		return p
	}
	peak, step := t.JumpSpeed*t.JumpSpeed/(2*p.RisingGravity), t.JumpSpeed/max(t.TickHz, 1)/2
	if t.TickHz == 0 {
		step = 0
	}
	if k, g := p.FallDrag, p.RisingGravity; k > 0 {
		peak = t.JumpSpeed/k - g/(k*k)*math.Log1p(k*t.JumpSpeed/g)
	}
	// Holding the key may add height, so it is the tap that must not be too high.
	if allowed := latitude*peak + step; p.JumpPeak < peak-allowed || p.TapPeak > peak+allowed {
		p.JumpPeak, p.TapPeak = peak, peak
	}
	return p
}
