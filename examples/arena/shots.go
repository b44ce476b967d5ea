package arena

import (
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// record is where a fighter was after one of the server's ticks.
type record struct {
	Time      time.Duration
	Pos       geom.Vec3
	Teleports uint8
}

// remember adds the present to a player's history, and forgets what no shot can go back to.
func (p *player) remember(now time.Duration) {
	p.History = append(p.History, record{now, p.Fighter.Pos, p.Teleports})
	for len(p.History) > 1 && p.History[1].Time <= now-maxRewind {
		p.History = p.History[1:]
	}
}

// rewound returns where a player was at a time, as a client draws it. It is false if the player had not yet joined.
func (p *player) rewound(at time.Duration) (geom.Vec3, bool) {
	for i := len(p.History) - 1; i >= 0; i-- {
		from := p.History[i]
		if from.Time > at {
			continue
		}
		if i == len(p.History)-1 || p.History[i+1].Teleports != from.Teleports {
			return from.Pos, true
		}
		to := p.History[i+1]
		return from.Pos.Lerp(to.Pos, float64(at-from.Time)/float64(to.Time-from.Time)), true
	}
	return geom.Vec3{}, false
}

// shoot judges a shot against the other fighters as its player saw them.
func (s *server) shoot(shooter *player, c command) {
	in := c.input()
	sin, cos := geom.SinCos(in.Pitch)
	eye, aim := shooter.Fighter.Pos.Add(geom.V(0, 0, eyeHeight)), geom.V(cos, 0, sin).Turn(in.Yaw)
	nearest, hit := math.Inf(1), false
	for _, box := range boxesOf(s.config.Scenario.Level) {
		nearest = min(nearest, reach(eye, aim, box.Bounds))
	}

	// The row tells of the shot, and of where each target was put for it.
	shooter.row.Events = append(shooter.row.Events, sim.Notice{Kind: sim.Shot})
	at := max(c.View, s.Now-maxRewind)
	for _, target := range s.Players {
		pos, present := target.rewound(at)
		if target == shooter || !present {
			continue
		}
		shooter.row.AddRewind(sim.Rewind{Move: shooter.Commands, Target: target.Name, Pos: pos})
		if distance := reach(eye, aim, sim.Shape{Radius: radius, Height: height}.Bounds(pos)); distance < nearest {
			nearest, hit = distance, true
		}
	}
	if hit {
		shooter.Hits++
	}
}

// reach returns how far a ray goes before it meets a box, or infinity.
func reach(from, way geom.Vec3, box geom.Bounds) float64 {
	enter, leave := 0.0, math.Inf(1)
	for axis := range 3 {
		low, high, speed := *along(&box.Min, axis)-*along(&from, axis), *along(&box.Max, axis)-*along(&from, axis), *along(&way, axis)
		if speed != 0 {
			enter, leave = max(enter, min(low/speed, high/speed)), min(leave, max(low/speed, high/speed))
		} else if low > 0 || high < 0 {
			return math.Inf(1)
		}
	}
	if enter > leave {
		return math.Inf(1)
	}
	return enter
}
