package rows

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/internal/table"
	"github.com/retick/retick/sim"
)

// maxOwnFields is the most fields of the game's own that a row may have.
const maxOwnFields = 1 << 14

// record is what one line says, in either format, before it is understood.
type record struct {
	cells          []cell // by slot
	extras, inputs sim.Fields
	size           int
	// bareAngles says that a rotation was three numbers without labels.
	bareAngles bool
}

// cell is a slot's value. Its rank is zero if the line gave none.
type cell struct {
	text string
	rank int
	use  *usage
}

func (r *record) reset() {
	if r.cells == nil {
		r.cells = make([]cell, len(slotNames))
	}
	clear(r.cells)
	r.extras, r.inputs, r.size, r.bareAngles = nil, nil, 0, false
}

func (r *record) has(s slot) bool { return r.cells[s].rank > 0 }

// text returns a slot's value, and marks its column as used.
func (r *record) text(s slot) string {
	c := &r.cells[s]
	if c.rank > 0 {
		c.use.used = true
	}
	return c.text
}

// count returns how many of n slots, from first on, have a value.
func (r *record) count(first slot, n int) (given int) {
	for s := range slot(n) {
		if r.has(first + s) {
			given++
		}
	}
	return given
}

func (r *record) put(to target, text string) error {
	r.size += len(text)
	if to.kind == vectorKind {
		return r.putVector(to, text)
	}
	switch old := &r.cells[to.slot]; {
	case old.rank < to.rank:
		*old = cell{text, to.rank, to.use}
	case old.rank == to.rank && old.text != text:
		return fmt.Errorf("%s is given twice, as %.40q and %.40q", slotNames[to.slot], old.text, text)
	case old.rank == to.rank:
		to.use.used = true
	}
	return nil
}

func (r *record) putOwn(to target, f sim.Field) error {
	fullName := to.own
	to.use.used = true
	if len(r.extras)+len(r.inputs) == maxOwnFields {
		return fmt.Errorf("the row has more than the limit of %d extra fields", maxOwnFields)
	}
	r.size += 64 + len(fullName) + len(f.Text)
	var isInput bool
	if f.Name, isInput = strings.CutPrefix(fullName, rowfield.InputPrefix); isInput {
		r.inputs = append(r.inputs, f)
	} else {
		f.Name = strings.TrimPrefix(fullName, rowfield.ExtraPrefix)
		r.extras = append(r.extras, f)
	}
	return nil
}

func (r *record) number(s slot) (float64, error) {
	x, ok := parseNumber(cmp.Or(r.text(s), "0"))
	if !ok {
		return 0, fmt.Errorf("%s: %.40q is not a number", slotNames[s], r.cells[s].text)
	}
	return x, nil
}

// parseNumber also knows switches, and the f after a float, and how C, C# and JavaScript print what isn't finite.
func parseNumber(text string) (float64, bool) {
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		return x, true
	}
	if x, err := strconv.ParseFloat(strings.TrimSuffix(text, "f"), 64); err == nil {
		return x, true
	}
	word, negative := strings.CutPrefix(strings.TrimRight(strings.ToLower(text), "0"), "-")
	switch word {
	case "nan", "nan(ind)", "nan(snan)", "1.#qnan", "1.#ind", "null":
		return math.NaN(), true
	case "1.#inf", "∞":
		return math.Inf(map[bool]int{true: -1, false: 1}[negative]), true
	}
	return table.SwitchWord(text)
}
