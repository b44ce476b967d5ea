package rowfield

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// correctionColumns are "correction", its number or 0 for none, and its details, which only a row with one has.
func correctionColumns() []column {
	details := append(
		[]column{count("correction.move", sim.HasCorrection, func(r *sim.Row) *int64 { return &r.Correction.Move })},
		vector("correction.error", sim.HasCorrection, func(r *sim.Row) *geom.Vec3 { return &r.Correction.Error })...)
	for i, c := range details {
		details[i].get = func(r *sim.Row) (sim.Field, bool) {
			if r.Correction == nil {
				return sim.Field{}, false
			}
			return c.get(r)
		}
		details[i].set = func(r *sim.Row, f sim.Field) error {
			unshareCorrection(r)
			return c.set(r, f)
		}
	}
	head := column{
		name: "correction", needs: sim.HasCorrection,
		get: func(r *sim.Row) (sim.Field, bool) {
			if r.Correction == nil {
				return sim.Number("correction", 0), true
			}
			return sim.Number("correction", float64(r.Correction.Number)), true
		},
		set: func(r *sim.Row, f sim.Field) (err error) {
			if f.Number == 0 {
				r.Correction = nil
				return nil
			}
			unshareCorrection(r)
			r.Correction.Number, err = whole(f.Number)
			return err
		},
	}
	return append([]column{head}, details...)
}

func unshareCorrection(r *sim.Row) {
	var own sim.Correction
	if r.Correction != nil {
		own = *r.Correction
	}
	r.Correction = &own
}

// viaColumn is written "x,y,z;x,y,z".
func viaColumn() column {
	return column{
		name: "via", text: true,
		get: func(r *sim.Row) (sim.Field, bool) {
			points := make([]string, len(r.Via))
			for i, p := range r.Via {
				points[i] = sim.Number("", p.X).Value() + "," + sim.Number("", p.Y).Value() + "," + sim.Number("", p.Z).Value()
			}
			return sim.Text("via", strings.Join(points, ";")), true
		},
		set: func(r *sim.Row, f sim.Field) error {
			r.Via = nil
			for item := range strings.FieldsFuncSeq(f.Text, func(c rune) bool { return c == ';' }) {
				point, err := parsePoint(item)
				if err != nil {
					return err
				}
				r.Via = append(r.Via, point)
			}
			return nil
		},
	}
}

func parsePoint(s string) (geom.Vec3, error) {
	var xyz [3]float64
	parts := strings.Split(s, ",")
	if len(parts) != len(xyz) {
		return geom.Vec3{}, fmt.Errorf("%q is not a point x,y,z", s)
	}
	for i, part := range parts {
		var err error
		if xyz[i], err = strconv.ParseFloat(strings.TrimSpace(part), 64); err != nil {
			return geom.Vec3{}, fmt.Errorf("%q is not a point x,y,z", s)
		}
	}
	return geom.V(xyz[0], xyz[1], xyz[2]), nil
}

var (
	escaper   = strings.NewReplacer("%", "%25", ";", "%3B", ":", "%3A", "*", "%2A")
	unescaper = strings.NewReplacer("%25", "%", "%3B", ";", "%3A", ":", "%2A", "*")
)

// eventsColumn is written "kind:other;kind", with a star after a repeat.
func eventsColumn() column {
	return column{
		name: "events", text: true,
		get: func(r *sim.Row) (sim.Field, bool) {
			items := make([]string, len(r.Events))
			for i, n := range r.Events {
				items[i] = escaper.Replace(string(n.Kind))
				if n.Other != "" || n.Kind == "" {
					items[i] += ":" + escaper.Replace(n.Other)
				}
				if n.Repeat {
					items[i] += "*"
				}
			}
			return sim.Text("events", strings.Join(items, ";")), true
		},
		set: func(r *sim.Row, f sim.Field) error {
			r.Events = nil
			for item := range strings.FieldsFuncSeq(f.Text, func(c rune) bool { return c == ';' }) {
				item, repeat := strings.CutSuffix(item, "*")
				kind, other, _ := strings.Cut(item, ":")
				r.Events = append(r.Events,
					sim.Notice{Kind: sim.EventKind(unescaper.Replace(kind)), Other: unescaper.Replace(other), Repeat: repeat})
			}
			return nil
		},
	}
}
