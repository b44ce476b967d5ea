package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// MissingError says that the saved state has no value for some fields. All the others were restored.
type MissingError struct {
	// Fields are paths such as "Buff.Left".
	Fields []string
}

func (e *MissingError) Error() string {
	return "the saved state has no field " + strings.Join(e.Fields, ", ") +
		"; if it was renamed, keep its old name with the tag `retick:\"name\"`"
}

// Unmarshal overwrites *v with what [Marshal] saved, without writing to memory that *v shares with a copy. Saved fields
// that T no longer has are ignored. Fields that were not saved keep their values, and are named in a [*MissingError].
func Unmarshal[T any](data []byte, v *T) error {
	p, err := planFor[T]()
	if err != nil {
		return err
	}
	return p.unmarshal(data, reflect.ValueOf(v).Elem())
}

func (p *plan) unmarshal(data []byte, v reflect.Value) error {
	if !json.Valid(data) {
		return errors.New("the saved state is not JSON")
	}
	d := decoder{rest: bytes.TrimSpace(data)}
	if err := d.value(p, v); err != nil {
		return fmt.Errorf("saved field %s: %w", cmp.Or(strings.Join(d.path, "."), "at the top"), err)
	}
	if d.missing != nil {
		return &MissingError{d.missing}
	}
	return nil
}

// decoder reads JSON that is known to be valid, in one pass.
type decoder struct {
	// rest starts at the next value.
	rest []byte
	// path is left pointing at the field that failed.
	path    []string
	missing []string
	depth   int
}

func (d *decoder) value(p *plan, v reflect.Value) error {
	if d.depth++; d.depth > maxDepth+1 {
		return errCycle
	}
	defer func() { d.depth-- }()
	switch kind := p.kind; {
	case kind == reflect.Struct:
		return d.fields(p, v)
	case p.elem == nil:
		return setScalar(d.take(), v)
	case kind != reflect.Array && d.rest[0] == 'n':
		d.take()
		v.SetZero()
		return nil
	case p.typ == rawMessage:
		v.SetBytes(slices.Clone(d.take()))
		return nil
	case p.isBytes():
		var decoded []byte
		err := json.Unmarshal(d.take(), &decoded)
		v.SetBytes(decoded)
		return err
	case kind == reflect.Pointer:
		fresh := reflect.New(p.elem.typ)
		if !v.IsNil() {
			fresh.Elem().Set(v.Elem())
		}
		v.Set(fresh)
		return d.value(p.elem, fresh.Elem())
	case d.rest[0] != '[':
		return mismatch(d.take(), v)
	case kind == reflect.Map:
		return d.pairs(p, v)
	}
	return d.elements(p, v)
}

func (d *decoder) fields(p *plan, v reflect.Value) error {
	if d.rest[0] != '{' {
		return mismatch(d.take(), v)
	}
	found := make([]string, 0, 32)
	for d.next() {
		f, known := p.fieldNamed(unquote(d.take()), len(found))
		if d.next(); !known {
			d.take()
			continue
		}
		found, d.path = append(found, f.name), append(d.path, f.name)
		if err := d.value(f.plan, f.of(v)); err != nil {
			return err
		}
		d.path = d.path[:len(d.path)-1]
	}
	if slices.EqualFunc(found, p.sorted, func(name string, f field) bool { return name == f.name }) {
		return nil
	}
	for _, f := range p.fields {
		if name := strings.Join(append(d.path, f.name), "."); !slices.Contains(found, f.name) && !slices.Contains(d.missing, name) {
			d.missing = append(d.missing, name)
		}
	}
	return nil
}

// fieldNamed finds a struct's field. Fields are saved in order of name, so the hint is nearly always its place.
func (p *plan) fieldNamed(name []byte, hint int) (field, bool) {
	if hint < len(p.sorted) && p.sorted[hint].name == string(name) {
		return p.sorted[hint], true
	}
	if i := slices.IndexFunc(p.sorted, func(f field) bool { return f.name == string(name) }); i >= 0 {
		return p.sorted[i], true
	}
	return field{}, false
}

func (d *decoder) elements(p *plan, v reflect.Value) error {
	if p.kind == reflect.Slice {
		v.Set(reflect.MakeSlice(p.typ, 0, 0))
	}
	n := 0
	for ; d.next(); n++ {
		if p.kind == reflect.Slice {
			v.Grow(1)
			v.SetLen(n + 1)
		}
		if n >= v.Len() {
			d.take()
		} else if err := d.value(p.elem, v.Index(n)); err != nil {
			return err
		}
	}
	if n != v.Len() {
		return fmt.Errorf("%d elements don't fit %s", n, p.typ)
	}
	if p.kind == reflect.Slice {
		v.SetCap(n)
	}
	return nil
}

func (d *decoder) pairs(p *plan, v reflect.Value) error {
	v.Set(reflect.MakeMap(p.typ))
	for d.next() {
		pair := d.rest[:lengthOf(d.rest)]
		key, value := reflect.New(p.key.typ).Elem(), reflect.New(p.elem.typ).Elem()
		if pair[0] != '[' || !d.next() {
			return mismatch(pair, v)
		}
		if err := d.value(p.key, key); err != nil {
			return err
		}
		if !d.next() {
			return mismatch(pair, v)
		}
		if err := d.value(p.elem, value); err != nil {
			return err
		}
		if d.next() {
			return mismatch(pair, v)
		}
		v.SetMapIndex(key, value)
	}
	return nil
}

// next steps over an opening bracket, a comma, a colon or a closing bracket, and reports whether a value follows.
func (d *decoder) next() bool {
	d.skipSpace()
	mark := d.rest[0]
	if d.rest = d.rest[1:]; isCloser(mark) {
		return false
	}
	if d.skipSpace(); isCloser(d.rest[0]) {
		d.rest = d.rest[1:]
		return false
	}
	return true
}

func isCloser(c byte) bool { return c == ']' || c == '}' }

func (d *decoder) skipSpace() {
	for d.rest[0] <= ' ' {
		d.rest = d.rest[1:]
	}
}

// take steps over the next value, and returns its text.
func (d *decoder) take() (value []byte) {
	n := lengthOf(d.rest)
	value, d.rest = d.rest[:n], d.rest[n:]
	return value
}

// lengthOf returns the length of the value that valid JSON starts with.
func lengthOf(data []byte) int {
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			depth++
		case depth == 0 && (c == ',' || c == ':' || c <= ' ' || isCloser(c)):
			return i
		case isCloser(c):
			depth--
		}
	}
	return len(data)
}

func setScalar(data []byte, v reflect.Value) error {
	if v.Kind() != reflect.String {
		return setNumber(string(bytes.Trim(data, `"`)), v)
	}
	var raw [1][]byte
	switch {
	case data[0] == '"':
		v.SetString(string(unquote(data)))
	case data[0] == '[' && json.Unmarshal(data, &raw) == nil:
		v.SetString(string(raw[0]))
	default:
		return mismatch(data, v)
	}
	return nil
}

func setNumber(s string, v reflect.Value) error {
	switch {
	case v.CanInt():
		return setParsed(v, s, v.SetInt)(strconv.ParseInt(s, 10, v.Type().Bits()))
	case v.CanUint():
		return setParsed(v, s, v.SetUint)(strconv.ParseUint(s, 10, v.Type().Bits()))
	case v.CanFloat():
		return setParsed(v, s, v.SetFloat)(strconv.ParseFloat(s, v.Type().Bits()))
	}
	return setParsed(v, s, v.SetBool)(strconv.ParseBool(s))
}

func setParsed[T any](v reflect.Value, s string, set func(T)) func(T, error) error {
	return func(value T, err error) error {
		if err != nil {
			return mismatch([]byte(s), v)
		}
		set(value)
		return nil
	}
}

func mismatch(data []byte, v reflect.Value) error {
	return fmt.Errorf("%.40s doesn't fit %s", data, v.Type())
}

func unquote(data []byte) []byte {
	if bytes.IndexByte(data, '\\') < 0 {
		return data[1 : len(data)-1]
	}
	var s string
	_ = json.Unmarshal(data, &s) // it is a valid JSON string
	return []byte(s)
}
