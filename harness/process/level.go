package process

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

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

// shapes is a level in the mover's space.
type shapes struct {
	// Triangles has nine numbers for each.
	Triangles []float64 `json:"triangles"`
	Boxes     []box     `json:"boxes"`
}

type box struct {
	Name   string      `json:"name"`
	Min    point       `json:"min"`
	Max    point       `json:"max"`
	Kind   sim.BoxKind `json:"kind"`
	StepUp *bool       `json:"step_up"`
	Spin   float64     `json:"spin"`
	Path   []waypoint  `json:"path"`
}

type waypoint struct {
	Time   float64 `json:"time"`
	Offset point   `json:"offset"`
}

func (h *hello) load(sc *sim.Scenario, settings sim.Settings) (*loadedLevel, error) {
	level := cmp.Or(sc.Level, &sim.Level{})
	l := &loadedLevel{
		geometry: h.levels.Get(level, func() geometry { return h.shapesOf(level).encode() }),
		settings: valuesOf(h.settings, func(name string) float64 { return settings[name] }),
	}
	if sc.CallsOnly && sc.MoverLevel != "" {
		l.geometry = h.exactLevels.Get(sc, func() geometry { return h.exactOr(sc.MoverLevel, l.geometry) })
	}
	encoded, err := json.Marshal(l.settings)
	l.key.settings = xxh3.Hash128(encoded)
	return l, cmp.Or(l.err, err)
}

func (l *loadedLevel) request() *request {
	return &request{Op: "level", Settings: l.settings, Triangles: l.triangles, Boxes: l.boxes}
}

// exactOr returns a move log's level just as the game had it, unless the scenario's has been changed since.
func (h *hello) exactOr(moverLevel string, converted geometry) geometry {
	var exact shapes
	if json.Unmarshal([]byte(moverLevel), &exact) != nil {
		return converted
	}
	if level, _, err := h.levelOf(exact); err != nil || h.shapesOf(level).encode().key != converted.key {
		return converted
	}
	return exact.encode()
}

func (h *hello) shapesOf(level *sim.Level) shapes {
	return shapes{h.trianglesOf(level), boxesOf(level, h.space)}
}

// wound keeps a triangle's front where the cross product of its edges points, which a mirror would turn round. Only a
// one-sided mover has fronts.
func (h *hello) wound(t geom.Triangle) geom.Triangle {
	if h.OneSided && h.space.LeftHanded {
		t[1], t[2] = t[2], t[1]
	}
	return t
}

func (s shapes) encode() geometry {
	triangles, errTriangles := json.Marshal(s.Triangles)
	boxes, errBoxes := json.Marshal(s.Boxes)
	key := levelKey{triangles: xxh3.Hash128(triangles), boxes: xxh3.Hash128(boxes)}
	return geometry{triangles, boxes, key, errors.Join(errTriangles, errBoxes)}
}

// trianglesOf returns nine numbers for each triangle of the meshes and polygons.
func (h *hello) trianglesOf(level *sim.Level) []float64 {
	numbers := []float64{}
	for _, face := range level.Faces() {
		if face.Box < 0 {
			for _, corner := range h.wound(face.Triangle) {
				x, y, z := h.space.To(corner)
				numbers = append(numbers, x, y, z)
			}
		}
	}
	return numbers
}

func boxesOf(level *sim.Level, space geom.Space) []box {
	boxes := make([]box, len(level.Boxes))
	for i, from := range level.Boxes {
		b := box{Name: level.BoxName(i), Kind: cmp.Or(from.Kind, "solid"), StepUp: new(!from.NoStepUp), Spin: from.Spin, Path: []waypoint{}}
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

// levelOf undoes shapesOf. A change of unit rounds, so where the level would not come back with the same bits, it also
// returns the shapes as JSON.
func (h *hello) levelOf(s shapes) (level *sim.Level, exact string, err error) {
	if len(s.Triangles)%9 != 0 {
		return nil, "", fmt.Errorf(`"triangles" has %d numbers, and needs nine for each`, len(s.Triangles))
	}
	level = new(sim.Level)
	var mesh sim.Mesh
	for n := range slices.Chunk(s.Triangles, 9) {
		t := geom.Triangle{point(n).from(h.space), point(n[3:]).from(h.space), point(n[6:]).from(h.space)}
		mesh.Triangles = append(mesh.Triangles, h.wound(t))
	}
	if len(mesh.Triangles) > 0 {
		level.Meshes = []sim.Mesh{mesh}
	}
	complete := shapes{append([]float64{}, s.Triangles...), []box{}}
	for i, b := range s.Boxes {
		level.Boxes = append(level.Boxes, b.from(h.space))
		b.Name, b.Kind, b.StepUp = level.BoxName(i), cmp.Or(b.Kind, "solid"), cmp.Or(b.StepUp, new(true))
		b.Path = append([]waypoint{}, b.Path...)
		complete.Boxes = append(complete.Boxes, b)
	}
	if complete.encode().key == h.shapesOf(level).encode().key {
		return level, "", nil
	}
	text, err := json.Marshal(complete)
	return level, string(text), err
}

func (b *box) from(space geom.Space) sim.Box {
	p, q := b.Min.from(space), b.Max.from(space)
	to := sim.Box{Name: b.Name, Bounds: geom.Bounds{Min: p.Min(q), Max: p.Max(q)}, NoStepUp: b.StepUp != nil && !*b.StepUp, Spin: b.Spin}
	if b.Kind != "solid" {
		to.Kind = b.Kind
	}
	for _, w := range b.Path {
		to.Path = append(to.Path, sim.Waypoint{Time: duration(w.Time), Offset: w.Offset.from(space)})
	}
	return to
}
