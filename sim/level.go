package sim

import (
	"iter"
	"sort"
	"strconv"
	"time"

	"github.com/retick/retick/sim/geom"
)

// Level is the geometry of a match. What is built from a level is cached, so never change one that has been used:
// make a new one.
type Level struct {
	Meshes   []Mesh
	Boxes    []Box
	Polygons []Polygon
}

// Mesh is triangles from a file.
type Mesh struct {
	// File is where they came from, and Space how the file's coordinates were read.
	File  string
	Space geom.Space
	// Triangles are already in retick's space.
	Triangles []geom.Triangle
	// OneSided says that their backs don't collide, as [Traits.OneSided] does for a whole game.
	OneSided bool

	// Engine, if set, exported the file: "unreal", "unity" or "godot". Its axes and its rules for names then apply.
	Engine string
	// Include and Exclude choose among the file's nodes, by globs of their names.
	Include, Exclude []string
	// Encoding is that of a text file with no byte order mark. The default is UTF-8.
	Encoding string
	// Notes tell the user what in the file was not used.
	Notes []string
}

// Polygon is a flat shape with no thickness.
type Polygon struct {
	Points []geom.Vec3
}

// BoxKind says what a box does to those who meet it.
type BoxKind string

// The kinds of box. The zero value is solid.
const (
	SolidBox   BoxKind = ""
	TriggerBox BoxKind = "trigger"
	WaterBox   BoxKind = "water"
)

// Box is a box that is axis-aligned until it spins.
type Box struct {
	Name string
	geom.Bounds
	Kind BoxKind
	// NoStepUp makes it a wall, however low.
	NoStepUp bool
	// Spin is in degrees a second, about the vertical through its centre.
	Spin float64
	// Path moves it in straight lines, in order of time, and starts again at the time of its last waypoint.
	Path []Waypoint
}

// Waypoint is where a box is at a time, relative to its bounds.
type Waypoint struct {
	Time   time.Duration
	Offset geom.Vec3
}

// Moves reports whether the box has a path or a spin.
func (b *Box) Moves() bool { return b.Spin != 0 || len(b.Path) > 0 }

// At returns where the box is at a match time.
func (b *Box) At(t time.Duration) Placement {
	return Placement{Pivot: b.Centre(), Offset: b.offsetAt(t), Yaw: float64(b.Spin * t.Seconds())}
}

func (b *Box) offsetAt(t time.Duration) geom.Vec3 {
	if len(b.Path) == 0 {
		return geom.Vec3{}
	}
	last := b.Path[len(b.Path)-1]
	if last.Time <= 0 {
		return last.Offset
	}
	t %= last.Time
	next := sort.Search(len(b.Path), func(i int) bool { return b.Path[i].Time > t })
	if next == 0 {
		return b.Path[0].Offset
	}
	from, to := b.Path[next-1], b.Path[next]
	return from.Offset.Lerp(to.Offset, float64(t-from.Time)/float64(to.Time-from.Time))
}

// Placement is where a moving box has got to: turned by Yaw about Pivot, then moved by Offset.
type Placement struct {
	Pivot, Offset geom.Vec3
	Yaw           float64
}

// ToWorld takes a point on the box as it was written to where that point is now.
func (p Placement) ToWorld(v geom.Vec3) geom.Vec3 {
	if p.Yaw != 0 {
		v = v.Sub(p.Pivot).Turn(p.Yaw).Add(p.Pivot)
	}
	return v.Add(p.Offset)
}

// ToLocal undoes ToWorld.
func (p Placement) ToLocal(v geom.Vec3) geom.Vec3 {
	v = v.Sub(p.Offset)
	if p.Yaw != 0 {
		v = v.Sub(p.Pivot).Turn(-p.Yaw).Add(p.Pivot)
	}
	return v
}

// Face is one solid triangle of a level.
type Face struct {
	geom.Triangle
	// Shape is the name of its mesh, box or polygon: a box's own, or else "mesh1", "box1", "polygon1" and so on.
	Shape string
	// Box is its index in the level's boxes, or −1.
	Box int
	// OneSided is that of its mesh.
	OneSided bool
}

// Faces yields the triangles that are solid and stand still, with their index: meshes, then boxes, then polygons.
func (l *Level) Faces() iter.Seq2[int, Face] {
	return func(yield func(int, Face) bool) {
		index, more := 0, true
		emit := func(shape string, box int, oneSided bool, triangles []geom.Triangle) {
			for i := 0; more && i < len(triangles); i++ {
				more = yield(index, Face{triangles[i], shape, box, oneSided})
				index++
			}
		}
		for i, mesh := range l.Meshes {
			emit("mesh"+strconv.Itoa(i+1), -1, mesh.OneSided, mesh.Triangles)
		}
		for i := range l.Boxes {
			if box := &l.Boxes[i]; box.Kind == SolidBox && !box.Moves() {
				triangles := box.Triangles()
				emit(l.BoxName(i), i, false, triangles[:])
			}
		}
		for i, polygon := range l.Polygons {
			emit("polygon"+strconv.Itoa(i+1), -1, false, geom.Triangulate(polygon.Points))
		}
	}
}

// BoxName returns the name of the box at an index: its own, or else "box1" for the first, and so on.
func (l *Level) BoxName(i int) string {
	if name := l.Boxes[i].Name; name != "" {
		return name
	}
	return "box" + strconv.Itoa(i+1)
}
