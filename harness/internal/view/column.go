package view

import (
	"encoding/binary"
	"math"
)

// column is one field of a track, a value for each row. Each value starts with a varint, which is one of the codes
// below. Rows past the last value are absent.
type column struct {
	Name string `json:"name"`
	// Scale is the number of steps in one unit.
	Scale float64 `json:"scale"`
	// Text says that the values are places in the manifest's strings.
	Text bool `json:"text,omitempty"`
	// Offset and Size say where its bytes are.
	Offset int `json:"offset"`
	Size   int `json:"size"`

	data    []byte
	rows    int
	present bool
	last    float64
	steps   int64
}

const (
	codeSame   = iota // as in the row before, present or not
	codeAbsent        // the row lacks the field
	codeFloat         // the eight bytes of a float64 follow
	codeSteps         // and above: a change in the whole number of steps, zigzagged
)

// set gives a row its value, rounded to a step unless it must be exact, and returns the bytes that this took. Rows come
// in ascending order, and those passed over are absent.
func (c *column) set(row int, value float64, exact bool) int {
	before := len(c.data)
	for ; c.rows < row; c.rows++ {
		if c.present {
			c.data, c.present = append(c.data, codeAbsent), false
		} else {
			c.data = append(c.data, codeSame)
		}
	}
	steps, rounded, fits := c.round(value)
	if fits && !exact {
		value = rounded
	}
	switch bits := math.Float64bits(value); {
	case c.present && bits == math.Float64bits(c.last):
		c.data = append(c.data, codeSame)
	case fits && bits == math.Float64bits(rounded):
		change := steps - c.steps
		c.data, c.steps = binary.AppendUvarint(c.data, codeSteps+uint64(change<<1^change>>63)), steps
	default:
		c.data = binary.LittleEndian.AppendUint64(append(c.data, codeFloat), bits)
	}
	c.rows, c.present, c.last = row+1, true, value
	return len(c.data) - before
}

// round fails for what JavaScript's numbers could not count exactly.
func (c *column) round(value float64) (steps int64, rounded float64, fits bool) {
	if scaled := math.Round(value * c.Scale); math.Abs(scaled) < 1<<50 {
		return int64(scaled), float64(int64(scaled)) / c.Scale, true
	}
	return 0, 0, false
}

// moveTo appends the column's bytes to a part of the page, and notes where they went.
func (c *column) moveTo(part []byte) []byte {
	c.Offset, c.Size = len(part), len(c.data)
	part, c.data = append(part, c.data...), nil
	return part
}
