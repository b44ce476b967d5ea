package collide

import "math"

// lanes is how many planes are tested at once, and maxCulled how many one call of cull takes.
const lanes, maxCulled = 4, 64

// planeBlock holds separating planes for a few solids. Each has all of its solid behind it, and is relative to the centre
// of a [Nearby]. A plane of all zeros rules nothing out. Tilt is the size of the normal's Z.
//
// The planes only pick the solids that get the exact test, with a margin far over their rounding error. So they can be
// float32, and their arithmetic need not have the same bits on every CPU.
type planeBlock struct{ x, y, z, tilt, offset [lanes]float32 }

// cullQuery is a moving capsule, as the planes see it.
type cullQuery struct {
	// middle is the middle of the capsule's axis, and half is half of that axis.
	middle [3]float32
	half   float32
	move   [3]float32
	// room is how far from the axis a solid counts.
	room float32
}

// rulesOut reports whether the plane in a lane keeps its solid out of reach for the whole move.
func (b *planeBlock) rulesOut(lane int, q *cullQuery) bool {
	lane %= lanes
	x, y, z := b.x[lane], b.y[lane], b.z[lane]
	start := float32(x*q.middle[0]) + float32(y*q.middle[1]) + float32(z*q.middle[2])
	change := float32(x*q.move[0]) + float32(y*q.move[1]) + float32(z*q.move[2])
	wanted := float32(b.tilt[lane]*q.half) + b.offset[lane] + q.room
	return start > wanted && start+change > wanted
}

// cullPlain returns a bit for each solid that its plane does not rule out. It is cull without vector instructions.
func cullPlain(blocks []planeBlock, q *cullQuery) (kept uint64) {
	for i := range len(blocks) * lanes {
		if !blocks[i/lanes].rulesOut(i%lanes, q) {
			kept |= 1 << i
		}
	}
	return kept
}

// unusedLane is the offset of a lane with no solid, which is always ruled out.
const unusedLane = -math.MaxFloat32
