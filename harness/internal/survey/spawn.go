package survey

import (
	"cmp"
	"math"
	"slices"

	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

const (
	// gentleSlope is the cosine of about 15 degrees.
	gentleSlope = 0.965
	// A spawn point has this much free space, as a multiple of the pawn's radius and height.
	elbowRoom, headroom = 1.75, 1.25
)

// spawns picks the most open spot of the large regions, then each time the one farthest from those picked.
func (g *ground) spawns(count int) (points []geom.Vec3) {
	candidates := g.candidates()
	distances := slices.Repeat([]float64{math.Inf(1)}, len(candidates))
	for len(points) < count && len(candidates) > 0 {
		farthest := slices.Index(distances, slices.Max(distances))
		if distances[farthest] < 4*g.pawn.Radius {
			break
		}
		feet := candidates[farthest].feet
		for i, s := range candidates {
			distances[i] = min(distances[i], s.feet.Dist(feet))
		}
		// Adding zero turns −0 into 0.
		points = append(points, geom.V(feet.X+0, feet.Y+0, math.Round((feet.Z-skin+g.pawn.hover)*100)/100+0))
	}
	return points
}

// candidates returns the good spots, the most open first.
func (g *ground) candidates() []*spot {
	good := slices.DeleteFunc(slices.Clone(g.spots), func(s *spot) bool {
		return s.room < 2 || s.flatness < gentleSlope || !g.isOpen(s)
	})
	// Where every spot seems to be inside something, the winding can't be trusted.
	if outside := slices.DeleteFunc(slices.Clone(good), g.isInside); len(outside) > 0 {
		good = outside
	}
	good = nearBest(good, func(s *spot) int { return s.region })
	good = nearBest(good, func(s *spot) int { return min(s.room, 12) })
	slices.SortStableFunc(good, func(a, b *spot) int { return cmp.Compare(b.room, a.room) })
	return good
}

// nearBest keeps the spots that have at least half the best score.
func nearBest(spots []*spot, score func(*spot) int) []*spot {
	var best int
	for _, s := range spots {
		best = max(best, score(s))
	}
	return slices.DeleteFunc(spots, func(s *spot) bool { return 2*score(s) < best })
}

func (g *ground) isOpen(s *spot) bool {
	radius := elbowRoom * g.pawn.Radius
	lift := radius * (1/gentleSlope - 1)
	roomy := &collide.Capsule{Feet: s.feet.Add(geom.V(0, 0, lift)), Radius: radius, Height: max(headroom*g.pawn.Height, 2*radius)}
	return g.fits(roomy)
}

// isInside reports whether what is overhead is the back of a face, as it is where a floor runs on under a solid.
func (g *ground) isInside(s *spot) bool {
	const highest = 1e5
	var hit collide.Hit
	covered := g.scene.Sweep(&hit, g.pawn.At(s.feet), geom.V(0, 0, highest), 0)
	return covered && g.triangles[hit.Triangle()].Normal().Z*g.top > 0
}
