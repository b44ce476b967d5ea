package process

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/zeebo/xxh3"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// levelKey is equal for levels that a process can't tell apart, settings included.
type levelKey struct{ triangles, boxes, settings xxh3.Uint128 }

// geometry is a level's shapes as JSON, which is written once for all the nodes that use it.
type geometry struct {
	triangles, boxes json.RawMessage
	key              levelKey
	err              error
}

// loadedLevel is all that a process builds its world from.
type loadedLevel struct {
	geometry
	settings map[string]json.RawMessage
}

type box struct {
	Name   string      `json:"name"`
	Min    point       `json:"min"`
	Max    point       `json:"max"`
	Kind   sim.BoxKind `json:"kind"`
	StepUp bool        `json:"step_up"`
	Spin   float64     `json:"spin"`
	Path   []waypoint  `json:"path"`
}

type waypoint struct {
	Time   float64 `json:"time"`
	Offset point   `json:"offset"`
}

func (h *hello) load(level *sim.Level, settings sim.Settings) (*loadedLevel, error) {
	l := &loadedLevel{
		geometry: h.levels.Get(level, func() geometry { return geometryOf(level, h.space) }),
		settings: valuesOf(h.settings, func(name string) float64 { return settings[name] }),
	}
	encoded, err := json.Marshal(l.settings)
	l.key.settings = xxh3.Hash128(encoded)
	return l, cmp.Or(l.err, err)
}

func (l *loadedLevel) request() *request {
	return &request{Op: "level", Settings: l.settings, Triangles: l.triangles, Boxes: l.boxes}
}

func geometryOf(level *sim.Level, space geom.Space) geometry {
	triangles, errTriangles := json.Marshal(trianglesOf(level, space))
	boxes, errBoxes := json.Marshal(boxesOf(level, space))
	key := levelKey{triangles: xxh3.Hash128(triangles), boxes: xxh3.Hash128(boxes)}
	return geometry{triangles, boxes, key, errors.Join(errTriangles, errBoxes)}
}

// trianglesOf returns nine numbers for each triangle of the meshes and polygons.
func trianglesOf(level *sim.Level, space geom.Space) []float64 {
	numbers := []float64{}
	for _, face := range level.Faces() {
		if face.Box < 0 {
			for _, corner := range face.Triangle {
				x, y, z := space.To(corner)
				numbers = append(numbers, x, y, z)
			}
		}
	}
	return numbers
}

func boxesOf(level *sim.Level, space geom.Space) []box {
	boxes := make([]box, len(level.Boxes))
	for i, from := range level.Boxes {
		b := box{Name: level.BoxName(i), Kind: cmp.Or(from.Kind, "solid"), StepUp: !from.NoStepUp, Spin: from.Spin, Path: []waypoint{}}
		// An axis that is mirrored swaps its ends.
		p, q := pointIn(space, from.Min), pointIn(space, from.Max)
		for axis := range p {
			b.Min[axis], b.Max[axis] = min(p[axis], q[axis]), max(p[axis], q[axis])
		}
		for _, w := range from.Path {
			b.Path = append(b.Path, waypoint{w.Time.Seconds(), pointIn(space, w.Offset)})
		}
		boxes[i] = b
	}
	return boxes
}
