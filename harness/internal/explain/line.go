package explain

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Line is a [sim.TraceLine] in the form that one build hands to another. Values are text, so every bit survives JSON.
type Line struct {
	Move   int64   `json:"move,omitempty"`
	Repeat bool    `json:"repeat,omitempty"`
	Step   string  `json:"step"`
	Text   string  `json:"text"`
	Values []Value `json:"values,omitempty"`
	Sweep  *Sweep  `json:"sweep,omitempty"`
}

// Value is one named value of a line.
type Value struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Sweep is a collision query. The last four fields are set if it hit something; Triangle is −1 for no triangle.
type Sweep struct {
	From     Point  `json:"from"`
	To       Point  `json:"to"`
	End      Point  `json:"end"`
	Shape    string `json:"shape,omitempty"`
	Triangle int    `json:"triangle"`
	Contact  Point  `json:"contact,omitzero"`
	Normal   Point  `json:"normal,omitzero"`
}

// Point is x, y and z, made finite for JSON.
type Point [3]float64

func pointOf(v geom.Vec3) Point {
	p := Point{v.X, v.Y, v.Z}
	for i, x := range p {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			p[i] = math.MaxFloat64
		}
	}
	return p
}

func (p Point) vec() geom.Vec3 { return geom.V(p[0], p[1], p[2]) }

func (p Point) String() string {
	return "(" + short(p[0]) + ", " + short(p[1]) + ", " + short(p[2]) + ")"
}

// short gives three decimals, or three digits of a number that would vanish in them.
func short(x float64) string {
	if size := math.Abs(x); size != 0 && size < 0.01 || size > 1e12 {
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	return strconv.FormatFloat(math.Round(x*1000)/1000+0, 'f', -1, 64)
}

func linesOf(trace []sim.TraceLine, entity string) []Line {
	lines := []Line{}
	for _, t := range trace {
		if t.Entity != entity && t.Entity != "" {
			continue
		}
		line := Line{Move: t.Move, Repeat: t.Repeat, Step: t.Step, Text: t.Text}
		for _, f := range t.Values {
			line.Values = append(line.Values, Value{f.Name, f.Value()})
		}
		if s := t.Sweep; s != nil {
			line.Sweep = &Sweep{pointOf(s.From), pointOf(s.To), pointOf(s.End), s.Shape, s.Triangle, pointOf(s.Point), pointOf(s.Normal)}
		}
		lines = append(lines, line)
	}
	return lines
}

// sameBranch reports whether two lines come from one place in the code.
func (l Line) sameBranch(m Line) bool { return l.Step == m.Step && l.Text == m.Text }

func (l Line) equal(m Line) bool {
	return l.sameBranch(m) && slices.Equal(l.Values, m.Values) &&
		(l.Sweep == m.Sweep || l.Sweep != nil && m.Sweep != nil && *l.Sweep == *m.Sweep)
}

func (l Line) hit() bool { return l.Sweep != nil && l.Sweep.Shape != "" }

func (l Line) goesAcross() bool {
	return l.Sweep != nil && l.Sweep.From.vec().Flat() != l.Sweep.To.vec().Flat()
}

func (l Line) goesDown() bool { return l.Sweep != nil && l.Sweep.To[2] < l.Sweep.From[2] }

// velocity returns the line's vector, if that has a usual name for a velocity.
func (l Line) velocity() (v geom.Vec3, ok bool) {
	for _, value := range l.Values {
		name, axis, _ := strings.Cut(strings.ToLower(value.Name), ".")
		if component := map[string]*float64{"x": &v.X, "y": &v.Y, "z": &v.Z}[axis]; component != nil &&
			slices.Contains([]string{"u", "v", "vel", "velocity"}, name) {
			*component, _ = strconv.ParseFloat(value.Value, 64) // what is no number counts as zero
			ok = true
		}
	}
	return v, ok
}

func (l Line) setsVelocity() bool {
	_, ok := l.velocity()
	return ok
}

// String gives the step and the detail.
func (l Line) String() string { return l.Step + ": " + l.Detail() }

// Detail gives the text, the values and the sweep, rounded for reading.
func (l Line) Detail() string {
	parts := []string{l.Text}
	for values := l.Values; len(values) > 0; {
		name, value, n := values[0].Name, rounded(values[0].Value), 1
		if stem, isVector := strings.CutSuffix(name, ".x"); isVector && len(values) >= 3 && values[2].Name == stem+".z" {
			name, value, n = stem, "("+value+", "+rounded(values[1].Value)+", "+rounded(values[2].Value)+")", 3
		}
		parts, values = append(parts, name+" "+value), values[n:]
	}
	if s := l.Sweep; s != nil {
		parts[0] += fmt.Sprintf(" from %v by %v", s.From, pointOf(s.To.vec().Sub(s.From.vec())))
		parts = append(parts, s.outcome())
	}
	return strings.Join(parts, ", ")
}

func (s *Sweep) outcome() string {
	if s.Shape == "" {
		return "free"
	}
	what := s.Shape
	if s.Triangle >= 0 {
		what += fmt.Sprintf(" (triangle %d)", s.Triangle)
	}
	return fmt.Sprintf("hit %s after %s cm, normal %v", what, short(s.End.vec().Dist(s.From.vec())), s.Normal)
}

func rounded(value string) string {
	if x, err := strconv.ParseFloat(value, 64); err == nil && !math.IsNaN(x) {
		return short(x)
	}
	return value
}
