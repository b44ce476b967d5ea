// Package rowfield holds the one table of a row's fields, in table.go. From it come a row's flat form, for goldens, CSV,
// comparison and the viewer; its JSON; its conversion from another engine's space; and the way that recordings keep the
// fields that were added after their format was fixed.
//
// What identifies a row (node, tick, time, entity and role) is not among the fields. Times are in seconds.
package rowfield

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Prefixes of the fields that a game names itself.
const (
	InputPrefix = "input.extra."
	ExtraPrefix = "extra."
)

// Column is one number or text of a row's flat form, such as "pos.x".
type Column struct {
	Name           string
	IsText, IsTime bool

	needs sim.RowFields
	// get returns the value, unnamed, and reports false if this row lacks it.
	get func(*sim.Row) (sim.Field, bool)
	set func(*sim.Row, sim.Field) error
	// integer is set for counts and times, which a float64 may not hold exactly.
	integer func(*sim.Row) *int64
	packed  string
}

// Columns are those of all fields but a game's own, in order.
var Columns = columnsOf(table)

func columnsOf(fields []field) (columns []Column) {
	for _, f := range fields {
		for _, c := range f.columns {
			c.needs, c.packed = f.needs, packedPrefix+c.Name
			columns = append(columns, c)
		}
	}
	return columns
}

var byName = func() map[string]*Column {
	index := map[string]*Column{}
	for i := range Columns {
		index[Columns[i].Name] = &Columns[i]
	}
	return index
}()

// Names returns the names of all fields but a game's own, in order.
func Names() []string {
	names := make([]string, len(Columns))
	for i, c := range Columns {
		names[i] = c.Name
	}
	return names
}

// IsText reports whether the standard field of that name holds text.
func IsText(name string) bool {
	c := byName[name]
	return c != nil && c.IsText
}

// Append appends the fields that the row has. Base, cut, events and via are always there, if only empty.
func Append(dst sim.Fields, r *sim.Row) sim.Fields {
	for i := range Columns {
		if c := &Columns[i]; r.Has.All(c.needs) {
			if f, ok := c.get(r); ok {
				f.Name = c.Name
				dst = append(dst, f)
			}
		}
	}
	return appendPrefixed(appendPrefixed(dst, InputPrefix, r.Input.Extra), ExtraPrefix, r.Extra)
}

func appendPrefixed(dst sim.Fields, prefix string, own sim.Fields) sim.Fields {
	for _, f := range own {
		f.Name = prefix + f.Name
		dst = append(dst, f)
	}
	return dst
}

// Set gives the row one field, and marks it in Has. It never writes to memory that the row shares with a copy.
func Set(r *sim.Row, f sim.Field) error {
	if c := byName[f.Name]; c != nil {
		return c.Set(r, f)
	}
	if name, ok := strings.CutPrefix(f.Name, InputPrefix); ok {
		r.Has |= sim.HasInput
		r.Input.Extra = with(r.Input.Extra, name, f)
		return nil
	}
	if name, ok := strings.CutPrefix(f.Name, ExtraPrefix); ok {
		r.Extra = with(r.Extra, name, f)
		return nil
	}
	return fmt.Errorf("a row has no field %q", f.Name)
}

func with(own sim.Fields, name string, f sim.Field) sim.Fields {
	f.Name = name
	i := slices.IndexFunc(own, func(g sim.Field) bool { return g.Name == name })
	if i < 0 {
		return append(slices.Clip(own), f)
	}
	own = slices.Clone(own)
	own[i] = f
	return own
}

// Set gives the row this column's value, and marks it in Has.
func (c *Column) Set(r *sim.Row, f sim.Field) error {
	if f.IsText != c.IsText {
		return fmt.Errorf("%s must be %s, not %q", c.Name, map[bool]string{true: "text", false: "a number"}[c.IsText], f.Value())
	}
	r.Has |= c.needs
	if err := c.set(r, f); err != nil {
		return fmt.Errorf("%s: %w", c.Name, err)
	}
	return nil
}

// SetTime is Set, to the nanosecond, for a column that IsTime.
func (c *Column) SetTime(r *sim.Row, t time.Duration) { r.Has, *c.integer(r) = r.Has|c.needs, int64(t) }

// Describe names a set of optional fields, as in "vel, mode".
func Describe(set sim.RowFields) string {
	var names []string
	for _, f := range table {
		if set&f.needs != 0 {
			names, set = append(names, f.name), set&^f.needs
		}
	}
	return strings.Join(names, ", ")
}

// Conversion takes the lengths of a row from a log's space to retick's.
type Conversion struct {
	Space geom.Space
	// Drop is how many centimetres the feet are below the place that the log gives.
	Drop float64
}

// Apply converts the row. Rotations and angles are the caller's to convert.
func (c Conversion) Apply(r *sim.Row) { convert(table, r, c) }

func convert(fields []field, r *sim.Row, c Conversion) {
	for i := range fields {
		if f := &fields[i]; f.convert != nil && r.Has.All(f.needs) {
			f.convert(r, c)
		}
	}
}

func (c Conversion) direction(v *geom.Vec3) { *v = c.Space.From(v.X, v.Y, v.Z) }

func (c Conversion) place(p *geom.Vec3) {
	c.direction(p)
	p.Z -= c.Drop
}
