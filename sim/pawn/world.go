package pawn

import (
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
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
	actors   []collide.Actor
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
	w.actors = w.actors[:0]
	for i := range others {
		other := &others[i]
		feet := other.Pos
		if box := w.movingBox(other.Base); box != nil {
			feet = carried(box, feet, other.BaseTime, t)
		}
		w.actors = append(w.actors, collide.Actor{
			Name: other.Entity, Capsule: collide.Capsule{Feet: feet, Radius: w.cfg.radius, Height: other.Height},
		})
	}
	w.scene.SetActors(w.actors)
}
