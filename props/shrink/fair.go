package shrink

import (
	"math"
	"slices"
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const (
	// realThickness is as thin as a shape may become, in centimetres. One that is thinner already gets no thinner.
	realThickness = 10
	// leastRoom is how far from a surface a pawn must start, in a game that declares no skin.
	leastRoom = 0.01
	// noise is the error that moving a scene may put into a length.
	noise = 1e-7
)

// fair reports whether a candidate is as legal as the best so far. A flat box or a buried start can give the same finding
// for a reason of its own, and a game's author would rightly dismiss such a case.
func (s *shrinker) fair(candidate *sim.Scenario) bool {
	if !staysSolid(s.Scenario.Level, candidate.Level) {
		return false
	}
	before := s.cramped(s.Scenario)
	for key, lack := range s.cramped(candidate) {
		// What a mesh encloses is not worked out, so it can't be compared with the polygons that replace it.
		if lack > before[key]+noise && (key.by != enclosure || len(s.Scenario.Level.Meshes) == 0) {
			return false
		}
	}
	return true
}

// staysSolid compares each shape with what it was. A change in their number only drops or joins whole shapes.
func staysSolid(before, after *sim.Level) bool {
	return before == after ||
		(len(before.Boxes) != len(after.Boxes) || slices.EqualFunc(before.Boxes, after.Boxes, boxStaysSolid)) &&
			(len(before.Polygons) != len(after.Polygons) || slices.EqualFunc(before.Polygons, after.Polygons, faceStaysWhole))
}

func thickEnough(before, after float64) bool { return after >= min(before, realThickness)-noise }

func boxStaysSolid(before, after sim.Box) bool {
	a, b := before.Max.Sub(before.Min), after.Max.Sub(after.Min)
	return thickEnough(a.X, b.X) && thickEnough(a.Y, b.Y) && thickEnough(a.Z, b.Z)
}

// faceStaysWhole reports whether a polygon keeps its corners, its width and the way that it faces.
func faceStaysWhole(before, after sim.Polygon) bool {
	const sameWay = 0.9 // the cosine of 26°
	shortestBefore, widthBefore := measure(before)
	shortest, width := measure(after)
	a, b := areaOf(before), areaOf(after)
	return thickEnough(shortestBefore, shortest) && thickEnough(widthBefore, width) && a.Dot(b) >= sameWay*a.Len()*b.Len()
}

// measure returns a polygon's shortest edge, and its mean width across its longest.
func measure(p sim.Polygon) (shortest, width float64) {
	shortest, longest := math.Inf(1), noise
	for _, e := range edgesOf(p) {
		shortest, longest = min(shortest, e[0].Dist(e[1])), max(longest, e[0].Dist(e[1]))
	}
	return shortest, areaOf(p).Len() / longest
}

// start is a place at which something is put into the match: by spawning, or by a teleport.
type start struct {
	entity   string
	teleport bool
	time     time.Duration
	hull     oracle.Hull
	// room is the gap that it should have round it, and solid says that others can't pass through it.
	room  float64
	solid bool
}

func startsOf(sc *sim.Scenario, traits sim.Traits) (starts []start) {
	if traits.Shape.Radius > 0 {
		for i := range sc.Players {
			starts = append(starts, pawnStart(&sc.Players[i], traits))
		}
	}
	for i := range sc.Bodies {
		starts = append(starts, bodyStart(&sc.Bodies[i]))
	}
	for _, e := range sc.Events {
		if i := slices.IndexFunc(starts, func(s start) bool { return s.entity == e.Entity }); i >= 0 && e.Kind == sim.Teleport {
			moved, from := starts[i], starts[i].hull.Centre
			if p := sc.Player(e.Entity); p != nil {
				from = p.At
			}
			moved.teleport, moved.time, moved.hull = true, e.Time, moved.hull.Moved(e.Vector.Sub(from))
			starts = append(starts, moved)
		}
	}
	return starts
}

func pawnStart(p *sim.Player, traits sim.Traits) start {
	return start{
		entity: p.Name, time: p.Join, hull: oracle.Pawn(traits.Shape, p.At, 0),
		room: max(traits.Skin, leastRoom), solid: traits.Accepts.Has(sim.SolidPawns) && !p.PassesActors,
	}
}

func bodyStart(b *sim.Body) start {
	return start{entity: b.Name, hull: oracle.Body(b, b.At, geom.YawQuat(b.Yaw)), solid: true}
}

// nearest returns the start's closest contact with the level.
func (s *start) nearest(site *oracle.Site) oracle.Contact {
	site.Time = s.time
	return oracle.Nearest(site.AppendContacts(nil, s.hull, s.room))
}

// obstruction is what leaves a start too little room.
type obstruction int

const (
	surfaces obstruction = iota
	enclosure
	otherStart
)

type crampKey struct {
	entity   string
	teleport bool
	by       obstruction
}

// cramped returns how much room the starts lack, in centimetres, for those that lack any.
func (s *shrinker) cramped(sc *sim.Scenario) map[crampKey]float64 {
	traits, _ := edit.Traits(s.game, sc.Tuning) // the scenario is valid
	lacks, site := map[crampKey]float64{}, oracle.Of(sc.Level).Site()
	starts, pieces := startsOf(sc, traits), piecesIn(sc.Level)
	for _, st := range starts {
		note := func(by obstruction, lack float64) {
			if key := (crampKey{st.entity, st.teleport, by}); lack > lacks[key] {
				lacks[key] = lack
			}
		}
		note(surfaces, st.room-st.nearest(site).Gap)
		if slices.ContainsFunc(pieces, func(p piece) bool { return p.encloses(st.hull.Centre) }) {
			note(enclosure, 1)
		}
		for _, other := range starts {
			if other.entity != st.entity && other.time == st.time && other.solid && st.solid {
				note(otherStart, -gapBetween(sc, traits.Shape, &st, &other))
			}
		}
	}
	return lacks
}

// gapBetween is exact for two pawns. It takes a body for the largest ball that fits in it.
func gapBetween(sc *sim.Scenario, shape sim.Shape, a, b *start) float64 {
	d, pawns := a.hull.Centre.Sub(b.hull.Centre), 0.0
	for _, st := range []*start{a, b} {
		if sc.Player(st.entity) != nil {
			pawns++
		}
	}
	if shape.Box && pawns == 2 {
		return max(max(math.Abs(d.X), math.Abs(d.Y))-float64(2*shape.Radius), math.Abs(d.Z)-shape.Height)
	}
	stems := float64(pawns * max(0, float64(shape.Height/2)-shape.Radius))
	d.Z = max(0, math.Abs(d.Z)-stems)
	return d.Len() - a.hull.Core() - b.hull.Core()
}

// freeStarts moves what starts just too near a surface away from it. A game may rest a little inside its floor, or a
// rounding error inside its skin, so a match can't always begin again exactly where it had got to.
func freeStarts(sc *sim.Scenario, traits sim.Traits) {
	site := oracle.Of(sc.Level).Site()
	if traits.Shape.Radius > 0 {
		for i := range sc.Players {
			sc.Players[i].At = sc.Players[i].At.Add(wayClear(site, pawnStart(&sc.Players[i], traits)))
		}
	}
	for i := range sc.Bodies {
		sc.Bodies[i].At = sc.Bodies[i].At.Add(wayClear(site, bodyStart(&sc.Bodies[i])))
	}
}

func wayClear(site *oracle.Site, st start) (way geom.Vec3) {
	const deepest, spare, mostSurfaces = 2, 0.001, 4
	for range mostSurfaces {
		c := st.nearest(site)
		lack := st.room - c.Gap
		if lack <= noise || lack > deepest {
			break
		}
		push := c.Normal.Scale(lack + spare)
		way, st.hull = way.Add(push), st.hull.Moved(push)
	}
	return way
}
