package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const maxTriangles, maxSquares, maxFailures = 300_000, 200_000, 1000

// stage is all that doesn't come from rows.
type stage struct {
	// Corners has three points for each solid triangle that stands still.
	Corners   points  `json:"corners"`
	WalkableZ float64 `json:"walkableZ"`
	MaxSpeed  float64 `json:"maxSpeed"`
	// Boxes are the rest: those that move, water and triggers.
	Boxes  []box   `json:"boxes,omitempty"`
	Pawn   shape   `json:"pawn"`
	Bodies []shape `json:"bodies,omitempty"`
	Audit  *audit  `json:"audit,omitempty"`

	notes []string
}

// shape is a capsule or, with Box, a box. A sphere is a capsule twice its radius high.
type shape struct {
	Name string `json:"name,omitempty"`
	Box  bool   `json:"box"`
	Half point  `json:"half"`
}

type box struct {
	Kind   sim.BoxKind `json:"kind"`
	Centre point       `json:"centre"`
	Half   point       `json:"half"`
	Spin   float64     `json:"spin"`
	Path   []waypoint  `json:"path,omitempty"`
}

type waypoint struct {
	Time   float64 `json:"time"`
	Offset point   `json:"offset"`
}

type audit struct {
	Visited   points    `json:"visited"`
	Unvisited points    `json:"unvisited"`
	Square    float64   `json:"square"`
	Share     float64   `json:"share"`
	Failures  []failure `json:"failures,omitempty"`
}

type failure struct {
	Rule      string `json:"rule"`
	Signature string `json:"signature"`
	Pos       point  `json:"pos"`
	Count     int    `json:"count"`
}

// point is a finite vector, to a thousandth.
type point [3]float64

func pointOf(v geom.Vec3) point {
	const huge = 1e15
	round := func(x float64) float64 { return math.Round(max(-huge, min(x, huge))*1000) / 1000 }
	return point{round(v.X), round(v.Y), round(v.Z)}
}

// points is a list of them in the level's part of the page, with a column for each axis.
type points struct {
	Count int        `json:"count"`
	Axes  [3]*column `json:"axes"`
}

func appendPoints(part []byte, list []geom.Vec3) ([]byte, points) {
	p := points{Count: len(list)}
	for axis := range p.Axes {
		p.Axes[axis] = &column{Scale: 100}
		for i, v := range list {
			p.Axes[axis].set(i, [...]float64{v.X, v.Y, v.Z}[axis], false)
		}
		part = p.Axes[axis].moveTo(part)
	}
	return part, p
}

// stage returns the stage, and the part of the page that its points are in.
func (p *Page) stage(traits sim.Traits) (*stage, []byte) {
	// A game that declares no shape or slope still needs one to be drawn.
	radius, height := cmp.Or(traits.Shape.Radius, 30), cmp.Or(traits.Shape.Height, 180)
	s := &stage{
		WalkableZ: cmp.Or(traits.WalkableZ, math.Sqrt2/2), MaxSpeed: traits.MaxSpeed,
		Pawn: shape{Box: traits.Shape.Box, Half: point{radius, radius, height / 2}},
	}
	var corners []geom.Vec3
	if sc := p.Scenario; sc != nil {
		corners = s.corners(sc.Level, p.centre())
		s.addBoxes(sc.Level)
		s.addBodies(sc.Bodies)
	}
	var part []byte
	part, s.Corners = appendPoints(nil, corners)
	if p.Audit != nil {
		part = s.addAudit(part, p.Audit)
	}
	return s, part
}

// centre is where the level matters most.
func (p *Page) centre() geom.Vec3 {
	for _, f := range p.Findings {
		if f.Entity != "" && f.Pos.IsFinite() {
			return f.Pos
		}
	}
	if len(p.Scenario.Players) > 0 {
		return p.Scenario.Players[0].At
	}
	return geom.Vec3{}
}

// corners keeps, of too many triangles, those nearest the centre.
func (s *stage) corners(level *sim.Level, centre geom.Vec3) (corners []geom.Vec3) {
	distance := func(t geom.Triangle) float64 {
		return centre.Max(t[0].Min(t[1]).Min(t[2])).Min(t[0].Max(t[1]).Max(t[2])).Dist(centre)
	}
	var distances []float64
	for _, face := range level.Faces() {
		distances = append(distances, distance(face.Triangle))
	}
	reach := math.Inf(1)
	if len(distances) > maxTriangles {
		slices.Sort(distances)
		reach = distances[maxTriangles-1]
		s.notes = append(s.notes, fmt.Sprintf("Of the level's %s, those within %.0f m of [%.0f, %.0f, %.0f] are shown.",
			finding.Count(len(distances), "triangle"), reach/100, centre.X, centre.Y, centre.Z))
	}
	for _, face := range level.Faces() {
		if len(corners) < 3*maxTriangles && distance(face.Triangle) <= reach {
			corners = append(corners, face.Triangle[:]...)
		}
	}
	return corners
}

func (s *stage) addBoxes(level *sim.Level) {
	for _, b := range level.Boxes {
		if b.Kind == sim.SolidBox && !b.Moves() {
			continue
		}
		drawn := box{Kind: b.Kind, Centre: pointOf(b.Centre()), Half: pointOf(b.Max.Sub(b.Centre())), Spin: b.Spin}
		for _, w := range b.Path {
			drawn.Path = append(drawn.Path, waypoint{finding.Seconds(w.Time), pointOf(w.Offset)})
		}
		s.Boxes = append(s.Boxes, drawn)
	}
}

func (s *stage) addBodies(bodies []sim.Body) {
	for _, b := range bodies {
		drawn := shape{Name: b.Name, Half: point{b.Sphere, b.Sphere, b.Sphere}}
		if b.Sphere == 0 {
			drawn.Box, drawn.Half = true, pointOf(b.Box.Scale(0.5))
		}
		s.Bodies = append(s.Bodies, drawn)
	}
}

func (s *stage) addAudit(part []byte, found *fuzz.Audit) []byte {
	s.Audit = &audit{Square: found.Square, Share: found.Share()}
	part, s.Audit.Visited = appendPoints(part, found.Visited[:min(len(found.Visited), maxSquares)])
	part, s.Audit.Unvisited = appendPoints(part, found.Unvisited[:min(len(found.Unvisited), maxSquares)])
	for _, f := range found.Failures[:min(len(found.Failures), maxFailures)] {
		if f.Pos.IsFinite() {
			s.Audit.Failures = append(s.Audit.Failures, failure{f.Rule, f.Signature, pointOf(f.Pos), f.Count})
		}
	}
	if max(len(found.Visited), len(found.Unvisited)) > maxSquares || len(found.Failures) > maxFailures {
		s.notes = append(s.notes, fmt.Sprintf("At most %s of each kind, and %s, are shown.",
			finding.Count(maxSquares, "square"), finding.Count(maxFailures, "place")))
	}
	return part
}
