package compare

import (
	"slices"
	"sort"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Pose is where an entity is, and how it is turned.
type Pose struct {
	Pos geom.Vec3
	Rot geom.Quat
}

// turnTo returns the short turn to another pose, as an axis whose length is the angle in degrees.
func (p Pose) turnTo(q Pose) geom.Vec3 {
	axis, degrees := p.Rot.Toward(q.Rot)
	return axis.Scale(degrees)
}

// sample is a pose after one tick.
type sample struct {
	time time.Duration
	Pose
	// cut says that it was not reached by moving from the sample before.
	cut bool
}

func sampleOf(row *sim.Row) sample {
	return sample{row.Time, Pose{row.Seen(), row.Rot.Unit()}, row.Cut}
}

// truth is the server's recent samples of one entity.
type truth struct {
	samples []sample
	// moved is when it last moved, and resting says that it has stopped since. Both stop at the end of the time measured.
	moved   time.Duration
	resting bool
}

func (t *truth) add(row *sim.Row, end time.Duration) {
	const (
		creep = 1e-3        // cm in a tick
		kept  = time.Minute // far more than a lag or a hitch
	)
	s := sampleOf(row)
	if s.time <= end {
		t.resting = len(t.samples) > 0 && t.samples[len(t.samples)-1].Pos.Dist(s.Pos) < creep && row.Mode != sim.Awake
		if len(t.samples) == 0 || t.samples[len(t.samples)-1].Pos.Dist(s.Pos) >= creep {
			t.moved = s.time
		}
	}
	if t.samples = append(t.samples, s); s.time-t.samples[0].time > 2*kept {
		t.samples = slices.Delete(t.samples, 0, max(t.next(s.time-kept)-1, 0))
	}
}

// covers reports whether the server has got as far as a time.
func (t *truth) covers(at time.Duration) bool {
	return len(t.samples) > 0 && t.samples[len(t.samples)-1].time >= at
}

// next returns the index of the first sample at or after a time.
func (t *truth) next(at time.Duration) int {
	return sort.Search(len(t.samples), func(i int) bool { return t.samples[i].time >= at })
}

// around returns the samples either side of a time, and how far it is from the first to the second.
func (t *truth) around(at time.Duration) (before, after *sample, share float64) {
	i := t.next(at)
	before, after = &t.samples[max(i-1, 0)], &t.samples[min(i, len(t.samples)-1)]
	if before == after || after.cut {
		return after, after, 0
	}
	return before, after, float64(at-before.time) / float64(after.time-before.time)
}

func (t *truth) posAt(at time.Duration) geom.Vec3 {
	before, after, share := t.around(at)
	return before.Pos.Lerp(after.Pos, share)
}

func (t *truth) poseAt(at time.Duration) Pose {
	before, after, share := t.around(at)
	return Pose{before.Pos.Lerp(after.Pos, share), before.Rot.Slerp(after.Rot, share)}
}
