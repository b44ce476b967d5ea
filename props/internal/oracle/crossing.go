package oracle

import (
	"math"
	"time"

	"github.com/retick/retick/sim/geom"
)

// Crossing returns a still face that the segment passes through, or nil.
func (s *Site) Crossing(from, to geom.Vec3) *Face { return s.crossing(from, to, nil) }

func (s *Site) crossing(from, to geom.Vec3, open func(*Face) bool) *Face {
	for _, f := range s.facesIn(geom.Bounds{Min: from.Min(to), Max: from.Max(to)}) {
		if !f.Moves && pierces(from, to, &f.Triangle, f.Up) && !s.Behind(f, from) && (open == nil || !open(f)) {
			return f
		}
	}
	return nil
}

// pierces takes a point in the plane as above it, so that a path which stops exactly on a face still crosses it once.
func pierces(from, to geom.Vec3, t *geom.Triangle, normal geom.Vec3) bool {
	a, b := from.Sub(t[0]).Dot(normal), to.Sub(t[0]).Dot(normal)
	if a < 0 == (b < 0) {
		return false
	}
	// Each edge is tested against the line itself, so faces that share an edge agree about it and nothing slips between.
	seen := geom.Triangle{t[0].Sub(from), t[1].Sub(from), t[2].Sub(from)}
	return covers(&seen, to.Sub(from), geom.Vec3{})
}

// Passage is a ball's trip between two places by a path that is not known.
type Passage struct {
	From, To geom.Vec3
	Radius   float64
	// Detour is how much longer than the straight line the path may have been.
	Detour float64
	// Open, if set, tells which faces may be crossed.
	Open func(*Face) bool
}

// Barrier returns a still face that lies across the passage with no way round it, or nil.
func (s *Site) Barrier(p Passage) *Face {
	face := s.crossing(p.From, p.To, p.Open)
	if face == nil || p.wayRound(func(a, b geom.Vec3) bool { return s.crossing(a, b, p.Open) != nil }) {
		return nil
	}
	return face
}

// maxTurn is the most degrees by which a box may turn for a path to count as straight from its point of view.
const maxTurn = 15

// MovingBarrier is Barrier for moving boxes, for a passage that began at since. It returns the box's name, or "".
func (s *Site) MovingBarrier(p Passage, since time.Duration) string {
	span := geom.Bounds{Min: p.From.Min(p.To), Max: p.From.Max(p.To)}
	s.visit(&span)
	for _, b := range s.boxes {
		if !b.solid() || !b.Moves() || !meet(&b.roams, &span) {
			continue
		}
		then, now := b.At(since), b.At(s.Time)
		moved := b.topSpeed(since, s.Time) * (s.Time - since).Abs().Seconds()
		if math.Abs(now.Yaw-then.Yaw) > maxTurn || !(moved < math.Inf(1)) {
			continue
		}
		local := Passage{From: then.ToLocal(p.From), To: now.ToLocal(p.To), Radius: p.Radius, Detour: p.Detour + moved}
		if b.crossed(local.From, local.To) && !local.wayRound(b.crossed) {
			return b.Name
		}
	}
	return ""
}

func (b *block) crossed(from, to geom.Vec3) bool {
	for i := range b.sides {
		if pierces(from, to, &b.sides[i].Triangle, b.sides[i].Up) {
			return true
		}
	}
	return false
}

// maxFlood bounds the search for a way round. Past it, there is taken to be one.
const maxFlood = 20000

// wayRound floods a grid through all the places that the path can have reached. The ball's centre kept its radius from
// every surface, so a grid of that spacing can follow it.
func (p Passage) wayRound(blocked func(a, b geom.Vec3) bool) bool {
	longest := p.From.Dist(p.To) + p.Detour + 2*p.Radius
	place := func(cell geom.Vec3) geom.Vec3 { return p.From.AddScaled(cell, p.Radius) }
	open := []geom.Vec3{{}}
	seen := map[geom.Vec3]bool{{}: true}
	for ; len(open) > 0 && len(seen) < maxFlood; open = open[1:] {
		here := place(open[0])
		if here.Dist(p.To) <= 2*p.Radius && !blocked(here, p.To) {
			return true
		}
		for _, step := range [6]geom.Vec3{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {Z: 1}, {Z: -1}} {
			cell := open[0].Add(step)
			if next := place(cell); !seen[cell] && next.Dist(p.From)+next.Dist(p.To) <= longest && !blocked(here, next) {
				seen[cell] = true
				open = append(open, cell)
			}
		}
	}
	return len(open) > 0
}
