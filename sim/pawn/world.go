package pawn

import (
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/collide"
	"github.com/retick/retick/sim/geom"
)

// World is one node's level and settings. What else it keeps between moves only saves work.
type World struct {
	tuning
	level *sim.Level
	scene *collide.Scene
	// movingBoxes finds a box that moves by its name. fastestBox is the top speed of any point of a solid one.
	movingBoxes map[string]*sim.Box
	fastestBox  float64
	// These say what the level has, so that a plain level pays for none of it.
	hasWater, hasTriggers, hasNoStep bool

	proxies map[string]*build
	motion  motion
}

func newWorld(level *sim.Level, settings sim.Settings) (*World, error) {
	w := &World{tuning: tuningOf(settings), level: level, proxies: map[string]*build{}}
	if err := w.check(); err != nil {
		return nil, err
	}
	w.scene, w.movingBoxes = collide.NewScene(level), map[string]*sim.Box{}
	for i := range level.Boxes {
		box := &level.Boxes[i]
		w.hasWater = w.hasWater || box.Kind == sim.WaterBox
		w.hasTriggers = w.hasTriggers || box.Kind == sim.TriggerBox
		w.hasNoStep = w.hasNoStep || box.NoStepUp
		if box.Moves() {
			w.movingBoxes[level.BoxName(i)] = box
		}
		if box.Kind == sim.SolidBox {
			w.fastestBox = max(w.fastestBox, topSpeed(box))
		}
	}
	return w, nil
}

func (w *World) heightOf(s *State) float64 {
	if s.crouched {
		return w.crouchHeight
	}
	return w.height
}

// motion is one pawn in the middle of a move or an event.
type motion struct {
	*World
	State
	player *sim.Player
	move   *sim.Move
	trace  *sim.Trace
	// steps names the trace's lines, which differ for a proxy.
	steps *stepNames
	proxy bool
	// accel and cap are the slice's acceleration from input, and its speed cap.
	accel geom.Vec3
	cap   float64
	walls walls

	// These are reused from move to move.
	capsule  collide.Capsule
	path     []geom.Vec3
	actors   []collide.Actor
	contacts []collide.Contact
	touches  []collide.Touch
	triggers []int
	// noMove stands in for the move during an event.
	noMove sim.Move
}

// begin readies the world's one motion. The move is nil for an event.
func (w *World) begin(s *State, m *sim.Move) *motion {
	p, player := &w.motion, s.build.player
	if m == nil {
		p.noMove = sim.Move{Notices: p.noMove.Notices[:0]}
		m = &p.noMove
	}
	p.World, p.State, p.player, p.move, p.trace = w, *s, player, m, m.Trace
	p.steps, p.proxy = &walkSteps, false
	p.accel, p.cap = w.limits(s)
	p.path = append(p.path[:0], s.pos)
	w.scene.SkipLevel, w.scene.SkipActors = player.PassesWorld, player.PassesActors
	w.scene.Use(&s.build.nearby)
	w.scene.SetTime(s.baseTime)
	p.placeOthers()
	return p
}

// capsuleAt returns the pawn's shape at a place, until the next call.
func (p *motion) capsuleAt(feet geom.Vec3) *collide.Capsule {
	p.capsule.Feet, p.capsule.Radius, p.capsule.Height = feet, p.radius, p.heightOf(&p.State)
	return &p.capsule
}

// placeOthers puts the other pawns in the scene, each carried by its base to this pawn's time.
func (p *motion) placeOthers() {
	p.actors = p.actors[:0]
	for i := range p.move.Others {
		other := &p.move.Others[i]
		feet := other.Pos
		if box := p.movingBox(other.Base); box != nil {
			feet = carried(box, feet, other.BaseTime, p.baseTime)
		}
		p.actors = append(p.actors, collide.Actor{
			Name: other.Entity, Capsule: collide.Capsule{Feet: feet, Radius: p.radius, Height: other.Height},
		})
	}
	p.scene.SetActors(p.actors)
}
