package pawn

import (
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// World is one node's level and settings. What else it keeps between moves only saves work.
type World struct {
	cfg   tuning
	level *sim.Level
	scene *collide.Scene
	// movingBoxes finds a box that moves by its name. fastestBox is the top speed of any point of a solid one.
	movingBoxes map[string]*sim.Box
	fastestBox  float64
	// These say what the level has, so that a plain level pays for none of it.
	hasWater, hasTriggers bool

	// The rest is reused from move to move.
	motion   motion
	crowd    crowd
	touches  []collide.Touch
	triggers []int
	// noMove stands in for the move during an event, and proxy for the state that a proxy doesn't have.
	noMove      sim.Move
	proxy       State
	proxyCaches map[string]*cache
}

func newWorld(level *sim.Level, settings sim.Settings) (*World, error) {
	w := &World{cfg: tuningOf(settings), level: level, proxyCaches: map[string]*cache{}}
	if err := w.cfg.check(); err != nil {
		return nil, err
	}
	w.scene, w.movingBoxes = collide.NewScene(level), map[string]*sim.Box{}
	w.crowd.world = w
	w.motion = motion{world: w, cfg: &w.cfg, probe: probe{cfg: &w.cfg, scene: w.scene}}
	for i := range level.Boxes {
		box := &level.Boxes[i]
		w.hasWater = w.hasWater || box.Kind == sim.WaterBox
		w.hasTriggers = w.hasTriggers || box.Kind == sim.TriggerBox
		if box.NoStepUp {
			w.motion.probe.noStep = level.Boxes
		}
		if box.Moves() {
			w.movingBoxes[level.BoxName(i)] = box
		}
		if box.Kind == sim.SolidBox {
			w.fastestBox = max(w.fastestBox, topSpeed(box))
		}
	}
	return w, nil
}

// place puts the moving boxes where they are at a match time, and the other pawns where their bases have them then.
func (w *World) place(others []sim.Neighbour, t time.Duration) {
	w.scene.SetTime(t)
	w.crowd.others, w.crowd.time = others, t
	w.scene.SetCrowd(&w.crowd)
}

// crowd shows the other pawns to the scene.
type crowd struct {
	world  *World
	others []sim.Neighbour
	time   time.Duration
}

// Len implements [collide.Crowd].
func (c *crowd) Len() int { return len(c.others) }

// AppendNear implements [collide.Crowd].
func (c *crowd) AppendNear(dst []int, region geom.Bounds) []int {
	const rounding = 1 // cm
	centre, reach := region.Centre(), region.Max.Sub(region.Min).Scale(0.5)
	reachX, reachY := reach.X+c.world.cfg.radius+rounding, reach.Y+c.world.cfg.radius+rounding
	boxesMove := len(c.world.movingBoxes) > 0
	for i := range c.others {
		feet := c.others[i].Pos
		if boxesMove {
			feet = c.feet(&c.others[i])
		}
		if math.Abs(feet.X-centre.X) <= reachX && math.Abs(feet.Y-centre.Y) <= reachY {
			dst = append(dst, i)
		}
	}
	return dst
}

// Actor implements [collide.Crowd].
func (c *crowd) Actor(i int) collide.Actor {
	other := &c.others[i]
	return collide.Actor{Name: other.Entity, Capsule: collide.Capsule{Feet: c.feet(other), Radius: c.world.cfg.radius, Height: other.Height}}
}

func (c *crowd) feet(other *sim.Neighbour) geom.Vec3 {
	if box := c.world.movingBox(other.Base); box != nil {
		return carried(box, other.Pos, other.BaseTime, c.time)
	}
	return other.Pos
}
