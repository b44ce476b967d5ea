package motion

import (
	"math"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// angleRounding is in degrees.
const angleRounding = 0.01

// judgeFacing holds the pawn's heading to its input's yaw, and to the turn of its base.
func (d *declared) judgeFacing(t *Tick) {
	before, row := t.Before, t.Row
	if !d.Traits.Handling.FacesYaw || t.Dt == 0 || len(t.Events) > 0 || !(before.Has & row.Has).All(sim.HasRot) {
		return
	}
	steers := row.Input.Forward != 0 || row.Input.Right != 0 || row.Input.Yaw != before.Input.Yaw
	turns := exactly(0)
	switch base := d.baseOf(row); {
	case t.Near.Movers == 0 && row.Rot == before.Rot && (!steers || t.Steady && d.facesInput):
		return
	case t.Near.Movers > 1 || t.Near.Movers == 1 && t.Near.Mover.Spin != 0 && base != d.baseOf(before):
		d.facesInput = false
		return
	case t.Near.Movers == 1:
		turn := t.Near.Mover.Spin * (boxTime(row) - boxTime(before)).Seconds()
		// One that stands still is turned for all of the tick.
		if turns = turns.with(turn); base != nil && !steers && !row.Input.Jump && before.Vel == (geom.Vec3{}) && row.Vel == before.Vel && len(row.Events) == 0 {
			turns = exactly(turn)
		}
	}
	from := row.Input.Yaw
	if !steers {
		from = before.Rot.Yaw()
	}
	d.facesInput = steers && turns == exactly(0)
	middle := (turns.lo + turns.hi) / 2
	got := middle + math.Remainder(row.Rot.Yaw()-from-middle, 360)
	if turns = turns.grown(angleRounding); turns.excess(got) != 0 {
		d.verdicts.fail(Response, outside("heading", "it doesn't face the way that its input and its base have turned it", "turn", turns, got, "deg"))
	}
}
