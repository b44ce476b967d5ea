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
	good = nearBest(g.withoutRoofs(good), func(s *spot) int { return s.region })
	good = nearBest(good, func(s *spot) int { return min(s.room, 12) })
	slices.SortStableFunc(good, func(a, b *spot) int { return cmp.Compare(b.room, a.room) })
	return good
}

// withoutRoofs drops each region that is in the open and lies largely over rooms that it doesn't lead to. The roof of a
// closed level is larger than the floor inside, so size alone would choose it.
func (g *ground) withoutRoofs(good []*spot) []*spot {
	const leastShare = 4 // a quarter: a hill with a cellar under it is no roof
	spots, overRooms, isGood := map[*spot]int{}, map[*spot]int{}, map[*spot]bool{}
	for _, s := range good {
		isGood[s] = true
	}
	for _, s := range good {
		isRoomBelow := func(b *spot) bool { return isGood[b] && b.first != s.first && b.feet.Z < s.feet.Z && g.isWalledIn(b) }
		if spots[s.first]++; slices.ContainsFunc(g.columns[s.column], isRoomBelow) && !g.isBlocked(s, geom.V(0, 0, 1)) {
			overRooms[s.first]++
		}
	}
	return slices.DeleteFunc(good, func(s *spot) bool { return leastShare*overRooms[s.first] >= spots[s.first] })
}

func (g *ground) isWalledIn(s *spot) bool {
	return !slices.ContainsFunc([]geom.Vec3{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}}, func(way geom.Vec3) bool { return !g.isBlocked(s, way) })
}

func (g *ground) isBlocked(s *spot, way geom.Vec3) bool {
	const farthest = 2e4
	return g.scene.Sweep(&collide.Hit{}, g.pawn.At(s.feet.Add(geom.V(0, 0, skin))), way.Scale(farthest), 0)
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
