package replay

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/sim"
)

// Comparer compares two runs row by row, in constant memory. The zero value wants every bit equal.
type Comparer struct {
	// Tolerances lets numbers differ, by the name of a field ("pos.z") or of its group ("pos"); the longer name wins.
	// With one for "pos", via is not compared, since a path that is a little off may have other corners.
	Tolerances map[string]float64

	difference Difference
	tracks     map[trackKey]*Track
	want, got  sim.Fields
}

type trackKey struct{ node, entity string }

// FieldDifference is one field of two rows that don't agree.
type FieldDifference struct {
	Field, Want, Got string
}

// absent stands for a value that one side lacks.
const absent = "(none)"

// Add compares two rows of one entity and tick. Nil stands for a row that one side lacks.
func (c *Comparer) Add(want, got *sim.Row) { c.add(want, got, false) }

func (c *Comparer) add(want, got *sim.Row, newFieldsPass bool) {
	row := cmp.Or(want, got)
	track := c.track(row)
	track.Rows++
	c.difference.Rows++
	fields := c.differences(want, got, newFieldsPass)
	if track.Healed = len(fields) == 0 && track.Differing > 0; len(fields) == 0 {
		return
	}
	c.difference.Differing++
	track.differs(row.Time)
	if want != nil && got != nil {
		if d := want.Pos.Dist(got.Pos); d > track.Distance {
			track.Distance, track.DistanceAt = d, row.Time
		}
	}
	c.keepIfFirst(row, fields)
}

func (c *Comparer) track(row *sim.Row) *Track {
	key := trackKey{row.Node, row.Entity}
	track := c.tracks[key]
	if track == nil {
		if c.tracks == nil {
			c.tracks = map[trackKey]*Track{}
		}
		track = &Track{Node: row.Node, Entity: row.Entity, Role: row.Role}
		c.tracks[key] = track
	}
	return track
}

func (c *Comparer) keepIfFirst(row *sim.Row, fields []FieldDifference) {
	if d := &c.difference; d.First == nil || row.Time < d.First.Time {
		kept := *row
		d.First, d.Fields = &kept, fields
	}
}

// Differences returns the fields in which two rows differ beyond the tolerances, the most telling first.
func (c *Comparer) Differences(want, got *sim.Row) []FieldDifference {
	return c.differences(want, got, false)
}

func (c *Comparer) differences(want, got *sim.Row, newFieldsPass bool) []FieldDifference {
	switch {
	case want == nil:
		return []FieldDifference{{"row", absent, "a row"}}
	case got == nil:
		return []FieldDifference{{"row", "a row", absent}}
	case want.Equal(got):
		return nil
	}
	c.want, c.got = c.flatten(c.want[:0], want), c.flatten(c.got[:0], got)
	var fields []FieldDifference
	for i, w := range c.want {
		if g, ok := fieldOf(c.got, w.Name, i); !ok {
			fields = append(fields, FieldDifference{w.Name, describe(w), absent})
		} else if !c.agree(w, g) {
			fields = append(fields, FieldDifference{w.Name, describe(w), describe(g)})
		}
	}
	for i, g := range c.got {
		if _, ok := fieldOf(c.want, g.Name, i); !ok && (!newFieldsPass || !isGamesOwn(g.Name)) {
			fields = append(fields, FieldDifference{g.Name, absent, describe(g)})
		}
	}
	return fields
}

func isGamesOwn(name string) bool {
	return strings.HasPrefix(name, rowfield.ExtraPrefix) || strings.HasPrefix(name, rowfield.InputPrefix)
}

func (c *Comparer) flatten(dst sim.Fields, row *sim.Row) sim.Fields {
	r := *row
	if c.tolerance("pos.x") > 0 || c.tolerance("pos.y") > 0 || c.tolerance("pos.z") > 0 {
		r.Via = nil
	}
	if c.tolerance("shown.x") > 0 {
		r.Shown, r.Has = r.Seen(), r.Has|sim.HasShown
	}
	return append(rowfield.Append(dst, &r), sim.Text("role", string(r.Role)),
		sim.Number("tick", float64(r.Tick)), sim.Number("time", float64(r.Time)/1e9))
}

func fieldOf(fields sim.Fields, name string, hint int) (sim.Field, bool) {
	if hint < len(fields) && fields[hint].Name == name {
		return fields[hint], true
	}
	return fields.Get(name)
}

func describe(f sim.Field) string {
	if f.IsText && f.Text == "" {
		return `""`
	}
	return f.Value()
}

func (c *Comparer) agree(want, got sim.Field) bool {
	if want.Equal(got) {
		return true
	}
	tolerance := c.tolerance(want.Name)
	return tolerance > 0 && !want.IsText && !got.IsText && math.Abs(want.Number-got.Number) <= tolerance
}

func (c *Comparer) tolerance(name string) float64 {
	for len(c.Tolerances) > 0 {
		if tolerance, ok := c.Tolerances[name]; ok {
			return tolerance
		}
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 {
			break
		}
		name = name[:dot]
	}
	return 0
}

// Result returns what has been found so far.
func (c *Comparer) Result() Difference {
	d := c.difference
	for _, track := range c.tracks {
		d.Tracks = append(d.Tracks, *track)
	}
	slices.SortFunc(d.Tracks, func(a, b Track) int {
		return cmp.Or(compareNodes(a.Node, b.Node), strings.Compare(a.Entity, b.Entity))
	})
	return d
}

func compareNodes(a, b string) int {
	rank := func(node string) string {
		if node == sim.ServerName {
			return ""
		}
		return node
	}
	return strings.Compare(rank(a), rank(b))
}
