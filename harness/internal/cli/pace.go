package cli

import (
	"fmt"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// pace finds the top speed in a log. One in metres that is read as centimetres stays near the origin and under every
// limit, so it breaks no rule: its slowness is all that gives it away.
type pace struct {
	last    map[[2]string]sighting
	fastest float64
}

type sighting struct {
	pos  geom.Vec3
	time time.Duration
}

func newPace() *pace { return &pace{last: map[[2]string]sighting{}} }

func (p *pace) watch(row *sim.Row) error {
	track := [2]string{row.Node, row.Entity}
	if last, seen := p.last[track]; seen && !row.Cut && row.Time > last.time && row.Pos.IsFinite() && last.pos.IsFinite() {
		p.fastest = max(p.fastest, row.Pos.Dist(last.pos)/(row.Time-last.time).Seconds())
	}
	p.last[track] = sighting{row.Pos, row.Time}
	return nil
}

// doubt says what may be wrong with the units, if things moved but far slower than the game's pawns do.
func (p *pace) doubt(maxSpeed float64) string {
	const slowShare = 25 // in metres, that leaves room for a fall at four times the speed of a run
	if p.fastest == 0 || p.fastest >= maxSpeed/slowShare {
		return ""
	}
	return fmt.Sprintf("nothing moves faster than %.3g cm/s, where a pawn runs at %v; if the log is in metres, or its times "+
		"in milliseconds, say so with --engine, --units or --time-unit", p.fastest, maxSpeed)
}
