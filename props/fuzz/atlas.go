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

// atlas is the places that an audit has reached, one for each cell of a grid, and what is known of the way out of each.
type atlas struct {
	size, reach float64
	spawns      []geom.Vec3
	places      []*place
	byCell      map[placeKey]*place
	// doubtful are places that no leg has been seen to leave, and suspects those that several have failed to.
	doubtful, suspects []*place
	// traps are the places found to be traps, or being inquired into.
	traps []*place
}

type placeKey struct {
	cell explore.Cell
	// fine marks the smaller grid of places at which legs came to a stop: a nook may share its cell with open floor.
	fine bool
}

type place struct {
	pos      geom.Vec3
	snapshot gen.Snapshot
	// player is the one whose spawn it was reached from.
	player int
	// legs counts those sent out from here, and stuck those that came back without having got away.
	legs, stuck int
	// free says that a pawn has been seen to get away from here.
	free bool
	// arrival is the way in, for as long as the place might be a trap.
	arrival *arrival
}

type arrival struct {
	leg  *sim.Scenario
	time time.Duration
}

const (
	mostPlaces = 1_000_000
	// longestWayBack bounds the input that a snapshot may need.
	longestWayBack = 20 * time.Second
	// suspicion is how many legs must fail to leave a place before it gets a thorough search.
	suspicion = 4
)

func newAtlas(base *sim.Scenario, size, reach float64) *atlas {
	a := &atlas{size: size, reach: reach, byCell: map[placeKey]*place{}}
	for i, p := range base.Players {
		a.spawns = append(a.spawns, p.At)
		a.places = append(a.places, &place{pos: p.At, snapshot: gen.Snapshot{At: p.At}, player: i})
	}
	return a
}

// choose picks where a leg starts: a doubtful place now and then, and else the least used of a few, taken from all
// places or from the newest, which lie at the edge of what is known.
func (a *atlas) choose(luck chance.Source) *place {
	const rivals, newest = 4, 64
	var best *place
	if luck.With(0).Unit() < 0.3 {
		best = a.takeDoubtful()
	}
	among := a.places
	if luck.With(1).Unit() < 0.4 {
		among = among[max(0, len(among)-newest):]
	}
	if best == nil {
		best = pickPlace(among, luck.With(2))
		for i := range uint64(rivals) {
			if rival := pickPlace(a.places, luck.With(3+i)); rival.legs < best.legs {
				best = rival
			}
		}
	}
	best.legs++
	return best
}

func pickPlace(places []*place, luck chance.Source) *place {
	return places[int(luck.Unit()*float64(len(places)))]
}

func (a *atlas) takeDoubtful() *place { return a.takeUnsettled(&a.doubtful) }

// takeSuspect returns a place to inquire into, if there is one. Call settle with the answer.
func (a *atlas) takeSuspect() *place {
	p := a.takeUnsettled(&a.suspects)
	if p != nil {
		a.traps = append(a.traps, p)
	}
	return p
}

func (a *atlas) takeUnsettled(stack *[]*place) *place {
	for len(*stack) > 0 {
		last := len(*stack) - 1
		p := (*stack)[last]
		*stack = (*stack)[:last]
		// One search covers all that is near it.
		covered := func(trap *place) bool { return trap.pos.Dist(p.pos) < a.reach/2 }
		if p.arrival != nil && !slices.ContainsFunc(a.traps, covered) {
			return p
		}
	}
	return nil
}

func (a *atlas) settle(p *place, trapped bool) {
	if p.arrival, p.free = nil, !trapped; !trapped {
		a.traps = slices.DeleteFunc(a.traps, func(trap *place) bool { return trap == p })
	}
}

// lookout returns a place for a second pawn, well out of the way.
func (a *atlas) lookout(from *place, luck chance.Source) *geom.Vec3 {
	if p := pickPlace(a.places, luck); p.snapshot.Time == 0 && p.pos.Dist(from.pos) > a.reach {
		return &p.pos
	}
	return nil
}

// learn adds the places that a leg reached before anything went wrong, and clears those that it got away from.
func (a *atlas) learn(from *place, leg *sim.Scenario, steps []explore.Step, findings []sim.Finding) {
	sound := len(steps)
	for _, f := range findings {
		for sound > 0 && steps[sound-1].Time >= f.Time {
			sound--
		}
	}
	if from.arrival != nil {
		a.review(from, steps)
	}
	repeatable := gen.IsPlain(leg)
	for i, step := range steps[:sound] {
		key := placeKey{explore.CellOf(step.Pos, a.size), false}
		if i == len(steps)-1 && a.byCell[key] != nil {
			key = placeKey{explore.CellOf(step.Pos, a.size/4), true}
		}
		old := a.byCell[key]
		switch {
		case !step.Supported || step.Time <= from.snapshot.Time || len(a.places) >= mostPlaces:
		case old != nil && (old.snapshot.Time == 0 || !step.Restartable):
		case old != nil: // a plainer way back than the one known
			old.pos, old.snapshot = step.Pos, gen.Snapshot{At: step.Pos}
		case step.Restartable:
			a.add(key, &place{pos: step.Pos, snapshot: gen.Snapshot{At: step.Pos}, player: from.player}, leg, steps[i:])
		case repeatable && step.Time <= longestWayBack && !key.fine:
			a.add(key, &place{pos: step.Pos, snapshot: wayBack(leg, step.Time), player: from.player}, nil, nil)
		}
	}
}

// wayBack is the snapshot for a place at which no pawn can be spawned, such as one in a crawlway.
func wayBack(leg *sim.Scenario, t time.Duration) gen.Snapshot {
	p := &leg.Players[0]
	script := slices.DeleteFunc(slices.Clone(p.Script), func(c sim.Cue) bool { return c.Time >= t })
	return gen.Snapshot{At: p.At, Script: script, Time: t}
}

// add takes a new place. The steps are those of its leg from there on.
func (a *atlas) add(key placeKey, p *place, leg *sim.Scenario, steps []explore.Step) {
	if p.free = leg != nil && a.getsAway(p.pos, steps); leg != nil && !p.free {
		p.arrival, a.doubtful = &arrival{leg, steps[0].Time}, append(a.doubtful, p)
	}
	// A fine place is there to be doubted. As one among the rest, it would draw legs to where many have been.
	if a.byCell[key] = p; !key.fine {
		a.places = append(a.places, p)
	}
}

// review takes a leg's word on the doubtful place that it started from.
func (a *atlas) review(p *place, steps []explore.Step) {
	switch p.stuck++; {
	case a.getsAway(p.pos, steps):
		p.arrival, p.free = nil, true
	case p.stuck >= suspicion:
		a.suspects = append(a.suspects, p)
	default:
		a.doubtful = append(a.doubtful, p)
	}
}

// getsAway reports whether the steps go far from a place, or back to a spawn, or on to a place that has a way out.
func (a *atlas) getsAway(from geom.Vec3, steps []explore.Step) bool {
	for _, step := range steps {
		distance := step.Pos.Dist(from)
		if distance > a.reach || slices.ContainsFunc(a.spawns, func(spawn geom.Vec3) bool { return spawn.Dist(step.Pos) < a.size }) {
			return true
		}
		// A pawn that has gone two cells is not in a nook of the one that it started in.
		other := a.byCell[placeKey{explore.CellOf(step.Pos, a.size), false}]
		if distance > 2*a.size && step.Supported && other != nil && other.free && other.pos.Dist(step.Pos) < a.size/2 {
			return true
		}
	}
	return false
}
