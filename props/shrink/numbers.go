package shrink

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// recentre brings a scene that lies far away to the origin.
func (s *shrinker) recentre() {
	const near = 1000
	sc := s.Scenario
	if s.options.KeepLevel || len(sc.Level.Meshes) > 0 || len(sc.Players) == 0 || sc.Players[0].At.Len() < near {
		return
	}
	traits, _ := edit.Traits(s.game, sc.Tuning) // the scenario has run, so its tuning is good
	offset := edit.RoundVec(sc.Players[0].At, cmp.Or(traits.Grid, 100))
	s.try(func(c *sim.Scenario) { edit.MapScene(c, func(p geom.Vec3) geom.Vec3 { return p.Sub(offset) }) })
}

// A visitor calls f with each number of one kind in a clone.
type visitor[N any] func(sc *sim.Scenario, f func(*N))

// fewNumbers is the most distinct numbers of one kind that are worth rounding one by one.
const fewNumbers = 24

func (s *shrinker) roundNumbers() {
	lengths := []float64{100, 10, 1, 0.1, 0.01, 0.001, 1e-6}
	for axis := range 3 {
		switch {
		case s.options.KeepLevel || len(s.Scenario.Level.Meshes) > 0:
		case s.options.keepShapes:
			roundAll(s, levelCoordinates(axis), edit.Round, 0.01, 0.001, 1e-6)
		default:
			roundAll(s, levelCoordinates(axis), edit.Round, lengths...)
		}
		if axis == 2 { // a pawn's small height over its floor is the usual one: keep that
			lengths = []float64{0.05, 0.01, 0.001, 1e-6}
		}
		roundAll(s, placeCoordinates(axis), edit.Round, lengths...)
	}
	roundAll(s, visitVelocities, edit.Round, 1000, 100, 10, 1, 0.01)
	roundAll(s, visitAngles, edit.Round, 90, 45, 5, 1, 0.1, 0.01)
	roundAll(s, visitAxes, edit.Round, 1, 0.1, 0.01)
	roundAll(s, visitAmounts, toDigits, 1, 2, 3)
	roundAll(s, visitSpans, time.Duration.Round, 10*time.Millisecond, time.Millisecond)
	roundAll(s, visitTimes, time.Duration.Round, 100*time.Millisecond, beat, 10*time.Millisecond, time.Millisecond)
}

// roundAll rounds numbers to the coarsest of the steps that it can: all together, then value by value. Equal numbers
// stay equal, so that seams stay closed.
func roundAll[N cmp.Ordered](s *shrinker, visit visitor[N], round func(x, step N) N, steps ...N) {
	roundWhere := func(chosen func(N) bool) {
		for _, step := range steps {
			changed := false
			passed := s.try(func(c *sim.Scenario) {
				visit(c, func(x *N) {
					if rounded := round(*x, step); chosen(*x) && rounded != *x {
						*x, changed = rounded, true
					}
				})
			})
			if passed || !changed {
				return
			}
		}
	}
	roundWhere(func(N) bool { return true })
	var values []N
	visit(edit.Clone(s.Scenario), func(x *N) { values = append(values, *x) })
	slices.Sort(values)
	if values = slices.Compact(values); len(values) > 1 && len(values) <= fewNumbers {
		for _, value := range values {
			roundWhere(func(x N) bool { return x == value })
		}
	}
}

func onAxis(axis int, f func(*float64)) func(geom.Vec3) geom.Vec3 {
	return func(v geom.Vec3) geom.Vec3 {
		f([]*float64{&v.X, &v.Y, &v.Z}[axis])
		return v
	}
}

func levelCoordinates(axis int) visitor[float64] {
	return func(sc *sim.Scenario, f func(*float64)) { edit.MapLevel(sc, onAxis(axis, f)) }
}

func placeCoordinates(axis int) visitor[float64] {
	return func(sc *sim.Scenario, f func(*float64)) { edit.MapPlaces(sc, onAxis(axis, f)) }
}

func visitVelocities(sc *sim.Scenario, f func(*float64)) {
	visit := func(v *geom.Vec3) { f(&v.X); f(&v.Y); f(&v.Z) }
	for i := range sc.Events {
		if sc.Events[i].Kind == sim.Impulse {
			visit(&sc.Events[i].Vector)
		}
	}
	for i := range sc.Bodies {
		visit(&sc.Bodies[i].Velocity)
		visit(&sc.Bodies[i].Spin)
	}
}

// toDigits rounds to a number of significant digits.
func toDigits(x, digits float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', int(digits), 64), 64) // it parses what it printed
	return rounded
}

// visitAmounts visits the numbers that have no common scale: settings, chances, factors and sizes.
func visitAmounts(sc *sim.Scenario, f func(*float64)) {
	for _, name := range slices.Sorted(maps.Keys(sc.Tuning)) {
		value := sc.Tuning[name]
		f(&value)
		sc.Tuning[name] = value
	}
	for i := range sc.Players {
		f(&sc.Players[i].WeaponPenalty)
		for _, c := range edit.Channels(&sc.Players[i]) {
			f(&c.Loss)
			f(&c.Duplicate)
			f(&c.Damage)
		}
	}
	for i := range sc.Events {
		e := &sc.Events[i]
		f(&e.Value)
		f(&e.Buff.Speed)
		f(&e.Buff.Acceleration)
	}
	for i := range sc.Bodies {
		b := &sc.Bodies[i]
		for _, x := range []*float64{&b.Sphere, &b.Box.X, &b.Box.Y, &b.Box.Z, &b.Mass} {
			f(x)
		}
	}
}

// visitSpans visits the lengths of time.
func visitSpans(sc *sim.Scenario, f func(*time.Duration)) {
	hitches := func(clock *sim.Clock) {
		for i := range clock.Hitches {
			f(&clock.Hitches[i].Duration)
		}
	}
	hitches(&sc.Server.Clock)
	for i := range sc.Players {
		hitches(&sc.Players[i].Clock)
		for _, c := range edit.Channels(&sc.Players[i]) {
			f(&c.Delay)
			f(&c.Jitter)
		}
	}
	for i := range sc.Events {
		f(&sc.Events[i].Buff.Duration)
	}
}

func visitInputs(sc *sim.Scenario, f func(*sim.Input)) {
	for _, p := range sc.Players {
		for i := range p.Script {
			f(&p.Script[i].Input)
		}
	}
}

func visitAngles(sc *sim.Scenario, f func(*float64)) {
	visitInputs(sc, func(in *sim.Input) { f(&in.Yaw); f(&in.Pitch) })
	for i := range sc.Bodies {
		f(&sc.Bodies[i].Yaw)
	}
}

func visitAxes(sc *sim.Scenario, f func(*float64)) {
	visitInputs(sc, func(in *sim.Input) { f(&in.Forward); f(&in.Right) })
}
