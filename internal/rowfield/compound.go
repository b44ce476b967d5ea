package rowfield

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// correction has a column for its number, or 0 for none, and others that only a row with a correction has.
func correction() field {
	number := count("number", 0, func(r *sim.Row) *int64 { return &r.Correction.Number })
	present := group("correction", sim.HasCorrection, number,
		count("move", 0, func(r *sim.Row) *int64 { return &r.Correction.Move }),
		direction("error", 0, func(r *sim.Row) *geom.Vec3 { return &r.Correction.Error }))
	f := field{name: present.name, needs: present.needs}
	for i, c := range present.columns {
		f.columns = append(f.columns, Column{
			Name: strings.TrimSuffix(c.Name, ".number"),
			get: func(r *sim.Row) (sim.Field, bool) {
				if r.Correction == nil {
					return sim.Field{}, i == 0
				}
				return c.get(r)
			},
			set: func(r *sim.Row, f sim.Field) error {
				if i == 0 && f.Number == 0 {
					r.Correction = nil
					return nil
				}
				unshareCorrection(r)
				return c.set(r, f)
			},
		})
	}
	f.json = func(j jsonText, r *sim.Row) jsonText {
		if r.Correction == nil {
			return j.raw("null")
		}
		return present.json(j, r)
	}
	f.convert = func(r *sim.Row, c Conversion) {
		if r.Correction != nil {
			present.convert(r, c)
		}
	}
	return f
}

func unshareCorrection(r *sim.Row) {
	var own sim.Correction
	if r.Correction != nil {
		own = *r.Correction
	}
	r.Correction = &own
}

// list is one column of text, with semicolons between its items, and a list in JSON.
func list[T any](name string, at func(*sim.Row) *[]T, format func(T) string, parse func(string) (T, error), json func(jsonText, T) jsonText) field {
	return field{
		name: name,
		columns: []Column{{
			Name: name, IsText: true,
			get: func(r *sim.Row) (sim.Field, bool) {
				var items []string
				for _, item := range *at(r) {
					items = append(items, format(item))
				}
				return sim.Text("", strings.Join(items, ";")), true
			},
			set: func(r *sim.Row, f sim.Field) error {
				if *at(r) = nil; f.Text == "" {
					return nil // nearly every row of a recording comes this way
				}
				for _, text := range strings.FieldsFunc(f.Text, func(c rune) bool { return c == ';' }) {
					item, err := parse(text)
					if err != nil {
						return err
					}
					*at(r) = append(*at(r), item)
				}
				return nil
			},
		}},
		json: func(j jsonText, r *sim.Row) jsonText {
			j = j.raw("[")
			for _, item := range *at(r) {
				j = json(j.comma(), item)
			}
			return j.raw("]")
		},
		empty: func(r *sim.Row) bool { return len(*at(r)) == 0 },
	}
}

func via() field {
	f := list("via", func(r *sim.Row) *[]geom.Vec3 { return &r.Via }, formatPoint, parsePoint, jsonText.vec)
	f.convert = func(r *sim.Row, c Conversion) {
		for i := range r.Via {
			c.place(&r.Via[i])
		}
	}
	return f
}

func formatPoint(p geom.Vec3) string {
	return sim.Number("", p.X).Value() + "," + sim.Number("", p.Y).Value() + "," + sim.Number("", p.Z).Value()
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

func events() field {
	return list("events", func(r *sim.Row) *[]sim.Notice { return &r.Events }, formatNotice, parseNotice, jsonText.notice)
}

// formatNotice writes "kind:other" or "kind", with a star after a repeat.
func formatNotice(n sim.Notice) string {
	text := escaper.Replace(string(n.Kind))
	if n.Other != "" || n.Kind == "" {
		text += ":" + escaper.Replace(n.Other)
	}
	if n.Repeat {
		text += "*"
	}
	return text
}

func parseNotice(text string) (sim.Notice, error) {
	text, repeat := strings.CutSuffix(text, "*")
	kind, other, _ := strings.Cut(text, ":")
	return sim.Notice{Kind: sim.EventKind(unescaper.Replace(kind)), Other: unescaper.Replace(other), Repeat: repeat}, nil
}

// rewinds is text in JSON too, which is as easy for an engine to print.
func rewinds() field {
	f := list("rewinds", func(r *sim.Row) *[]sim.Rewind { return &r.Rewinds }, formatRewind, parseRewind, nil)
	column := &f.columns[0]
	f.needs, f.empty = sim.HasRewinds, nil
	f.json = func(j jsonText, r *sim.Row) jsonText {
		value, _ := column.get(r)
		return j.text(value.Text)
	}
	f.convert = func(r *sim.Row, c Conversion) {
		for i := range r.Rewinds {
			c.place(&r.Rewinds[i].Pos)
		}
	}
	return f
}

// formatRewind writes "move:target:x,y,z".
func formatRewind(r sim.Rewind) string {
	return strconv.FormatInt(r.Move, 10) + ":" + escaper.Replace(r.Target) + ":" + formatPoint(r.Pos)
}

func parseRewind(text string) (sim.Rewind, error) {
	parts := strings.Split(text, ":")
	move, err := strconv.ParseInt(strings.TrimSpace(parts[0]), 10, 64)
	if err != nil || len(parts) != 3 {
		return sim.Rewind{}, fmt.Errorf("%q is not a rewind move:target:x,y,z", text)
	}
	pos, err := parsePoint(parts[2])
	return sim.Rewind{Move: move, Target: unescaper.Replace(parts[1]), Pos: pos}, err
}
