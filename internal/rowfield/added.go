package rowfield

import (
	"slices"
	"strconv"

	"github.com/retick/retick/sim"
)

// packedPrefix marks an added field among a game's own. No name that a person writes starts with it.
const packedPrefix = "\x00"

var addedColumns = columnsOf(added)

// AppendAdded appends, exactly, those columns of the added fields that are not zero. Most rows have none.
func AppendAdded(dst sim.Fields, r *sim.Row) sim.Fields {
	for i := range addedColumns {
		c := &addedColumns[i]
		f, ok := c.get(r)
		if c.integer != nil {
			if n := *c.integer(r); -1<<53 < n && n < 1<<53 {
				f = sim.Number("", float64(n))
			} else {
				f = sim.Text("", strconv.FormatInt(n, 10))
			}
		}
		if ok && !f.Equal(sim.Field{IsText: f.IsText}) {
			f.Name = c.packed
			dst = append(dst, f)
		}
	}
	return dst
}

// Pack returns a row's extra fields, followed by its added ones. A recording stores that list, so a field can be added
// with no change to the format, and earlier releases still open the file.
func Pack(r *sim.Row) sim.Fields {
	if added := AppendAdded(nil, r); added != nil {
		return slices.Concat(r.Extra, added)
	}
	return r.Extra
}

// Unpack undoes [Pack] on a row whose Extra is the packed list. What a later release added stays in Extra.
func Unpack(r *sim.Row) (err error) {
	for i := len(addedColumns) - 1; i >= 0 && err == nil; i-- {
		c := &addedColumns[i]
		f := sim.Field{IsText: c.IsText}
		if last := len(r.Extra) - 1; last >= 0 && r.Extra[last].Name == c.packed {
			if f, r.Extra = r.Extra[last], r.Extra[:last]; last == 0 {
				r.Extra = nil
			}
		}
		switch {
		case c.integer == nil:
			err = c.set(r, f)
		case f.IsText:
			*c.integer(r), err = strconv.ParseInt(f.Text, 10, 64)
		default:
			*c.integer(r), err = whole(f.Number)
		}
	}
	return err
}
