// Package tomltree reads and writes TOML as a tree whose values know their lines, so that a fault found long after
// parsing can still be placed.
package tomltree

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a value.
type Kind uint8

// The kinds. Integers and floats are both numbers.
const (
	Table Kind = iota
	List
	String
	Number
	Bool
	Date
)

// Value is a node of a document.
type Value struct {
	Kind Kind
	// Inline marks a table or list that is written in brackets after its key, and not under headers.
	Inline bool
	origin origin
	Line   int
	// Key is its name in the table that holds it.
	Key string
	// Text is the content of a string, or another scalar as it is written.
	Text string
	// Items are a table's members or a list's elements, in order. A long list has none: see [Value.Elements].
	Items    []*Value
	unparsed *unparsed
}

// NewString returns a string.
func NewString(s string) *Value { return &Value{Kind: String, Text: s} }

// NewBool returns true or false.
func NewBool(b bool) *Value { return &Value{Kind: Bool, Text: strconv.FormatBool(b)} }

// NewList returns an inline list.
func NewList(items ...*Value) *Value { return &Value{Kind: List, Inline: true, Items: items} }

// NewTable returns an empty inline table.
func NewTable() *Value { return &Value{Kind: Table, Inline: true} }

// NewNumber returns a number in the shortest form that reads back to the same bits.
func NewNumber(x float64) *Value {
	v := &Value{Kind: Number}
	switch size := math.Abs(x); {
	case x == 0 && math.Signbit(x):
		v.Text = "-0.0" // the integer -0 has no sign
	case size != 0 && size < 1e-6 || size >= 1e15 || math.IsNaN(x):
		v.Text = strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(x, 'e', -1, 64)), "+")
	default:
		v.Text = strconv.FormatFloat(x, 'f', -1, 64)
	}
	return v
}

// Float returns the value of a number. One that is too large is infinite.
func (v *Value) Float() float64 {
	if n, err := strconv.ParseInt(v.Text, 0, 64); err == nil {
		return float64(n)
	}
	x, err := strconv.ParseFloat(strings.ReplaceAll(v.Text, "_", ""), 64)
	if err != nil && x == 0 {
		return math.NaN() // a signed nan, or a hexadecimal integer past 64 bits
	}
	return x
}

// Get returns a table's member, or nil.
func (v *Value) Get(key string) *Value {
	for _, member := range v.Items {
		if member.Key == key {
			return member
		}
	}
	return nil
}

// Add appends a member to a table, and returns the member.
func (v *Value) Add(key string, member *Value) *Value {
	member.Key = key
	v.Items = append(v.Items, member)
	return member
}

// Equal reports whether two values, either of which may be nil, have the same content.
func Equal(a, b *Value) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Text == b.Text &&
		slices.EqualFunc(a.Items, b.Items, func(a, b *Value) bool { return a.Key == b.Key && Equal(a, b) })
}

// String describes the value in a few words, for messages.
func (v *Value) String() string {
	switch v.Kind {
	case Table:
		return "a table"
	case List:
		return "a list of " + strconv.Itoa(v.Len())
	case String:
		return strconv.Quote(Shorten(v.Text))
	default:
		return Shorten(v.Text)
	}
}

// Shorten cuts text that is too long for a message.
func Shorten(text string) string {
	const most = 80
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
