package rowfield

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/retick/retick/internal/seconds"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// field is one entry of the table: all that any format needs to know about a field of [sim.Row].
type field struct {
	name string
	// needs is the flag of an optional field.
	needs sim.RowFields
	// columns are its flat form, and json appends its value.
	columns []Column
	json    func(jsonText, *sim.Row) jsonText
	// empty, if set, reports that JSON can leave the field out of a row.
	empty func(*sim.Row) bool
	// convert, if set, takes the field from a log's space to retick's.
	convert func(*sim.Row, Conversion)
}

func scalar[T any](name string, needs sim.RowFields, at func(*sim.Row) *T, to func(T) float64, from func(float64) (T, error)) field {
	return field{name: name, needs: needs, columns: []Column{{
		Name: name,
		get:  func(r *sim.Row) (sim.Field, bool) { return sim.Field{Number: to(*at(r))}, true },
		set: func(r *sim.Row, f sim.Field) (err error) {
			*at(r), err = from(f.Number)
			return err
		},
	}}}
}

// number has no unit of length.
func number(name string, needs sim.RowFields, at func(*sim.Row) *float64) field {
	f := scalar(name, needs, at, func(x float64) float64 { return x }, func(x float64) (float64, error) { return x, nil })
	f.json = func(j jsonText, r *sim.Row) jsonText { return j.number(*at(r)) }
	return f
}

// length is in centimetres, or centimetres a second.
func length(name string, needs sim.RowFields, at func(*sim.Row) *float64) field {
	f := number(name, needs, at)
	f.convert = func(r *sim.Row, c Conversion) { *at(r) = c.Space.From(*at(r), 0, 0).X }
	return f
}

func count(name string, needs sim.RowFields, at func(*sim.Row) *int64) field {
	f := scalar(name, needs, at, func(n int64) float64 { return float64(n) }, whole)
	f.json = func(j jsonText, r *sim.Row) jsonText { return strconv.AppendInt(j, *at(r), 10) }
	f.columns[0].integer = at
	return f
}

func whole(x float64) (int64, error) {
	if x != math.Trunc(x) || math.Abs(x) >= 1<<63 {
		return 0, fmt.Errorf("%v is not a whole number in range", x)
	}
	return int64(x), nil
}

func duration(name string, needs sim.RowFields, at func(*sim.Row) *time.Duration) field {
	f := scalar(name, needs, at, func(d time.Duration) float64 { return float64(d) / 1e9 },
		func(x float64) (time.Duration, error) {
			n, err := whole(math.Round(x * 1e9))
			if err != nil {
				return 0, fmt.Errorf("%v is not a time in seconds", x)
			}
			return time.Duration(n), nil
		})
	f.json = func(j jsonText, r *sim.Row) jsonText { return seconds.Append(j, *at(r)) }
	f.columns[0].IsTime, f.columns[0].integer = true, func(r *sim.Row) *int64 { return (*int64)(at(r)) }
	return f
}

func flag(name string, at func(*sim.Row) *bool) field {
	f := scalar(name, 0, at, func(on bool) float64 { return sim.Flag("", on).Number },
		func(x float64) (bool, error) {
			if x != 0 && x != 1 {
				return false, fmt.Errorf("%v is neither 0 nor 1", x)
			}
			return x == 1, nil
		})
	f.json = func(j jsonText, r *sim.Row) jsonText { return strconv.AppendBool(j, *at(r)) }
	f.empty = func(r *sim.Row) bool { return !*at(r) }
	return f
}

func text[T ~string](name string, needs sim.RowFields, at func(*sim.Row) *T) field {
	return field{
		name: name, needs: needs,
		columns: []Column{{
			Name: name, IsText: true,
			get: func(r *sim.Row) (sim.Field, bool) { return sim.Text("", string(*at(r))), true },
			set: func(r *sim.Row, f sim.Field) error {
				*at(r) = T(f.Text)
				return nil
			},
		}},
		json:  func(j jsonText, r *sim.Row) jsonText { return j.text(string(*at(r))) },
		empty: func(r *sim.Row) bool { return needs == 0 && *at(r) == "" },
	}
}

// group is an object in JSON, and its parts' columns under its own name elsewhere.
func group(name string, needs sim.RowFields, parts ...field) field {
	f := field{name: name, needs: needs}
	for _, part := range parts {
		for _, c := range part.columns {
			c.Name = name + "." + c.Name
			f.columns = append(f.columns, c)
		}
	}
	f.json = func(j jsonText, r *sim.Row) jsonText {
		j = j.raw("{")
		for i := range parts {
			if part := &parts[i]; part.columns != nil || !part.empty(r) {
				j = part.json(j.key(part.name), r)
			}
		}
		return j.raw("}")
	}
	f.convert = func(r *sim.Row, c Conversion) { convert(parts, r, c) }
	return f
}

// vector has no unit of length.
func vector(name string, needs sim.RowFields, at func(*sim.Row) *geom.Vec3) field {
	f := group(name, needs,
		number("x", 0, func(r *sim.Row) *float64 { return &at(r).X }),
		number("y", 0, func(r *sim.Row) *float64 { return &at(r).Y }),
		number("z", 0, func(r *sim.Row) *float64 { return &at(r).Z }))
	f.json, f.convert = func(j jsonText, r *sim.Row) jsonText { return j.vec(*at(r)) }, nil
	return f
}

// direction is an offset or a velocity.
func direction(name string, needs sim.RowFields, at func(*sim.Row) *geom.Vec3) field {
	f := vector(name, needs, at)
	f.convert = func(r *sim.Row, c Conversion) { c.direction(at(r)) }
	return f
}

// place is where a pawn's feet are, or a body's centre.
func place(name string, needs sim.RowFields, at func(*sim.Row) *geom.Vec3) field {
	f := vector(name, needs, at)
	f.convert = func(r *sim.Row, c Conversion) { c.place(at(r)) }
	return f
}

func rotation(name string, needs sim.RowFields, at func(*sim.Row) *geom.Quat) field {
	f := group(name, needs,
		number("x", 0, func(r *sim.Row) *float64 { return &at(r).X }),
		number("y", 0, func(r *sim.Row) *float64 { return &at(r).Y }),
		number("z", 0, func(r *sim.Row) *float64 { return &at(r).Z }),
		number("w", 0, func(r *sim.Row) *float64 { return &at(r).W }))
	f.json, f.convert = func(j jsonText, r *sim.Row) jsonText { return j.numbers(at(r).X, at(r).Y, at(r).Z, at(r).W) }, nil
	return f
}

// own are the fields that a game names itself, which have no fixed columns.
func own(at func(*sim.Row) sim.Fields) field {
	return field{
		name:  "extra",
		json:  func(j jsonText, r *sim.Row) jsonText { return j.fields(at(r)) },
		empty: func(r *sim.Row) bool { return len(at(r)) == 0 },
	}
}
