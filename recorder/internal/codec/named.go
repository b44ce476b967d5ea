package codec

import (
	"encoding"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// This file codes plain data by field name: a struct is a run of names, each followed by its value's length and the
// value. A reader skips the names that it doesn't know and leaves zero those that are missing, so fields can be added.
// Nesting is bounded by the Go type, never by the data.

var errHeavy = errors.New("it would take too much memory for its size")

// namedWriter adds up, as weight, the memory that a reader will allocate.
type namedWriter struct {
	buf    []byte
	weight int64
	err    error
}

func (w *namedWriter) uvarint(x uint64) { w.buf = binary.AppendUvarint(w.buf, x) }

func (w *namedWriter) text(s string) {
	w.uvarint(uint64(len(s)))
	w.buf = append(w.buf, s...)
	w.weight += int64(len(s))
}

func (w *namedWriter) count(n int, size uintptr) {
	w.uvarint(uint64(n))
	w.weight += int64(n) * int64(size)
}

func (w *namedWriter) value(v reflect.Value) {
	switch {
	case w.compact(v):
	case v.Kind() == reflect.Bool && v.Bool():
		w.uvarint(1)
	case v.Kind() == reflect.Bool:
		w.uvarint(0)
	case v.CanInt():
		w.uvarint(zigzag(v.Int()))
	case v.CanUint():
		w.uvarint(v.Uint())
	case v.CanFloat():
		w.buf = le.AppendUint64(w.buf, math.Float64bits(v.Float()))
	case v.Kind() == reflect.String:
		w.text(v.String())
	default:
		w.composite(v)
	}
}

func (w *namedWriter) composite(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			w.uvarint(0)
			return
		}
		w.count(1, v.Type().Elem().Size())
		w.value(v.Elem())
	case reflect.Slice:
		w.count(v.Len(), v.Type().Elem().Size())
		for i := range v.Len() {
			w.value(v.Index(i))
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		w.count(len(keys), entrySize(v.Type()))
		for _, key := range keys {
			w.text(key.String())
			w.value(v.MapIndex(key))
		}
	case reflect.Struct:
		w.fields(v)
	default:
		w.err = fmt.Errorf("a %v cannot be recorded", v.Type())
	}
}

func entrySize(mapType reflect.Type) uintptr {
	return 2 * (mapType.Key().Size() + mapType.Elem().Size())
}

func (w *namedWriter) fields(v reflect.Value) {
	if m, ok := v.Interface().(encoding.BinaryMarshaler); ok {
		data, err := m.MarshalBinary()
		w.err = errors.Join(w.err, err)
		w.text(string(data))
		return
	}
	for field, value := range v.Fields() {
		if !field.IsExported() || blank(value) {
			continue
		}
		w.buf = append(append(w.buf, byte(len(field.Name))), field.Name...)
		start := len(w.buf)
		w.value(value)
		w.buf = slices.Insert(w.buf, start, binary.AppendUvarint(nil, uint64(len(w.buf)-start))...)
	}
	w.uvarint(0)
}

// blank is IsZero, but for taking −0 as a value.
func blank(v reflect.Value) bool {
	switch {
	case v.CanFloat():
		return math.Float64bits(v.Float()) == 0
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			if !blank(field) {
				return false
			}
		}
		return true
	}
	return v.IsZero()
}

// namedReader allocates no more than its allowance.
type namedReader struct {
	data      []byte
	allowance int64
	err       error
}

func (r *namedReader) fail(err error) {
	if r.data = nil; r.err == nil {
		r.err = err
	}
}

func (r *namedReader) uvarint() uint64 {
	x, n := binary.Uvarint(r.data)
	if n <= 0 {
		r.fail(errShort)
		return 0
	}
	r.data = r.data[n:]
	return x
}

func (r *namedReader) take(n uint64) []byte {
	if n > uint64(len(r.data)) {
		r.fail(errShort)
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *namedReader) float() float64 {
	if data := r.take(8); data != nil {
		return math.Float64frombits(le.Uint64(data))
	}
	return 0
}

// count reads the length of a list whose elements take at least a byte here, and size bytes in memory.
func (r *namedReader) count(size uintptr) int {
	n := r.uvarint()
	if n > uint64(len(r.data)) {
		r.fail(errShort)
		return 0
	}
	if r.allowance -= int64(n) * int64(size); r.allowance < 0 {
		r.fail(errHeavy)
		return 0
	}
	return int(n)
}

func (r *namedReader) text() string { return string(r.take(uint64(r.count(1)))) }

func (r *namedReader) value(v reflect.Value) {
	switch {
	case r.compact(v):
	case v.Kind() == reflect.Bool:
		v.SetBool(r.uvarint() != 0)
	case v.CanInt():
		v.SetInt(unzigzag(r.uvarint()))
	case v.CanUint():
		v.SetUint(r.uvarint())
	case v.CanFloat():
		v.SetFloat(r.float())
	case v.Kind() == reflect.String:
		v.SetString(r.text())
	default:
		r.composite(v)
	}
}

func (r *namedReader) composite(v reflect.Value) {
	t := v.Type()
	switch v.Kind() {
	case reflect.Pointer:
		if r.count(t.Elem().Size()) > 0 {
			v.Set(reflect.New(t.Elem()))
			r.value(v.Elem())
		}
	case reflect.Slice:
		n := r.count(t.Elem().Size())
		v.Set(reflect.MakeSlice(t, n, n))
		for i := 0; i < n && r.err == nil; i++ {
			r.value(v.Index(i))
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		for n := r.count(entrySize(t)); n > 0 && r.err == nil; n-- {
			key, value := reflect.ValueOf(r.text()).Convert(t.Key()), reflect.New(t.Elem()).Elem()
			r.value(value)
			v.SetMapIndex(key, value)
		}
	case reflect.Struct:
		r.fields(v)
	default:
		r.fail(fmt.Errorf("a %v cannot be read", t))
	}
}

func (r *namedReader) fields(v reflect.Value) {
	if u, ok := v.Addr().Interface().(encoding.BinaryUnmarshaler); ok {
		if err := u.UnmarshalBinary([]byte(r.text())); err != nil {
			r.fail(err)
		}
		return
	}
	for r.err == nil {
		name := r.take(r.uvarint())
		if len(name) == 0 {
			return
		}
		value := r.take(r.uvarint())
		if field, ok := v.Type().FieldByName(string(name)); ok && field.IsExported() && r.err == nil {
			rest := r.data
			r.data = value
			r.value(v.FieldByIndex(field.Index))
			r.data = rest
		}
	}
}
