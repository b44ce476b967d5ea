// Package explore walks a pawn about a level, one short match at a time.
package explore

import (
	"cmp"
	"math"
	"time"

	"github.com/retick/retick/internal/memo"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// The names of the rules that judge a level.
const (
	HoleRule = "no-hole"
	TrapRule = "no-trap"
)

// Cell is a box of space, by its place in a grid.
type Cell [3]int64

// CellOf returns the cell that holds a finite point.
func CellOf(p geom.Vec3, size float64) Cell {
	const far = 1 << 50
	index := func(x float64) int64 { return int64(max(-far, min(far, math.Floor(x/size)))) }
	// Floors often lie at round heights, with pawns a hair above or below: keep the cells' edges away from those.
	return Cell{index(p.X), index(p.Y), index(p.Z + float64(size/3))}
}

// Width is the width of a pawn, or a guess at it.
func Width(t sim.Traits) float64 { return float64(2 * cmp.Or(t.Shape.Radius, 35)) }

// Reach is how far a pawn must be able to get from a place for that not to be a trap.
func Reach(t sim.Traits) float64 { return float64(10 * Width(t)) }

// Step is where a pawn was after one tick of the server.
type Step struct {
	Time time.Duration
	Pos  geom.Vec3
	// Supported says that it stood or swam. Restartable says too that a pawn could be spawned there: it was at its full
	// height, and not on something that moves.
	Supported, Restartable bool
}

// Trail is a [recorder.Sink] that follows one pawn on the server.
type Trail struct {
	Steps []Step

	player string
	height float64
	moving map[string]bool
	// level counts the rows for which the pawn's height has not changed.
	level int
}

// NewTrail returns a trail for a player of a scenario.
func NewTrail(sc *sim.Scenario, traits sim.Traits, player string) *Trail {
	t := &Trail{player: player, height: traits.Shape.Height, moving: map[string]bool{}}
	for i := range sc.Level.Boxes {
		if sc.Level.Boxes[i].Moves() {
			t.moving[sc.Level.BoxName(i)] = true
		}
	}
	return t
}

// Write takes the pawn's row from an entry of the server's.
func (t *Trail) Write(e *recorder.Entry) error {
	for i := range e.Rows {
		if row := &e.Rows[i]; row.Role == sim.Authority && row.Entity == t.player && row.Pos.IsFinite() {
			t.add(row)
		}
	}
	return nil
}

func (t *Trail) add(row *sim.Row) {
	const levelRows = 3 // the top of a jump is flat for fewer
	if row.Has.All(sim.HasRan) && row.Ran == 0 && len(t.Steps) > 0 && row.Pos == t.Steps[len(t.Steps)-1].Pos {
		return // no move arrived in this tick
	}
	if n := len(t.Steps); n > 0 && math.Abs(row.Pos.Z-t.Steps[n-1].Pos.Z) < 0.01 {
		t.level++
	} else {
		t.level = 0
	}
	supported := row.Mode == sim.Walking || row.Mode == sim.Swimming || row.Mode == "" && t.level >= levelRows
	upright := !row.Has.All(sim.HasHeight) || row.Height >= t.height
	t.Steps = append(t.Steps, Step{row.Time, row.Pos, supported, supported && upright && !t.moving[row.Base]})
}

var bottoms memo.Cache[sim.Level, float64]

// Bottom returns the lowest height that anything in a level ever has. That of an empty level is infinite.
func Bottom(level *sim.Level) float64 {
	return bottoms.Get(level, func() float64 {
		bottom := math.Inf(1)
		for _, face := range level.Faces() {
			bottom = min(bottom, face.Bounds().Min.Z)
		}
		for _, box := range level.Boxes {
			bottom = min(bottom, box.Min.Z)
			for _, w := range box.Path {
				bottom = min(bottom, box.Min.Z+w.Offset.Z)
			}
		}
		return bottom
	})
}
