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
	r.extras, r.inputs, r.size = nil, nil, 0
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

// putVector takes [1,2,3], (1, 2, 3), Vector3(1, 2, 3), X=1 Y=2 Z=3, and for a rotation P=0 Y=90 R=0.
func (r *record) putVector(to target, text string) error {
	var room [4]string
	numbers := appendNumerals(room[:0], text)
	if len(numbers) != 3 && (len(numbers) != 4 || to.slot != rotSlot) {
		return fmt.Errorf("%s needs x, y and z, and %.60q has %d numbers", vectorName(to.slot), text, len(numbers))
	}
	if to.slot == rotSlot && len(numbers) == 3 && strings.Contains(text, "P") {
		to.slot, numbers[0], numbers[1], numbers[2] = rollSlot, numbers[2], numbers[0], numbers[1]
	}
	for i, number := range numbers {
		if err := r.put(target{slot: to.slot + slot(i), rank: to.rank, use: to.use}, number); err != nil {
			return err
		}
	}
	return nil
}

func vectorName(first slot) string { return strings.TrimSuffix(slotNames[first], ".x") }

// appendNumerals appends the words of a list, without brackets and labels.
func appendNumerals(list []string, text string) []string {
	start := 0
	for i := 0; i <= len(text); i++ {
		c := byte(' ')
		if i < len(text) {
			c = text[i]
		}
		switch c {
		case '=', ':', '(':
			start = i + 1
		case ' ', ',', ';', '\t', '"', '[', ']', ')', '<', '>', '{', '}':
			if i > start {
				list = append(list, text[start:i])
			}
			start = i + 1
		}
	}
	return list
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

// parseNumber also knows switches, and how C and JavaScript print what isn't finite.
func parseNumber(text string) (float64, bool) {
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		return x, true
	}
	switch strings.ToLower(strings.TrimPrefix(text, "-")) {
	case "nan", "nan(ind)", "null":
		return math.NaN(), true
	}
	return table.SwitchWord(text)
}
