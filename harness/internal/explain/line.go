package explain

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

type (
	// Line is public, as part of an explanation.
	Line = job.TraceLine
	// Blame is public too.
	Blame = job.Blame
	point = [3]float64
)

func vec(p point) geom.Vec3 { return geom.V(p[0], p[1], p[2]) }

func pointText(p point) string {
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
			line.Values = append(line.Values, job.TraceValue{Name: f.Name, Value: f.Value()})
		}
		if s := t.Sweep; s != nil {
			line.Sweep = &job.TraceSweep{
				From: finding.Point(s.From), To: finding.Point(s.To), End: finding.Point(s.End),
				Shape: s.Shape, Triangle: s.Triangle, Contact: finding.Point(s.Point), Normal: finding.Point(s.Normal),
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// sameBranch reports whether two lines come from one place in the code.
func sameBranch(l, m Line) bool { return l.Step == m.Step && l.Text == m.Text }

func equal(l, m Line) bool {
	return sameBranch(l, m) && slices.Equal(l.Values, m.Values) &&
		(l.Sweep == m.Sweep || l.Sweep != nil && m.Sweep != nil && *l.Sweep == *m.Sweep)
}

func hit(l Line) bool { return l.Sweep != nil && l.Sweep.Shape != "" }

func goesAcross(l Line) bool {
	return l.Sweep != nil && vec(l.Sweep.From).Flat() != vec(l.Sweep.To).Flat()
}

func goesDown(l Line) bool { return l.Sweep != nil && l.Sweep.To[2] < l.Sweep.From[2] }

// velocity returns the line's vector, if that has a usual name for a velocity.
func velocity(l Line) (v geom.Vec3, ok bool) {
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

// Cause tells a blame in words, given the trace that it points into.
func Cause(b *Blame, trace []Line) string {
	cause := b.Step
	if b.Line < len(trace) && trace[b.Line].Step == b.Step {
		cause += ": " + Detail(trace[b.Line])
	}
	switch {
	case !b.Certain:
		cause = "probably " + cause
	case b.Other == nil:
		cause += "\n" + b.Side + ": no such step"
	default:
		cause += "\n" + b.Side + ": " + b.Other.Step + ": " + Detail(*b.Other)
	}
	if b.Reason != "" {
		cause += "\n(" + b.Reason + ")"
	}
	return cause
}

// Detail gives the text, the values and the sweep, rounded for reading.
func Detail(l Line) string {
	parts := []string{l.Text}
	for values := l.Values; len(values) > 0; {
		name, value, n := values[0].Name, rounded(values[0].Value), 1
		if stem, isVector := strings.CutSuffix(name, ".x"); isVector && len(values) >= 3 && values[2].Name == stem+".z" {
			name, value, n = stem, "("+value+", "+rounded(values[1].Value)+", "+rounded(values[2].Value)+")", 3
		}
		parts, values = append(parts, name+" "+value), values[n:]
	}
	if s := l.Sweep; s != nil {
		parts[0] += fmt.Sprintf(" from %v by %v", pointText(s.From), pointText(finding.Point(vec(s.To).Sub(vec(s.From)))))
		parts = append(parts, outcome(s))
	}
	return strings.Join(parts, ", ")
}

func outcome(s *job.TraceSweep) string {
	if s.Shape == "" {
		return "free"
	}
	what := s.Shape
	if s.Triangle >= 0 {
		what += fmt.Sprintf(" (triangle %d)", s.Triangle)
	}
	return fmt.Sprintf("hit %s after %s cm, normal %v", what, short(vec(s.End).Dist(vec(s.From))), pointText(s.Normal))
}

func rounded(value string) string {
	if x, err := strconv.ParseFloat(value, 64); err == nil && !math.IsNaN(x) {
		return short(x)
	}
	return value
}
