package rows

import (
	"fmt"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// pace finds how fast things move in a log. One in metres that is read as centimetres stays near the origin and under
// every limit, so it breaks no rule: only its slowness gives it away.
type pace struct {
	// sustained is the top speed that was held for three steps in a row, which a respawn isn't.
	sustained float64
	// peak is the top speed of any step, for a log with fewer.
	peak float64
}

// stride is an entity's latest place, and the speeds of the last steps in which it moved.
type stride struct {
	known  bool
	pos    geom.Vec3
	time   time.Duration
	speeds [3]float64
}

func (p *pace) add(last *stride, row *sim.Row) {
	if !row.Pos.IsFinite() {
		return
	}
	if last.known && !row.Cut && row.Time > last.time && row.Pos != last.pos {
		speed := row.Pos.Dist(last.pos) / (row.Time - last.time).Seconds()
		last.speeds = [3]float64{last.speeds[1], last.speeds[2], speed}
		p.peak, p.sustained = max(p.peak, speed), max(p.sustained, min(last.speeds[0], last.speeds[1], speed))
	}
	last.known, last.pos, last.time = true, row.Pos, row.Time
}

// doubt says what may be wrong with the units, if things moved but far slower than the game's pawns do.
func (p *pace) doubt(topSpeed float64) string {
	const slowShare = 25 // in metres, that leaves room for a fall at four times the speed of a run
	speed := p.sustained
	if speed == 0 {
		speed = p.peak
	}
	if speed == 0 || speed >= topSpeed/slowShare {
		return ""
	}
	return fmt.Sprintf("nothing moves faster than %.3g cm/s, where a pawn runs at %v; if the log is in metres, or its times "+
		"in milliseconds, say so with --engine, --units or --time-unit", speed, topSpeed)
}
