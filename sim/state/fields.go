package state

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"
	"unsafe"

	"github.com/retick/retick/sim"
)

const (
	// maxSpread is the longest array that gets a field for each element.
	maxSpread = 16
	// maxExact is where a float64 stops holding every whole number.
	maxExact = 1 << 53
)

// leaf is a part of a value, at a fixed offset, that becomes one field.
type leaf struct {
	name   string
	offset uintptr
	plan   *plan
	kind   reflect.Kind
}

func (p *plan) appendLeaves(leaves []leaf, name string, offset uintptr) []leaf {
	prefix := name
	if name != "" {
		prefix += "."
	}
	switch kind := p.typ.Kind(); {
	case kind == reflect.Struct:
		for _, f := range p.fields {
			leaves = f.plan.appendLeaves(leaves, prefix+f.name, offset+f.offset)
		}
	case kind == reflect.Array && p.typ.Len() <= maxSpread:
		for i := range p.typ.Len() {
			leaves = p.elem.appendLeaves(leaves, prefix+strconv.Itoa(i), offset+uintptr(i)*p.elem.typ.Size())
		}
	default:
		leaves = append(leaves, leaf{cmp.Or(name, "state"), offset, p, kind})
	}
	return leaves
}

// AppendFields appends a field for each part of *v, with names such as "Vel.X" and "Keys.0". A slice, map, pointer or
// long array is one field of JSON text.
func AppendFields[T any](dst sim.Fields, v *T) (sim.Fields, error) {
	p, err := planFor[T]()
	if err != nil {
		return dst, err
	}
	for i := range p.leaves {
		l := &p.leaves[i]
		switch at := unsafe.Add(unsafe.Pointer(v), l.offset); l.kind {
		// The commonest kinds skip reflection, as this runs for every row.
		case reflect.Float64:
			dst = append(dst, sim.Number(l.name, *(*float64)(at)))
		case reflect.Float32:
			dst = append(dst, sim.Number(l.name, float64(*(*float32)(at))))
		case reflect.Bool:
			dst = append(dst, sim.Flag(l.name, *(*bool)(at)))
		default:
			f, err := l.field(reflect.NewAt(l.plan.typ, at).Elem())
			if err != nil {
				return dst, fmt.Errorf("field %s: %w", l.name, err)
			}
			dst = append(dst, f)
		}
	}
	return dst, nil
}

func (l *leaf) field(v reflect.Value) (sim.Field, error) {
	switch {
	case v.CanInt() && -maxExact < v.Int() && v.Int() < maxExact:
		return sim.Number(l.name, float64(v.Int())), nil
	case v.CanUint() && v.Uint() < maxExact:
		return sim.Number(l.name, float64(v.Uint())), nil
	case l.kind == reflect.String:
		return sim.Text(l.name, v.String()), nil
	}
	data, err := l.plan.marshal(v)
	return sim.Text(l.name, string(data)), err
}

// SetFields undoes [AppendFields]. Parts that have no field keep their values, and are named in a [*MissingError].
func SetFields[T any](v *T, fields sim.Fields) error {
	p, err := planFor[T]()
	if err != nil {
		return err
	}
	var missing []string
	for _, l := range p.leaves {
		f, ok := fields.Get(l.name)
		if !ok {
			missing = append(missing, l.name)
		} else if err := l.set(reflect.NewAt(l.plan.typ, unsafe.Add(unsafe.Pointer(v), l.offset)).Elem(), f); err != nil {
			return fmt.Errorf("field %s: %w", l.name, err)
		}
	}
	if missing != nil {
		return &MissingError{missing}
	}
	return nil
}

func (l *leaf) set(v reflect.Value, f sim.Field) error {
	switch {
	case l.kind == reflect.String:
		v.SetString(f.Value())
		return nil
	case l.plan.elem != nil:
		return l.plan.unmarshal([]byte(f.Text), v)
	}
	return setNumber(f.Value(), v)
}
