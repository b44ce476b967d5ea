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
	var d decoder
	if err := d.value(p, bytes.TrimSpace(data), v); err != nil {
		return fmt.Errorf("saved field %s: %w", cmp.Or(strings.Join(d.path, "."), "at the top"), err)
	}
	if d.missing != nil {
		return &MissingError{d.missing}
	}
	return nil
}

// decoder walks JSON that is known to be valid.
type decoder struct {
	// path is left pointing at the field that failed.
	path    []string
	missing []string
	depth   int
}

func (d *decoder) value(p *plan, data []byte, v reflect.Value) error {
	if d.depth++; d.depth > maxDepth+1 {
		return errCycle
	}
	defer func() { d.depth-- }()
	switch kind := p.typ.Kind(); {
	case kind == reflect.Struct:
		return d.fields(p, data, v)
	case p.elem == nil:
		return setScalar(data, v)
	case kind != reflect.Array && string(data) == "null":
		v.SetZero()
		return nil
	case p.typ == rawMessage:
		v.SetBytes(slices.Clone(data))
		return nil
	case p.isBytes():
		var decoded []byte
		err := json.Unmarshal(data, &decoded)
		v.SetBytes(decoded)
		return err
	case kind == reflect.Pointer:
		fresh := reflect.New(p.elem.typ)
		if !v.IsNil() {
			fresh.Elem().Set(v.Elem())
		}
		v.Set(fresh)
		return d.value(p.elem, data, fresh.Elem())
	case data[0] != '[':
		return mismatch(data, v)
	case kind == reflect.Map:
		return d.pairs(p, split(data), v)
	}
	return d.elements(p, split(data), v)
}

func (d *decoder) fields(p *plan, data []byte, v reflect.Value) error {
	if data[0] != '{' {
		return mismatch(data, v)
	}
	saved := make(map[string][]byte, len(p.fields))
	for pair := range slices.Chunk(split(data), 2) {
		saved[unquote(pair[0])] = pair[1]
	}
	for _, f := range p.fields {
		d.path = append(d.path, f.name)
		if value, ok := saved[f.name]; ok {
			if err := d.value(f.plan, value, f.of(v)); err != nil {
				return err
			}
		} else if name := strings.Join(d.path, "."); !slices.Contains(d.missing, name) {
			d.missing = append(d.missing, name)
		}
		d.path = d.path[:len(d.path)-1]
	}
	return nil
}

func (d *decoder) elements(p *plan, items [][]byte, v reflect.Value) error {
	if p.typ.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(p.typ, len(items), len(items)))
	}
	if len(items) != v.Len() {
		return fmt.Errorf("%d elements don't fit %s", len(items), p.typ)
	}
	for i, item := range items {
		if err := d.value(p.elem, item, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) pairs(p *plan, items [][]byte, v reflect.Value) error {
	v.Set(reflect.MakeMapWithSize(p.typ, len(items)))
	for _, item := range items {
		if item[0] != '[' {
			return mismatch(item, v)
		}
		pair := split(item)
		if len(pair) != 2 {
			return mismatch(item, v)
		}
		key, value := reflect.New(p.key.typ).Elem(), reflect.New(p.elem.typ).Elem()
		if err := cmp.Or(d.value(p.key, pair[0], key), d.value(p.elem, pair[1], value)); err != nil {
			return err
		}
		v.SetMapIndex(key, value)
	}
	return nil
}

func setScalar(data []byte, v reflect.Value) error {
	if v.Kind() != reflect.String {
		return setNumber(string(bytes.Trim(data, `"`)), v)
	}
	var raw [1][]byte
	switch {
	case data[0] == '"':
		v.SetString(unquote(data))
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

func unquote(data []byte) string {
	if !bytes.ContainsRune(data, '\\') {
		return string(data[1 : len(data)-1])
	}
	var s string
	_ = json.Unmarshal(data, &s) // it is a valid JSON string
	return s
}

// split returns the items of a valid JSON array, or the keys and values of an object in turn.
func split(data []byte) [][]byte {
	var items [][]byte
	data = data[1 : len(data)-1]
	depth, start, quoted := 0, 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case depth == 0 && (c == ',' || c == ':'):
			items = append(items, bytes.TrimSpace(data[start:i]))
			start = i + 1
		}
	}
	if last := bytes.TrimSpace(data[start:]); len(last) > 0 {
		items = append(items, last)
	}
	return items
}
