package netcode

import (
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const (
	// smoothingTime is how long the shown position takes to close a snapshot's jump, unless that is over maxSmoothed cm.
	smoothingTime = 100 * time.Millisecond
	maxSmoothed   = 384
	// staleAfter is when a proxy that has had no snapshot stops accelerating.
	staleAfter = 500 * time.Millisecond
)

// proxy is a client's copy of another player's pawn.
type proxy struct {
	actor `retick:"Actor"`
	Name  string
	// Counter, Cuts (a count of teleports) and Moves are from the latest snapshot, which came at Heard.
	Counter uint32
	Cuts    uint8
	Moves   int64
	Heard   time.Duration
	// Lag is where it is shown, relative to where it is. That shrinks to nothing over Closing.
	Lag     geom.Vec3
	Closing time.Duration
	// stood is where the snapshots of one tick have it, with its base as that was when the tick began.
	stood struct {
		pos  geom.Vec3
		time time.Duration
	} `retick:"-"`
}

func (c *client[W, S]) findProxy(name string) (int, bool) {
	return slices.BinarySearchFunc(c.Proxies, name, func(p *proxy, name string) int { return strings.Compare(p.Name, name) })
}

// updateProxies applies the part of a snapshot that has just been read.
func (c *client[W, S]) updateProxies(frame sim.Frame) {
	c.Proxies = slices.DeleteFunc(c.Proxies, func(p *proxy) bool { return c.part.lacks(p.Name) })
	for _, seen := range c.part.entries {
		if seen.name == c.Name {
			continue
		}
		i, known := c.findProxy(seen.name)
		if !known {
			c.Proxies = slices.Insert(c.Proxies, i, &proxy{Name: seen.name, actor: actor{player: c.playerNamed(seen.name), Pose: seen.pose}})
		}
		p := c.Proxies[i]
		if known && p.Counter == c.part.counter {
			continue
		}
		if !known || p.Heard != frame.Start {
			p.stood.pos, p.stood.time = p.Pose.Pos, p.Pose.BaseTime
		}
		from := p.stood.pos
		if p.stood.pos = c.carried(&seen.pose, p.stood.time); known && p.Cuts != seen.cuts {
			p.Lag, p.Closing = geom.Vec3{}, 0
			p.notice(sim.Notice{Kind: sim.Teleport})
		} else {
			p.smooth(from.Sub(p.stood.pos))
		}
		p.Counter, p.Cuts, p.Moves, p.Heard = c.part.counter, seen.cuts, seen.moves, frame.Start
		p.place(seen.pose)
		c.noteSnapshot(p)
	}
}

// carried returns where a pose's base has it at another time, so that the base's own motion isn't smoothed away.
func (c *client[W, S]) carried(pose *sim.Pose, to time.Duration) geom.Vec3 {
	if c.boxesMove && c.mover.Proxy != nil && to >= 0 && pose.BaseTime >= 0 {
		level := c.Scenario.Level
		for i := range level.Boxes {
			if box := &level.Boxes[i]; box.Moves() && level.BoxName(i) == pose.Base {
				return box.At(to).ToWorld(box.At(pose.BaseTime).ToLocal(pose.Pos))
			}
		}
	}
	return pose.Pos
}

// smooth hides a snapshot's jump by adding it to the lag. A jump that is only the wire's rounding is ignored, so that it
// doesn't restart the smoothing.
func (p *proxy) smooth(jump geom.Vec3) {
	if jump.Len() <= wireStep {
		return
	}
	if p.Lag, p.Closing = p.Lag.Add(jump), smoothingTime; !(p.Lag.Len() <= maxSmoothed) {
		p.Lag, p.Closing = geom.Vec3{}, 0
	}
}

func (c *client[W, S]) stepProxies(frame sim.Frame, dt, now time.Duration) {
	c.obstacles = obstacles{all: c.obstacles.all[:0]}
	for _, p := range c.Proxies {
		c.obstacles.all = c.appendSolid(c.obstacles.all, &p.actor)
	}
	for _, p := range c.Proxies {
		p.begin()
		if frame.Start-p.Heard >= staleAfter {
			p.Pose.Accel = geom.Vec3{}
			c.traceFor(p.Name, 0, false)
			c.trace.Note(stepSnapshot, "none has come for long: stops accelerating")
		}
		if c.mover.Proxy != nil && dt > 0 {
			c.stepProxy(p, dt, now)
		}
		row := p.finish(sim.Simulated, c.boxesMove)
		row.Has |= sim.HasMove
		row.Move = p.Moves
		if p.shrinkLag(frame.End - frame.Start); p.Closing > 0 {
			row.Has |= sim.HasShown
			row.Shown = p.Pose.Pos.Add(p.Lag)
		}
		c.noteLag("shown apart", p)
	}
}

// stepProxy lets a proxy meet other proxies, but not the client's own pawn: that is ahead of them in time, and may be
// a little off for good.
func (c *client[W, S]) stepProxy(p *proxy, dt, now time.Duration) {
	c.beginTurn(&p.actor)
	c.traceFor(p.Name, 0, false)
	m := c.newMove(p.player, sim.Input{}, dt, now)
	c.mover.Proxy(c.world, &p.Pose, m)
	c.endTurn(&p.actor)
	p.follow(m, false)
}

func (p *proxy) shrinkLag(dt time.Duration) {
	if dt >= p.Closing {
		p.Lag, p.Closing = geom.Vec3{}, 0
		return
	}
	p.Lag = p.Lag.Scale(float64(p.Closing-dt) / float64(p.Closing))
	p.Closing -= dt
}

func (p *proxy) adopt(row *sim.Row) {
	p.Pose.Pos, p.Pose.Vel, p.Pose.Mode, p.Pose.Base = row.Pos, row.Vel, row.Mode, row.Base
	p.Pose.Height = row.Height
}
