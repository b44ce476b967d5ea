package collide

import (
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Scene answers questions about one level. It is cheap to make, and is for one goroutine at a time.
type Scene struct {
	// SkipLevel and SkipActors leave those out of every query.
	SkipLevel, SkipActors bool

	level  *sim.Level
	static *tree
	time   time.Duration
	// moving holds the solid boxes that move, and volumes the boxes that aren't solid.
	moving, volumes []solid
	actors          actorSet

	nearby *Nearby
	// nothing stands in for nearby while the level is left out.
	nothing Nearby
	// These are reused from query to query.
	query    query
	found    []*solid
	contacts []Contact
	planes   []plane
}

// Moving boxes, then actors, lose ties to all that stands still.
const (
	firstMovingOrder = math.MaxInt32 / 2
	firstActorOrder  = math.MaxInt32 / 4 * 3
)

// NewScene returns a scene at time zero, with no actors. The level's index is built once, and shared by its scenes.
func NewScene(level *sim.Level) *Scene {
	s := &Scene{level: level, static: treeOf(level), nearby: &Nearby{}}
	for i := range level.Boxes {
		box := &level.Boxes[i]
		if box.Kind == sim.SolidBox && !box.Moves() {
			continue
		}
		block := boxSolid(box.Bounds, &shape{name: level.BoxName(i), box: i, moving: box.Moves()}, firstMovingOrder+i)
		if box.Kind == sim.SolidBox {
			s.moving = append(s.moving, block)
		} else {
			s.volumes = append(s.volumes, block)
		}
	}
	s.placeBoxes()
	return s
}

// SetTime puts the moving boxes where they are at a match time.
func (s *Scene) SetTime(t time.Duration) {
	if t != s.time {
		s.time = t
		s.placeBoxes()
	}
}

func (s *Scene) placeBoxes() {
	for _, blocks := range [...][]solid{s.moving, s.volumes} {
		for i := range blocks {
			if of := blocks[i].shape; of.moving {
				blocks[i].place(&s.level.Boxes[of.box], s.time)
			}
		}
	}
}

func (s *solid) place(box *sim.Box, t time.Duration) {
	at := box.At(t)
	s.origin, s.a, s.b = at.Pivot.Add(at.Offset), box.Min.Sub(at.Pivot), box.Max.Sub(at.Pivot)
	if box.Spin != 0 {
		s.facing.Y, s.facing.X = geom.SinCos(at.Yaw)
	}
	cos, sin := math.Abs(s.facing.X), math.Abs(s.facing.Y)
	half := geom.V(float64(s.b.X*cos)+float64(s.b.Y*sin), float64(s.b.X*sin)+float64(s.b.Y*cos), s.b.Z)
	s.bounds = geom.Bounds{Min: s.origin.Sub(half), Max: s.origin.Add(half)}
}

// Use makes later queries keep their solids in n. A scene that moves many actors is quicker with one for each.
func (s *Scene) Use(n *Nearby) { s.nearby = n }

// movingNear returns the moving boxes and actors whose bounds meet the region, until the next call.
func (s *Scene) movingNear(region *geom.Bounds) []*solid {
	if len(s.moving)+len(s.actors.solids) == 0 {
		return nil
	}
	return s.findMoving(region)
}

func (s *Scene) findMoving(region *geom.Bounds) []*solid {
	s.found = s.found[:0]
	for i := 0; i < len(s.moving) && !s.SkipLevel; i++ {
		if meet(&s.moving[i].bounds, region) {
			s.found = append(s.found, &s.moving[i])
		}
	}
	if !s.SkipActors {
		s.found = s.actors.appendMeeting(s.found, region)
	}
	return s.found
}
