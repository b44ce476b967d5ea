package netcode

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// viaTolerance is how far, in cm, a row's path may be from the one really taken.
const viaTolerance = 0.25

// actor is any copy of a player, and what has happened to it in this tick.
type actor struct {
	Pose   sim.Pose
	player *sim.Player `retick:"-"`
	tick   tickLog     `retick:"-"`
	row    sim.Row     `retick:"-"`
}

// tickLog is what has happened to an actor since its last row.
type tickLog struct {
	cut bool
	// path is every point passed, from the one where the tick began or was cut.
	path       []geom.Vec3
	notices    []sim.Notice
	ran        int64
	dt         time.Duration
	correction *sim.Correction
}

// place sets the pose without travelling there.
func (a *actor) place(pose sim.Pose) {
	a.Pose = pose
	a.tick.cut, a.tick.path = true, append(a.tick.path[:0], pose.Pos)
}

// begin marks where the tick starts, unless the actor has been placed.
func (a *actor) begin() {
	if len(a.tick.path) == 0 {
		a.tick.path = append(a.tick.path, a.Pose.Pos)
	}
}

// follow adds a step that has just run to the tick's log. A replayed one adds only its notices. One that reports
// a teleport has no path.
func (a *actor) follow(m *sim.Move, repeat bool) {
	for _, n := range m.Notices {
		n.Repeat = repeat
		a.notice(n)
	}
	if repeat {
		return
	}
	if a.tick.dt += m.Dt; teleports(m) {
		a.place(a.Pose)
	} else {
		a.tick.path = append(append(a.tick.path, m.Via...), a.Pose.Pos)
	}
}

func teleports(m *sim.Move) bool {
	return slices.ContainsFunc(m.Notices, func(n sim.Notice) bool { return n.Kind == sim.Teleport })
}

// notice keeps one of each notice a tick, but for touches, whose order matters.
func (a *actor) notice(n sim.Notice) {
	if isTouch(n) || !slices.Contains(a.tick.notices, n) {
		a.tick.notices = append(a.tick.notices, n)
	}
}

// finish turns the tick's log into the actor's row, and starts an empty one.
func (a *actor) finish(role sim.Role, boxesMove bool) *sim.Row {
	pose, tick := &a.Pose, &a.tick
	a.row = sim.Row{
		Entity: a.player.Name, Role: role, Has: sim.HasVel | sim.HasRot | sim.HasDt,
		Pos: pose.Pos, Vel: pose.Vel, Rot: geom.YawQuat(pose.Yaw), Mode: pose.Mode, Base: pose.Base,
		Height: pose.Height, Cap: pose.Cap, Ran: tick.ran, Dt: tick.dt, Correction: tick.correction,
		Cut: tick.cut, Via: tick.via(), Events: tick.notices,
	}
	if pose.Mode != "" {
		a.row.Has |= sim.HasMode
	}
	if pose.Height != 0 {
		a.row.Has |= sim.HasHeight
	}
	if pose.Cap != 0 {
		a.row.Has |= sim.HasCap
	}
	if boxesMove {
		a.row.Has |= sim.HasBaseTime
		a.row.BaseTime = pose.BaseTime
	}
	*tick = tickLog{path: tick.path[:0]}
	return &a.row
}

// via returns the corners of the path, after the point that it was cut to, if it was and then moved on.
func (s *tickLog) via() []geom.Vec3 {
	if len(s.path) < 2 {
		return nil
	}
	var via []geom.Vec3
	if s.cut {
		via = append(via, s.path[0])
	}
	via = appendCorners(via, s.path)
	if len(via) == 1 && via[0] == s.path[len(s.path)-1] {
		return nil
	}
	return via
}

// appendCorners appends the inner points that keep a path within viaTolerance, by Douglas and Peucker's method.
func appendCorners(corners, path []geom.Vec3) []geom.Vec3 {
	last := len(path) - 1
	farthest, worst := 0, viaTolerance
	for i := 1; i < last; i++ {
		if d := distanceToSegment(path[i], path[0], path[last]); d > worst {
			farthest, worst = i, d
		}
	}
	if farthest == 0 {
		return corners
	}
	corners = append(appendCorners(corners, path[:farthest+1]), path[farthest])
	return appendCorners(corners, path[farthest:])
}

func distanceToSegment(p, a, b geom.Vec3) float64 {
	along, share := b.Sub(a), 0.0
	if length := along.Dot(along); length > 0 {
		share = max(0, min(1, p.Sub(a).Dot(along)/length))
	}
	return p.Dist(a.AddScaled(along, share))
}
