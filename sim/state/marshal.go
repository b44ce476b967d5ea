package state

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Marshal returns *v as JSON. Equal values give equal bytes. A map is a list of [key, value] pairs, a float that isn't
// finite is a string, and a [json.RawMessage] stands as it is.
func Marshal[T any](v *T) ([]byte, error) {
	p, err := planFor[T]()
	if err != nil {
		return nil, err
	}
	return p.marshal(reflect.ValueOf(v).Elem())
}

func (p *plan) marshal(v reflect.Value) ([]byte, error) {
	e := encoder{out: make([]byte, 0, 1024)}
	e.value(p, v, 0)
	return e.out, e.err
}

type encoder struct {
	out []byte
	err error
}

func (e *encoder) value(p *plan, v reflect.Value, depth int) {
	if depth > maxDepth {
		e.err = errCycle
	}
	switch kind := p.kind; {
	case e.err != nil:
	case kind == reflect.Struct:
		e.list('{', '}', len(p.sorted), func(i int) {
			f := &p.sorted[i]
			e.out = append(e.out, f.label...)
			e.value(f.plan, f.of(v), depth+1)
		})
	case p.elem == nil:
		e.scalar(v)
	case kind != reflect.Array && v.IsNil():
		e.out = append(e.out, "null"...)
	case p.typ == rawMessage:
		e.out = append(e.out, v.Bytes()...)
	case p.isBytes():
		e.base64(v.Bytes())
	case kind == reflect.Pointer:
		e.value(p.elem, v.Elem(), depth+1)
	case kind == reflect.Map:
		e.pairs(p, v, depth)
	default:
		e.list('[', ']', v.Len(), func(i int) { e.value(p.elem, v.Index(i), depth+1) })
	}
}

func (e *encoder) list(open, end byte, n int, item func(int)) {
	e.out = append(e.out, open)
	for i := range n {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		item(i)
	}
	e.out = append(e.out, end)
}

func (e *encoder) pairs(p *plan, v reflect.Value, depth int) {
	pairs := make([][]byte, 0, v.Len())
	for key, value := range v.Seq2() {
		pair := encoder{out: []byte{'['}}
		pair.value(p.key, addressable(key), depth+1)
		pair.out = append(pair.out, ',')
		pair.value(p.elem, addressable(value), depth+1)
		if e.err = pair.err; e.err != nil {
			return
		}
		pairs = append(pairs, append(pair.out, ']'))
	}
	slices.SortFunc(pairs, bytes.Compare)
	e.list('[', ']', len(pairs), func(i int) { e.out = append(e.out, pairs[i]...) })
}

func (e *encoder) scalar(v reflect.Value) {
	switch {
	case v.CanInt():
		e.out = strconv.AppendInt(e.out, v.Int(), 10)
	case v.CanUint():
		e.out = strconv.AppendUint(e.out, v.Uint(), 10)
	case v.CanFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
		e.out = appendText(e.out, strconv.FormatFloat(v.Float(), 'g', -1, 64))
	case v.CanFloat():
		e.out = strconv.AppendFloat(e.out, v.Float(), 'g', -1, v.Type().Bits())
	case v.Kind() == reflect.Bool:
		e.out = strconv.AppendBool(e.out, v.Bool())
	case utf8.ValidString(v.String()):
		e.out = appendText(e.out, v.String())
	default:
		// JSON strings can't hold other bytes, so these go in a list of one, as base64.
		e.list('[', ']', 1, func(int) { e.base64([]byte(v.String())) })
	}
}

func appendText(out []byte, s string) []byte {
	if strings.ContainsFunc(s, func(c rune) bool { return c < ' ' || c == '"' || c == '\\' }) {
		quoted, _ := json.Marshal(s) // a string always encodes
		return append(out, quoted...)
	}
	return append(append(append(out, '"'), s...), '"')
}

func (e *encoder) base64(data []byte) {
	e.out = append(base64.StdEncoding.AppendEncode(append(e.out, '"'), data), '"')
}
