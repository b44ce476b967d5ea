package compare

import (
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// follower measures one client's copy of one entity, a little behind the match, so that memory doesn't grow with it.
type follower struct {
	Track
	tally
	server      *truth
	depthOf     func(*sim.Row) float64
	tolerance   float64
	keepsSeries bool
	reaction    reaction

	// waiting are the samples that the server has not passed far enough yet. The cut of one marks a hard snap.
	waiting []sample
	// last is the latest row.
	last sim.Row
	// errors holds the latest position error and rotation error, and changes how those last changed.
	errors  Pose
	changes [2]geom.Vec3
	// Since settled, if within is set, it has been within the tolerance.
	settled time.Duration
	within  bool
}

func (f *follower) add(row *sim.Row) {
	s := sampleOf(row)
	s.cut = f.hardSnap(row)
	f.last = *row
	f.deepest = max(f.deepest, f.depthOf(row))
	f.reaction.add(s)
	f.waiting = append(f.waiting, s)
	for len(f.waiting) > 0 && f.server.covers(f.waiting[0].time-lagAt(0)) {
		f.judge(f.waiting[0])
		f.waiting = f.waiting[1:]
	}
}

// hardSnap takes a body's word for it. A proxy has snapped if a snapshot made it jump, with no smoothing.
func (f *follower) hardSnap(row *sim.Row) bool {
	const jump = 50 // cm
	if row.Has.All(sim.HasSync) {
		return row.Sync == "hard-snapped"
	}
	expected := f.last.Seen().AddScaled(f.last.Vel, (row.Time - f.last.Time).Seconds())
	return row.Cut && f.last.Entity != "" && row.Seen().Dist(expected) > jump
}

func (f *follower) finish() {
	for _, s := range f.waiting {
		if f.server.covers(s.time) {
			f.judge(s)
		}
	}
	if f.samples > 0 && f.server.resting {
		f.rested = 1
		if f.within {
			f.converged, f.converging = 1, max(f.settled-f.server.moved, 0)
		}
	}
}

func (f *follower) judge(s sample) {
	if s.time < f.server.samples[0].time {
		return
	}
	server := f.server.poseAt(s.time)
	offset := s.Pos.Sub(server.Pos)
	f.position.add(offset.Len())
	f.heading.add(server.turnTo(s.Pose).Len())
	f.judgeJitter(Pose{offset, s.Rot.Mul(server.Rot.Inverse())})
	for i := range f.lagged {
		apart := s.Pos.Sub(f.server.posAt(s.time - lagAt(i)))
		f.lagged[i] += apart.Dot(apart)
	}
	far := offset.Max(offset.Neg())
	within := max(far.X, far.Y, far.Z) <= f.tolerance
	if within && !f.within {
		f.settled = s.time
	}
	f.within = within
	if f.samples++; s.cut {
		f.hardSnaps++
	}
	if f.keepsSeries {
		f.Series = append(f.Series, Point{s.time, s.Pose, server, s.cut})
	}
}

// judgeJitter takes second differences of the errors. That of rotation is of turns, so it has no seam at 180°.
func (f *follower) judgeJitter(errors Pose) {
	changes := [2]geom.Vec3{errors.Pos.Sub(f.errors.Pos), f.errors.turnTo(errors)}
	if f.samples >= 2 {
		f.positionJitter.add(changes[0].Dist(f.changes[0]))
		f.headingJitter.add(changes[1].Dist(f.changes[1]))
	}
	f.errors, f.changes = errors, changes
}
