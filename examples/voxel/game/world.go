// Package game is the movement of a small block game. It knows nothing of retick: it counts in float32 metres with Y
// up, steps 20 times a second, and collides a box with voxels.
package game

import "math"

// BlockSize is the edge of a block, in metres.
const BlockSize = 0.5

// Vec is x, y and z, with y up.
type Vec [3]float32

type cell [3]int32

// A chunk is 16 blocks each way: a bit for each x, in a word for each y and z.
type chunk [16][16]uint16

// World is the blocks, and the rules that all players share.
type World struct {
	WalkSpeed float32
	chunks    map[cell]*chunk
}

// NewWorld returns a world of air.
func NewWorld(walkSpeed float32) *World {
	return &World{WalkSpeed: walkSpeed, chunks: map[cell]*chunk{}}
}

// Fill makes every block between two corners solid.
func (w *World) Fill(a, b Vec) {
	for c := range cellsIn(box{a, b}.sorted().shrunk()) {
		home := cell{c[0] >> 4, c[1] >> 4, c[2] >> 4}
		if w.chunks[home] == nil {
			w.chunks[home] = new(chunk)
		}
		w.chunks[home][c[1]&15][c[2]&15] |= 1 << (c[0] & 15)
	}
}

func (w *World) solid(c cell) bool {
	blocks := w.chunks[cell{c[0] >> 4, c[1] >> 4, c[2] >> 4}]
	return blocks != nil && blocks[c[1]&15][c[2]&15]>>(c[0]&15)&1 == 1
}

// margin is how far a box stays from the blocks, and is well above float32's error within a kilometre of the origin.
const margin = 0.001

type box struct{ min, max Vec }

func (b box) sorted() box {
	for i := range 3 {
		b.min[i], b.max[i] = min(b.min[i], b.max[i]), max(b.min[i], b.max[i])
	}
	return b
}

func (b box) shrunk() box {
	for i := range 3 {
		b.min[i], b.max[i] = b.min[i]+margin/2, b.max[i]-margin/2
	}
	return b
}

func cellsIn(b box) func(yield func(cell) bool) {
	index := func(x float32) int32 { return int32(math.Floor(float64(x) / BlockSize)) }
	return func(yield func(cell) bool) {
		for y := index(b.min[1]); y <= index(b.max[1]); y++ {
			for z := index(b.min[2]); z <= index(b.max[2]); z++ {
				for x := index(b.min[0]); x <= index(b.max[0]); x++ {
					if !yield(cell{x, y, z}) {
						return
					}
				}
			}
		}
	}
}

func (w *World) blocked(b box) bool {
	for c := range cellsIn(b.shrunk()) {
		if w.solid(c) {
			return true
		}
	}
	return false
}

// reach returns how much of a move along one axis a box can make.
func (w *World) reach(b box, axis int, move float32) float32 {
	path := b.shrunk()
	if move > 0 {
		path.min[axis], path.max[axis] = b.max[axis], b.max[axis]+move+margin
	} else {
		path.min[axis], path.max[axis] = b.min[axis]+move-margin, b.min[axis]
	}
	for c := range cellsIn(path) {
		near := float32(float32(c[axis]) * BlockSize)
		switch {
		case !w.solid(c):
		case move > 0 && near+BlockSize > b.max[axis]:
			move = min(move, max(0, near-b.max[axis]-margin))
		case move < 0 && near < b.min[axis]:
			move = max(move, min(0, near+BlockSize-b.min[axis]+margin))
		}
	}
	return move
}
