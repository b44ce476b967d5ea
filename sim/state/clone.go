package state

import "reflect"

// Clone returns a copy that shares no memory with *v, but for the fields left out.
func Clone[T any](v *T) (T, error) {
	clone := *v
	p, err := planFor[T]()
	if err == nil {
		err = p.unshare(reflect.ValueOf(&clone).Elem(), 0)
	}
	return clone, err
}

// unshare turns a shallow copy into a deep one.
func (p *plan) unshare(v reflect.Value, depth int) error {
	switch kind := p.typ.Kind(); {
	case !p.deep:
		return nil
	case depth > maxDepth:
		return errCycle
	case kind == reflect.Struct:
		for _, f := range p.fields {
			if err := f.plan.unshare(f.of(v), depth+1); err != nil {
				return err
			}
		}
		return nil
	case kind == reflect.Array:
		return p.unshareElements(v, depth)
	case v.IsNil():
		return nil
	case kind == reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(p.typ, 0, v.Len()), v))
		return p.unshareElements(v, depth)
	case kind == reflect.Pointer:
		v.Set(addressable(v.Elem()).Addr())
		return p.elem.unshare(v.Elem(), depth+1)
	}
	return p.unshareMap(v, depth)
}

func (p *plan) unshareElements(v reflect.Value, depth int) error {
	for i := 0; p.elem.deep && i < v.Len(); i++ {
		if err := p.elem.unshare(v.Index(i), depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) unshareMap(v reflect.Value, depth int) error {
	fresh := reflect.MakeMapWithSize(p.typ, v.Len())
	for key, value := range v.Seq2() {
		value = addressable(value)
		if err := p.elem.unshare(value, depth+1); err != nil {
			return err
		}
		fresh.SetMapIndex(key, value)
	}
	v.Set(fresh)
	return nil
}
