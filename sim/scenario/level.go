package scenario

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/mesh"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

func (s schema) levelKeys() []key[sim.Level] {
	type S = sim.Level
	return []key[S]{
		optional("mesh", headed(list(maxMeshes, s.mesh())), func(l *S) *[]sim.Mesh { return &l.Meshes }).
			means("level geometry from a file, or written out as triangles"),
		optional("box", headed(list(maxShapes, boxTable.codec())), func(l *S) *[]sim.Box { return &l.Boxes }).
			means("axis-aligned boxes, which may move"),
		optional("polygon", headed(list(maxShapes, polygonTable.codec())), func(l *S) *[]sim.Polygon { return &l.Polygons }).
			means("flat faces, solid from both sides"),
	}
}

// mesh is either a file with the way to read it, or the triangles themselves.
func (s schema) mesh() codec[sim.Mesh] {
	type S = sim.Mesh
	triangle := tuple("three points", 3, point, func(t *geom.Triangle, i int) *geom.Vec3 { return &t[i] }, anything)
	oneSided := optional("one_sided", boolean, func(m *S) *bool { return &m.OneSided }).
		means("whether the backs of its triangles [don't collide](invariants.md); the reference game can't play such a mesh")
	inline := table[S]{keys: []key[S]{
		oneSided,
		required("triangles", list(maxLoaded, triangle), func(m *S) *[]geom.Triangle { return &m.Triangles }).
			means("the mesh itself, in place of `file`; only `one_sided` may stand beside it"),
	}}
	up := convert(choice("y", "z"),
		func(yUp bool) string { return map[bool]string{true: "y", false: "z"}[yUp] },
		func(axis string) bool { return axis == "y" })
	globs := list(maxShortList, prose)
	filed := table[S]{
		keys: []key[S]{
			required("file", s.files.path(), func(m *S) *string { return &m.File }).
				means("an OBJ, glTF, GLB or Quake `.map` [file](levels-and-links.md); give this or `triangles`"),
			optional("up", up, func(m *S) *bool { return &m.Space.YUp }).
				means("the file's vertical axis").byDefault("\"y\"; \"z\" for a `.map`"),
			optional("scale", number(1e-6, 1e6), func(m *S) *float64 { return &m.Space.Unit }).
				means("the centimetres in one of the file's units").byDefault("100; 2.54 for a `.map`, 1 for an OBJ from Unreal"),
			optional("left_handed", boolean, func(m *S) *bool { return &m.Space.LeftHanded }).
				means("mirrors the horizontal axis that isn't X"),
			oneSided,
			optional("engine", orUnset(choice("unreal", "unity", "godot")), func(m *S) *string { return &m.Engine }).
				means("the engine that exported the file, for its axes and its rules for names"),
			optional("include", globs, func(m *S) *[]string { return &m.Include }).
				means("globs of the names of the nodes to keep").byDefault("all"),
			optional("exclude", globs, func(m *S) *[]string { return &m.Exclude }).
				means("globs of the names of the nodes to leave out"),
			optional("encoding", encodingName, func(m *S) *string { return &m.Encoding }).
				means("the file's encoding, if it is text with no byte order mark").byDefault("the match's"),
		},
		finish: func(v *value, m *S) error {
			usual := mesh.SpaceOf(m.File, m.Engine)
			if v.Get("up") == nil {
				m.Space.YUp = usual.YUp
			}
			if v.Get("scale") == nil {
				m.Space.Unit = usual.Unit
			}
			return inKey("file", s.files.fillMesh(m))
		},
	}
	return codec[S]{
		read: func(v *value, m *S) error {
			if v.Get("triangles") == nil {
				return filed.read(v, m)
			}
			for _, other := range filed.names() {
				if err := oneOrOther(v, "triangles", other); err != nil && other != oneSided.name {
					return err
				}
			}
			return inline.read(v, m)
		},
		write: func(src *S) *value {
			m := *src
			if m.Space.Unit == 0 {
				m.Space.Unit = 1
			}
			if filed.check(&m) == nil && s.files.holdsMesh(&m) {
				return filed.changes(&S{Space: mesh.SpaceOf(m.File, m.Engine)}, &m)
			}
			return inline.write(&m)
		},
		check: inline.check,
		form:  func() form { return either("", filed.form(), inline.form()) },
	}
}

var boxTable = table[sim.Box]{
	keys: []key[sim.Box]{
		optional("name", orUnset(name), func(b *sim.Box) *string { return &b.Name }).
			means("how rows name it as a base").byDefault("\"box1\", \"box2\", …"),
		required("min", point, func(b *sim.Box) *geom.Vec3 { return &b.Min }).
			means("its corner with the least coordinates"),
		required("max", point, func(b *sim.Box) *geom.Vec3 { return &b.Max }).
			means("the opposite corner"),
		optional("kind", boxKind(), func(b *sim.Box) *sim.BoxKind { return &b.Kind }).
			means("what it is to a pawn that reaches it").byDefault("\"solid\""),
		optional("step_up", negated, func(b *sim.Box) *bool { return &b.NoStepUp }).
			means("false makes it a wall, however low it is"),
		optional("spin", number(-maxSpin, maxSpin), func(b *sim.Box) *float64 { return &b.Spin }).
			means("degrees a second about the vertical through its centre"),
		optional("path", timeline(maxLongList, waypointTable.codec(), func(w *sim.Waypoint) time.Duration { return w.Time }),
			func(b *sim.Box) *[]sim.Waypoint { return &b.Path }).
			means("the points between which it moves in straight lines; at the last one's time it starts again"),
	},
	verify: verifyBox,
}

func boxKind() codec[sim.BoxKind] {
	const solid = "solid"
	c := orUnset(convert(choice(solid, string(sim.TriggerBox), string(sim.WaterBox)),
		func(kind sim.BoxKind) string { return string(kind) },
		func(word string) sim.BoxKind {
			if word == solid {
				return sim.SolidBox
			}
			return sim.BoxKind(word)
		}))
	check := c.check
	c.check = func(kind *sim.BoxKind) error {
		if *kind == solid {
			return errors.New("a solid box has the kind sim.SolidBox, which is empty")
		}
		return check(kind)
	}
	return c
}

var waypointTable = table[sim.Waypoint]{keys: []key[sim.Waypoint]{
	required("time", instant, func(w *sim.Waypoint) *time.Duration { return &w.Time }).
		means("when it is at this point"),
	required("offset", vector(2*maxCoordinate), func(w *sim.Waypoint) *geom.Vec3 { return &w.Offset }).
		means("from where `min` and `max` put it"),
}}

func verifyBox(b *sim.Box) error {
	for i, letter := range "xyz" {
		if low, high := *axis(&b.Min, i), *axis(&b.Max, i); low > high {
			return faultf("min", "is above max in %c: %v > %v", letter, tomltree.NewNumber(low), tomltree.NewNumber(high))
		}
	}
	world := geom.Bounds{}.Grow(maxCoordinate)
	for i, w := range b.Path {
		if !world.Contains(b.Min.Add(w.Offset)) || !world.Contains(b.Max.Add(w.Offset)) {
			return inKey("path", inItem(i, faultf("offset", "takes the box more than 1000 km from the origin")))
		}
	}
	return nil
}

var polygonTable = table[sim.Polygon]{
	keys: []key[sim.Polygon]{required("points", list(maxCorners, point), func(p *sim.Polygon) *[]geom.Vec3 { return &p.Points }).
		means("three or more corners, convex or not, in one plane to within 1 cm or 1% of its size")},
	verify: func(p *sim.Polygon) error { return inKey("points", checkFlat(p.Points)) },
}

// checkFlat catches a mistyped corner, and lets rounded ones pass.
func checkFlat(points []geom.Vec3) error {
	const leastSlack, slackPerSize = 1, 0.01
	if len(points) < 3 {
		return fmt.Errorf("needs at least 3 corners, not %d", len(points))
	}
	var normal geom.Vec3
	var size float64
	for i := 1; i < len(points); i++ {
		normal = normal.Add(points[i-1].Sub(points[0]).Cross(points[i].Sub(points[0])))
		size = max(size, points[i].Dist(points[0]))
	}
	normal = normal.Unit()
	var off float64
	for _, p := range points {
		off = max(off, math.Abs(p.Sub(points[0]).Dot(normal)))
	}
	if len(points) > 3 && off > max(leastSlack, size*slackPerSize) {
		return fmt.Errorf("must lie in one plane, but are up to %.1f cm out of it", off)
	}
	return nil
}
