package props

import (
	"math"

	"github.com/retick/retick/sim/geom"
)

// judgeSmoothing follows the offset from a client's own pawn to where it is shown. A correction may add its jump to the
// offset, so that what is shown doesn't move, and otherwise the offset only shrinks.
func (w *prediction) judgeSmoothing() {
	row, before := w.row, w.before
	offset := row.Seen().Sub(row.Pos)
	jump, unsure := w.correctionJump()
	hidden, kept := before.Seen().Sub(before.Pos).Sub(jump), offset.Len()
	if off := offset.AddScaled(hidden, -shareAlong(offset, hidden)).Len(); off > unsure {
		w.fail(row, tooMuch("bad smoothing", "smoothing adds to a correction's jump instead of hiding it", "shown", unsure, off, centimetres))
		return
	}
	snap := w.traits.CorrectionSnap
	if snap > 0 && kept > snap+unsure {
		w.fail(row, tooMuch("smoothed too far", "it is shown farther from its place than the game's CorrectionSnap", "shown", snap+unsure, kept, centimetres))
	}
	if w.traits.CorrectionSmoothing == 0 {
		return
	}
	share := float64(row.Time-before.Time) * w.clockRate() / float64(w.traits.CorrectionSmoothing)
	if row.Correction == nil && !row.Cut {
		// Halving in the declared time is slower than a line, a decay or a spring that closes in it.
		const springLag = 1.25
		w.hiddenFor += share / max(1, w.clockRate())
		if most := springLag*w.hidden*math.Exp2(-w.hiddenFor) + unsure; kept > most {
			w.fail(row, tooMuch("slow smoothing", "the offset to where it is shown doesn't shrink in the game's CorrectionSmoothing", "shown", most, kept, centimetres))
		}
		return
	}
	w.hidden, w.hiddenFor = kept, 0
	mayJump := snap > 0 && hidden.Len()+unsure > snap || w.teleported > max(0, w.answered(w.node.start))
	if least := hidden.Len()*(1-3*share/min(1, w.clockRate())) - unsure; kept < least && !mayJump {
		w.fail(row, tooLittle("not smoothed", "it is shown to jump at a correction", "shown", least, kept, centimetres))
	}
}

// correctionJump returns by how much this tick's correction moved the pawn, and by how much the offset may change for
// other reasons: a game may draw its pawn between two fixed steps, and ease it up a stair.
func (w *prediction) correctionJump() (jump geom.Vec3, unsure float64) {
	row, before := w.row, w.before
	speed := max(row.Vel.Len(), before.Vel.Len(), w.traits.MaxSpeed)
	unsure = w.allowed + w.traits.MaxStep + speed*w.fixedStep().Seconds()
	switch {
	case row.Correction == nil && !row.Cut:
		return geom.Vec3{}, unsure
	case row.Cut && len(row.Via) > 0:
		return row.Via[0].Sub(before.Pos), unsure
	}
	return row.Pos.Sub(before.Pos), unsure + speed*w.dt.Seconds()
}
