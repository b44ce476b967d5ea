package arena

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const (
	// slewShare lets the drawing clock run fast or slow by one part in this many.
	slewShare = 10
	// maxClockLag is how far the clock may fall behind its place before it skips ahead.
	maxClockLag = 250 * time.Millisecond
)

// timeline draws the other fighters between the two snapshots that lie either side of its clock.
type timeline struct {
	// Snapshots are in order of time. The first is the last one from before Clock.
	Snapshots []snapshot
	// Clock is the server's time that is drawn. Lead is by how much the newest snapshot's time was ahead of the client's
	// own when it came.
	Clock, Lead time.Duration
	// Running says that the clock has been set.
	Running bool
}

func (t *timeline) newest() *snapshot { return &t.Snapshots[len(t.Snapshots)-1] }

// add takes a snapshot, unless it has one as new.
func (t *timeline) add(s snapshot, now time.Duration) bool {
	if len(t.Snapshots) > 0 && s.Time <= t.newest().Time {
		return false
	}
	// After a long first frame several come at once, and the clock must start from the newest.
	if !t.Running {
		t.Clock = s.Time - interpolationDelay
	}
	t.Snapshots, t.Lead = append(t.Snapshots, s), s.Time-now
	return true
}

// advance runs the clock on by a frame, and eases it toward its place behind the newest snapshot.
func (t *timeline) advance(frame sim.Frame) {
	t.Running = len(t.Snapshots) > 0
	dt := frame.End - frame.Start
	behind := frame.Start + t.Lead - interpolationDelay - t.Clock
	if behind <= maxClockLag {
		behind = max(-dt/slewShare, min(dt/slewShare, behind))
	}
	t.Clock += dt + behind
	for len(t.Snapshots) > 1 && t.Snapshots[1].Time <= t.Clock {
		t.Snapshots = slices.Delete(t.Snapshots, 0, 1)
	}
}

// shownTime is the clock, held within the snapshots: nothing is guessed.
func (t *timeline) shownTime() time.Duration {
	if len(t.Snapshots) == 0 {
		return 0
	}
	return max(t.Snapshots[0].Time, min(t.newest().Time, t.Clock))
}

// appendRows appends a row for each fighter that is drawn.
func (t *timeline) appendRows(rows []sim.Row) []sim.Row {
	if len(t.Snapshots) == 0 {
		return rows
	}
	from, to := &t.Snapshots[0], &t.Snapshots[min(1, len(t.Snapshots)-1)]
	for _, was := range from.Others {
		pose := sim.Pose{Pos: was.Pos, Vel: was.Vel, Yaw: was.Yaw, Mode: sim.OnGround(was.Grounded)}
		i := slices.IndexFunc(to.Others, func(s sighting) bool { return s.Name == was.Name })
		if to != from && i >= 0 && to.Others[i].Teleports == was.Teleports {
			next, share := &to.Others[i], float64(t.shownTime()-from.Time)/float64(to.Time-from.Time)
			pose.Pos, pose.Vel = was.Pos.Lerp(next.Pos, share), was.Vel.Lerp(next.Vel, share)
			pose.Yaw += float64(geom.WrapAngle(next.Yaw-was.Yaw) * share)
		}
		row := sim.Row{Entity: was.Name, Role: sim.Simulated}
		row.SetPose(pose)
		rows = append(rows, row)
	}
	return rows
}
