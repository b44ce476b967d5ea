package sim

import (
	"math"
	"slices"
	"strconv"
)

// Field is a named number or piece of text. True and false are the numbers 1 and 0.
type Field struct {
	Name   string
	Number float64
	// Text is the value when IsText is set.
	Text   string
	IsText bool
}

// Number returns a field that holds a number.
func Number(name string, value float64) Field { return Field{Name: name, Number: value} }

// Text returns a field that holds text.
func Text(name, value string) Field { return Field{Name: name, Text: value, IsText: true} }

// Flag returns a field that holds 1 for true and 0 for false.
func Flag(name string, value bool) Field {
	if value {
		return Number(name, 1)
	}
	return Number(name, 0)
}

// Value returns the text, or the number in its shortest exact form.
func (f Field) Value() string {
	if f.IsText {
		return f.Text
	}
	if size := math.Abs(f.Number); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(f.Number, 'e', -1, 64)
	}
	return strconv.FormatFloat(f.Number, 'f', -1, 64)
}

// Equal reports whether the fields have the same name and bits.
func (f Field) Equal(g Field) bool {
	return same(f.Number, g.Number) && f.Name == g.Name && f.IsText == g.IsText && f.Text == g.Text
}

// Fields is a short list of fields with distinct names.
type Fields []Field

// Get returns the field of that name.
func (fs Fields) Get(name string) (Field, bool) {
	for _, f := range fs {
		if f.Name == name {
			return f, true
		}
	}
	return Field{}, false
}

// Number returns the number of that name, or zero.
func (fs Fields) Number(name string) float64 {
	f, _ := fs.Get(name)
	return f.Number
}

// On reports whether the switch of that name is on.
func (fs Fields) On(name string) bool { return fs.Number(name) != 0 }

// Equal reports whether the lists have equal fields in the same order.
func (fs Fields) Equal(other Fields) bool { return slices.EqualFunc(fs, other, Field.Equal) }

// same tells −0 from 0, and takes every NaN as equal, because CPUs disagree on a NaN's sign and payload.
func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}
