package fuzz

import (
	"slices"
	"time"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/props/fuzz/internal/gen"
	"github.com/retick/retick/props/internal/explore"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// atlas is the places that an audit has reached, one for each cell of a grid.
type atlas struct {
	size   float64
	places []*place
	byCell map[explore.Cell]*place
}

type place struct {
	pos      geom.Vec3
	snapshot gen.Snapshot
	// player is the one whose spawn it was reached from.
	player int
	// legs counts those sent out from here.
	legs int
}

const (
	mostPlaces = 1_000_000
	// longestWayBack bounds the input that a snapshot may need.
	longestWayBack = 20 * time.Second
)

func newAtlas(base *sim.Scenario, size float64) *atlas {
	a := &atlas{size: size, byCell: map[explore.Cell]*place{}}
	for i, p := range base.Players {
		a.places = append(a.places, &place{pos: p.At, snapshot: gen.Snapshot{At: p.At}, player: i})
	}
	return a
}

// choose picks where a leg starts: the least used of a few places, the first of them often one of the newest, since
// those lie at the edge of what is known.
func (a *atlas) choose(luck chance.Source) *place {
	const rivals, newest = 4, 64
	among := a.places
	if luck.With(1).Unit() < 0.4 {
		among = among[max(0, len(among)-newest):]
	}
	best := pickPlace(among, luck.With(2))
	for i := range uint64(rivals) {
		if rival := pickPlace(a.places, luck.With(3+i)); rival.legs < best.legs {
			best = rival
		}
	}
	best.legs++
	return best
}

func pickPlace(places []*place, luck chance.Source) *place {
	return places[int(luck.Unit()*float64(len(places)))]
}

// lookout returns a place for a second pawn, well out of the way.
func (a *atlas) lookout(from *place, luck chance.Source) *geom.Vec3 {
	const cellsAway = 7
	if p := pickPlace(a.places, luck); p.snapshot.Time == 0 && p.pos.Dist(from.pos) > cellsAway*a.size {
		return new(p.pos)
	}
	return nil
}

// learn adds the places that a leg reached.
func (a *atlas) learn(from *place, leg *sim.Scenario, steps []explore.Step) {
	for _, step := range steps {
		cell := explore.CellOf(step.Pos, a.size)
		switch old := a.byCell[cell]; {
		case !step.Supported || len(a.places) >= mostPlaces:
		case old != nil && old.snapshot.Time > 0 && step.Restartable: // a plainer way back than the one known
			old.pos, old.snapshot = step.Pos, gen.Snapshot{At: step.Pos}
		case old != nil:
		case step.Restartable:
			a.add(cell, &place{pos: step.Pos, snapshot: gen.Snapshot{At: step.Pos}, player: from.player})
		case gen.IsPlain(leg) && step.Time <= longestWayBack:
			a.add(cell, &place{pos: step.Pos, snapshot: wayBack(leg, step.Time), player: from.player})
		}
	}
}

func (a *atlas) add(cell explore.Cell, p *place) { a.byCell[cell], a.places = p, append(a.places, p) }

// wayBack is the snapshot for a place at which no pawn can be spawned, such as one in a crawlway.
func wayBack(leg *sim.Scenario, t time.Duration) gen.Snapshot {
	p := &leg.Players[0]
	script := slices.DeleteFunc(slices.Clone(p.Script), func(c sim.Cue) bool { return c.Time >= t })
	return gen.Snapshot{At: p.At, Script: script, Time: t}
}
