// Package rowfield flattens a row into named values and back, for goldens, CSV and comparison.
//
// What identifies a row (node, tick, time, entity and role) is not among the fields. Times are in seconds.
package rowfield

import (
	"fmt"
	"math"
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

type column struct {
	name string
	// needs is the flag of an optional field.
	needs sim.RowFields
	text  bool
	// get reports false for a field that this row lacks.
	get func(*sim.Row) (sim.Field, bool)
	set func(*sim.Row, sim.Field) error
}

// columns are in order of importance: the first that differs is the one reported.
var columns = slices.Concat(
	vector("pos", 0, func(r *sim.Row) *geom.Vec3 { return &r.Pos }),
	vector("vel", sim.HasVel, func(r *sim.Row) *geom.Vec3 { return &r.Vel }),
	[]column{
		number("rot.x", sim.HasRot, func(r *sim.Row) *float64 { return &r.Rot.X }),
		number("rot.y", sim.HasRot, func(r *sim.Row) *float64 { return &r.Rot.Y }),
		number("rot.z", sim.HasRot, func(r *sim.Row) *float64 { return &r.Rot.Z }),
		number("rot.w", sim.HasRot, func(r *sim.Row) *float64 { return &r.Rot.W }),
		text("mode", sim.HasMode, func(r *sim.Row) *sim.Mode { return &r.Mode }),
		text("base", 0, func(r *sim.Row) *string { return &r.Base }),
	},
	vector("shown", sim.HasShown, func(r *sim.Row) *geom.Vec3 { return &r.Shown }),
	vector("spin", sim.HasSpin, func(r *sim.Row) *geom.Vec3 { return &r.Spin }),
	[]column{
		number("height", sim.HasHeight, func(r *sim.Row) *float64 { return &r.Height }),
		number("cap", sim.HasCap, func(r *sim.Row) *float64 { return &r.Cap }),
		seconds("base_time", sim.HasBaseTime, func(r *sim.Row) *time.Duration { return &r.BaseTime }),
		text("sync", sim.HasSync, func(r *sim.Row) *string { return &r.Sync }),
		number("error_time", sim.HasSync, func(r *sim.Row) *float64 { return &r.ErrorTime }),
		number("input.forward", sim.HasInput, func(r *sim.Row) *float64 { return &r.Input.Forward }),
		number("input.right", sim.HasInput, func(r *sim.Row) *float64 { return &r.Input.Right }),
		number("input.yaw", sim.HasInput, func(r *sim.Row) *float64 { return &r.Input.Yaw }),
		number("input.pitch", sim.HasInput, func(r *sim.Row) *float64 { return &r.Input.Pitch }),
		flag("input.jump", sim.HasInput, func(r *sim.Row) *bool { return &r.Input.Jump }),
		flag("input.crouch", sim.HasInput, func(r *sim.Row) *bool { return &r.Input.Crouch }),
		flag("input.walk", sim.HasInput, func(r *sim.Row) *bool { return &r.Input.Walk }),
		count("move", sim.HasMove, func(r *sim.Row) *int64 { return &r.Move }),
		count("ran", sim.HasRan, func(r *sim.Row) *int64 { return &r.Ran }),
		count("dropped", sim.HasDropped, func(r *sim.Row) *int64 { return &r.Dropped }),
		seconds("dt", sim.HasDt, func(r *sim.Row) *time.Duration { return &r.Dt }),
	},
	correctionColumns(),
	[]column{flag("cut", 0, func(r *sim.Row) *bool { return &r.Cut }), eventsColumn(), viaColumn()},
)

var byName = func() map[string]*column {
	index := map[string]*column{}
	for i := range columns {
		index[columns[i].name] = &columns[i]
	}
	return index
}()

// Names returns the names of all fields but a game's own, in order.
func Names() []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}

// IsText reports whether the standard field of that name holds text.
func IsText(name string) bool {
	c := byName[name]
	return c != nil && c.text
}

// Append appends the fields that the row has. Base, cut, events and via are always there, if only empty.
func Append(dst sim.Fields, r *sim.Row) sim.Fields {
	for i := range columns {
		if c := &columns[i]; r.Has.All(c.needs) {
			if f, ok := c.get(r); ok {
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
		if f.IsText != c.text {
			return fmt.Errorf("%s must be %s, not %q", f.Name, map[bool]string{true: "text", false: "a number"}[c.text], f.Value())
		}
		r.Has |= c.needs
		if err := c.set(r, f); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		return nil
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

func plain[T any](name string, needs sim.RowFields, at func(*sim.Row) *T, to func(T) float64, from func(float64) (T, error)) column {
	return column{
		name: name, needs: needs,
		get: func(r *sim.Row) (sim.Field, bool) { return sim.Number(name, to(*at(r))), true },
		set: func(r *sim.Row, f sim.Field) (err error) {
			*at(r), err = from(f.Number)
			return err
		},
	}
}

func number(name string, needs sim.RowFields, at func(*sim.Row) *float64) column {
	return plain(name, needs, at, func(x float64) float64 { return x }, func(x float64) (float64, error) { return x, nil })
}

func vector(name string, needs sim.RowFields, at func(*sim.Row) *geom.Vec3) []column {
	return []column{
		number(name+".x", needs, func(r *sim.Row) *float64 { return &at(r).X }),
		number(name+".y", needs, func(r *sim.Row) *float64 { return &at(r).Y }),
		number(name+".z", needs, func(r *sim.Row) *float64 { return &at(r).Z }),
	}
}

func count(name string, needs sim.RowFields, at func(*sim.Row) *int64) column {
	return plain(name, needs, at, func(n int64) float64 { return float64(n) }, whole)
}

func whole(x float64) (int64, error) {
	if x != math.Trunc(x) || math.Abs(x) >= 1<<63 {
		return 0, fmt.Errorf("%v is not a whole number in range", x)
	}
	return int64(x), nil
}

func seconds(name string, needs sim.RowFields, at func(*sim.Row) *time.Duration) column {
	return plain(name, needs, at, func(d time.Duration) float64 { return float64(d) / 1e9 },
		func(x float64) (time.Duration, error) {
			n, err := whole(math.Round(x * 1e9))
			if err != nil {
				return 0, fmt.Errorf("%v is not a time in seconds", x)
			}
			return time.Duration(n), nil
		})
}

func flag(name string, needs sim.RowFields, at func(*sim.Row) *bool) column {
	return plain(name, needs, at, func(on bool) float64 { return sim.Flag("", on).Number },
		func(x float64) (bool, error) {
			if x != 0 && x != 1 {
				return false, fmt.Errorf("%v is neither 0 nor 1", x)
			}
			return x == 1, nil
		})
}

func text[T ~string](name string, needs sim.RowFields, at func(*sim.Row) *T) column {
	return column{
		name: name, needs: needs, text: true,
		get: func(r *sim.Row) (sim.Field, bool) { return sim.Text(name, string(*at(r))), true },
		set: func(r *sim.Row, f sim.Field) error {
			*at(r) = T(f.Text)
			return nil
		},
	}
}
