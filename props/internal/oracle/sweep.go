package oracle

import "github.com/retick/retick/sim/geom"

const (
	// touching is the gap, in centimetres, at which a sweep has arrived.
	touching = 1e-6
	// grazing is the angle, in radians, under which a hull that touches a face is only sliding over its edge.
	grazing = 1e-3
)

// Sweep moves the hull in a straight line. It returns the share of the move made and, if that is less than one, the
// contact that ended it. A face that the hull touches but moves along or away from is no obstacle.
func (s *Site) Sweep(h Hull, move geom.Vec3) (share float64, hit Contact) {
	share = 1
	for _, f := range s.facesIn(h.Bounds().Union(h.Moved(move).Bounds())) {
		if at, c, ok := approach(h, move, f, share); ok && !s.fromBehind(&c) {
			share, hit = at, c
		}
	}
	return share, hit
}

// approach is Newton's method. The gap is a convex function of the share, so no step overshoots, and a gap that has
// stopped closing never closes again.
func approach(h Hull, move geom.Vec3, f *Face, limit float64) (float64, Contact, bool) {
	length := move.Len()
	for share := 0.0; share < limit; {
		there := h.Moved(move.Scale(share))
		c, near := there.contact(f, length*(limit-share))
		closing := -c.Normal.Dot(move)
		if !near || closing <= 0 {
			break
		}
		next := share + c.Gap/closing
		if c.Gap <= touching || next == share {
			return share, c, closing > grazing*length
		}
		share = next
	}
	return 0, Contact{}, false
}

// Drop lowers the hull by at most a distance, and returns it where it comes to lie, if it meets a floor there.
func (s *Site) Drop(h Hull, distance, walkableZ float64) (Hull, Contact, bool) {
	move := up.Scale(-distance)
	share, hit := s.Sweep(h, move)
	return h.Moved(move.Scale(share)), hit, share < 1 && hit.Normal.Z >= walkableZ
}
