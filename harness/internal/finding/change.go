package finding

import (
	"fmt"
	"math"

	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim/geom"
)

// Change says from when two runs differ, and by how much.
type Change struct {
	Tick  int64   `json:"tick"`
	Time  float64 `json:"time"`
	Node  string  `json:"node"`
	Field string  `json:"field"`
	// Differing counts the rows that differ, out of Rows.
	Differing int64 `json:"differing"`
	Rows      int64 `json:"rows"`
	// Distance is the farthest that any entity is from where it was.
	Distance float64 `json:"distance"`
	// Last is the time of the last row that differs, and Healed says that all agree at the end.
	Last   float64 `json:"last"`
	Healed bool    `json:"healed"`
}

// ChangeOf sums up a difference. It returns nil if the runs agree.
func ChangeOf(d replay.Difference) *Change {
	if d.First == nil {
		return nil
	}
	c := &Change{
		Tick: d.First.Tick, Time: Seconds(d.First.Time), Node: d.First.Node, Field: d.Fields[0].Field,
		Differing: d.Differing, Rows: d.Rows, Distance: Finite(d.Distance()), Healed: d.Healed(),
	}
	for _, track := range d.Tracks {
		c.Last = max(c.Last, Seconds(track.To))
	}
	return c
}

// Cells gives the change as a line of a table: from when, on which node, in which field, in how many rows, by how much,
// and whether it heals.
func (c *Change) Cells() []string {
	return []string{
		fmt.Sprintf("tick %d (%.3f s)", c.Tick, c.Time), c.Node, c.Field, fmt.Sprintf("%d of %d", c.Differing, c.Rows),
		Distance(c.Distance), Heals(c.Healed, c.Last),
	}
}

// Finite caps a distance at the largest number that JSON can hold.
func Finite(distance float64) float64 { return min(distance, math.MaxFloat64) }

// Point makes a vector finite, for JSON.
func Point(v geom.Vec3) [3]float64 {
	p := [3]float64{v.X, v.Y, v.Z}
	for i, x := range p {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			p[i] = math.MaxFloat64
		}
	}
	return p
}

// Distance gives a length with about three digits.
func Distance(cm float64) string {
	if cm >= 100 && cm < 1e9 {
		return fmt.Sprintf("%.0f cm", cm)
	}
	return fmt.Sprintf("%.3g cm", cm)
}

// Heals says whether a difference healed, given the time of its last row.
func Heals(healed bool, last float64) string {
	if healed {
		return fmt.Sprintf("after %.3f s", last)
	}
	return "no"
}
