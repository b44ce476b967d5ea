// Package twin checks equivalences: it runs a scenario beside a twin that should make no difference, and compares them.
//
// Movement is chaotic at its thresholds. A pawn that meets a pillar dead on goes left or right by the last bit of a
// number, and a twin may rightly go the other way. So a difference counts only if it is firm: both scenarios are run
// again with the scene nudged in several ways, each by far more than any rounding, and every nudged run must still end
// up on its own side of the difference.
package twin

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Change makes a twin of a scenario.
type Change struct {
	// What completes the sentence "the pawn is elsewhere when ...".
	What string
	// Apply changes a clone.
	Apply func(*sim.Scenario)
	// Back, if set, takes a place in the twin to the same place in the original.
	Back func(geom.Vec3) geom.Vec3
	// Exact says that it changes no arithmetic of movement, so that every node and entity must agree, firmly or not.
	// Otherwise only the server's pawns are compared.
	Exact bool
}

const nudges = 8

// point is what is compared of a row.
type point struct {
	key
	pos  geom.Vec3
	role sim.Role
	time time.Duration
}

type key struct {
	node, entity string
	tick         int64
}

// path is the rows of a run, in order, and by key.
type path struct {
	points []point
	index  map[key]geom.Vec3
}

type pair struct {
	ctx    context.Context
	game   *sim.Game
	change Change
}

// Compare returns a finding if the change firmly moves something by more than the tolerance.
func Compare(ctx context.Context, game *sim.Game, sc *sim.Scenario, change Change, tolerance float64) (*sim.Finding, error) {
	p := pair{ctx, game, change}
	plain, changed, err := p.run(sc)
	if err != nil {
		return nil, err
	}
	first, worst, apart := part(plain, changed, tolerance)
	if first == nil {
		return nil, nil
	}
	for i := 0; i < nudges && !change.Exact; i++ {
		nudged, err := nudge(game, sc, i, tolerance/4)
		if err != nil {
			return nil, err
		}
		a, b, err := p.run(nudged)
		if err != nil {
			return nil, err
		}
		if !(a.index[worst].Dist(plain.index[worst]) < apart/3 && b.index[worst].Dist(changed.index[worst]) < apart/3) {
			return nil, nil
		}
	}
	return p.finding(*first, changed, apart), nil
}

func (p pair) run(sc *sim.Scenario) (plain, changed *path, err error) {
	if plain, err = p.follow(sc, nil); err != nil {
		return nil, nil, err
	}
	twin := edit.Clone(sc)
	p.change.Apply(twin)
	changed, err = p.follow(twin, p.change.Back)
	return plain, changed, err
}

func (p pair) follow(sc *sim.Scenario, back func(geom.Vec3) geom.Vec3) (*path, error) {
	path := &path{index: map[key]geom.Vec3{}}
	return path, replay.Run(p.ctx, p.game, sc, replay.Options{}, recorder.SinkFunc(func(e *recorder.Entry) error {
		for i := range e.Rows {
			if row := &e.Rows[i]; p.change.Exact || row.Role == sim.Authority && sc.Player(row.Entity) != nil {
				at := point{key{row.Node, row.Entity, row.Tick}, row.Pos, row.Role, row.Time}
				if back != nil {
					at.pos = back(at.pos)
				}
				path.points, path.index[at.key] = append(path.points, at), at.pos
			}
		}
		return nil
	}))
}

// part returns the first row at which the paths are more than the tolerance apart, and where they are furthest. A row
// that only one of them has is infinitely far.
func part(plain, changed *path, tolerance float64) (first *point, worst key, apart float64) {
	for _, p := range slices.Concat(plain.points, changed.points) {
		a, inPlain := plain.index[p.key]
		b, inChanged := changed.index[p.key]
		distance := a.Dist(b)
		if inPlain != inChanged {
			distance = math.Inf(1)
		}
		if distance > tolerance && first == nil {
			first = &p
		}
		if distance > apart {
			worst, apart = p.key, distance
		}
	}
	return first, worst, apart
}

func (p pair) finding(at point, changed *path, apart float64) *sim.Finding {
	f := &sim.Finding{
		Kind: "paths part", Message: "it is elsewhere when " + p.change.What,
		Node: at.node, Role: at.role, Entity: at.entity, Tick: at.tick, Time: at.time, Pos: at.pos,
		Field: "pos", Want: place(at.pos), Got: place(changed.index[at.key]),
		Then: fmt.Sprintf("the two runs get up to %.2f cm apart", apart),
	}
	if f.Size, f.Unit = apart, "cm"; math.IsInf(apart, 1) {
		f.Size, f.Unit = 0, ""
		f.Then = "one of the two runs has rows that the other lacks"
	}
	return f
}

func place(v geom.Vec3) string { return fmt.Sprintf("[%.3f, %.3f, %.3f]", v.X, v.Y, v.Z) }

// nudge moves where things start by up to a distance. Unless the game has a grid, it also stretches the scene a little
// along each axis, which takes every height, gap and angle off its threshold.
func nudge(game *sim.Game, sc *sim.Scenario, i int, most float64) (*sim.Scenario, error) {
	const stretch = 3e-4
	traits, err := edit.Traits(game, sc.Tuning)
	if err != nil {
		return nil, err
	}
	// Nudges come in opposite pairs, so that each threshold is tried from both sides.
	luck, sign := chance.Source(0).With(uint64(i/2)), float64(1-2*(i%2))
	draw := func(size float64) float64 {
		luck = luck.With(1)
		return float64(sign * size * (float64(2*luck.Unit()) - 1))
	}
	nudged := edit.Clone(sc)
	if traits.Grid == 0 {
		centre, by := sc.Players[0].At, geom.V(draw(stretch), draw(stretch), draw(stretch))
		edit.MapScene(nudged, func(p geom.Vec3) geom.Vec3 {
			d := p.Sub(centre)
			return p.Add(geom.V(float64(d.X*by.X), float64(d.Y*by.Y), float64(d.Z*by.Z)))
		})
	}
	edit.MapPlaces(nudged, func(p geom.Vec3) geom.Vec3 { return p.Add(geom.V(draw(most), draw(most), 0)) })
	// A pawn that is thrown up from a floor may be back at its very height at the end of a tick, in a scene of any size.
	for k := range nudged.Events {
		if e := &nudged.Events[k]; e.Kind == sim.Impulse {
			e.Vector = e.Vector.Scale(1 + draw(stretch/30))
		}
	}
	return nudged, nil
}
