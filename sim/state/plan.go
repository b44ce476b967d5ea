// Package state copies, saves and names the fields of plain Go data, by reflection.
//
// Plain data is numbers, booleans and strings, and structs, arrays, slices, maps and pointers of those, without cycles.
// Unexported fields are included. The tag `retick:"-"` leaves a field out: it is not saved, restoring leaves it alone,
// and a clone shares it. The tag `retick:"name"` fixes a field's name, so that renaming it in Go voids no recording.
//
// The saved form is JSON with fields in order of name, and with every bit of every finite float. Two pointers to one
// value come back as two values.
package state

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
)

// maxDepth is far beyond real state, and is how a cycle is noticed.
const maxDepth = 200

var errCycle = errors.New("the state is cyclic, or nested over 200 deep; leave out the field that points back with the tag `retick:\"-\"`")

// plan is what is known of a type ahead of any value.
type plan struct {
	typ       reflect.Type
	kind      reflect.Kind
	key, elem *plan
	// fields are in the order of the source, and sorted in order of name.
	fields, sorted []field
	// deep says that assigning a value would share memory with it.
	deep bool
	// leaves is set on the root.
	leaves []leaf
}

type field struct {
	name   string
	index  int
	offset uintptr
	plan   *plan
	// label is the name as it is saved, with its colon.
	label []byte
}

type planned struct {
	plan *plan
	err  error
}

var (
	plans      sync.Map // reflect.Type to planned
	rawMessage = reflect.TypeFor[json.RawMessage]()
)

// Check returns an error that names the field, if T holds anything but plain data.
func Check[T any]() error {
	_, err := planFor[T]()
	return err
}

func planFor[T any]() (*plan, error) {
	typ := reflect.TypeFor[T]()
	known, ok := plans.Load(typ)
	if !ok {
		p, err := planner{}.plan(typ, cmp.Or(typ.Name(), "the state"))
		if err == nil {
			p.leaves = p.appendLeaves(nil, "", 0)
		}
		known, _ = plans.LoadOrStore(typ, planned{p, err})
	}
	result := known.(planned)
	return result.plan, result.err
}

// planner holds the types met so far, as a type may refer to itself.
type planner map[reflect.Type]*plan

func (seen planner) plan(typ reflect.Type, path string) (p *plan, err error) {
	if p := seen[typ]; p != nil {
		return p, nil
	}
	p = &plan{typ: typ, kind: typ.Kind(), deep: isDeep(typ)}
	seen[typ] = p
	switch typ.Kind() {
	case reflect.Struct:
		err = seen.planFields(p, path)
	case reflect.Array, reflect.Slice, reflect.Pointer:
		p.elem, err = seen.plan(typ.Elem(), path)
	case reflect.Map:
		if p.key, err = seen.plan(typ.Key(), path); err == nil {
			p.elem, err = seen.plan(typ.Elem(), path)
		}
	case reflect.Func, reflect.Chan, reflect.Interface, reflect.UnsafePointer, reflect.Uintptr,
		reflect.Complex64, reflect.Complex128:
		err = fmt.Errorf("%s is of type %s, which is not plain data: leave it out with the tag `retick:\"-\"`, "+
			"or give the mover its own Encode and Decode", path, typ)
	}
	return p, err
}

func isDeep(typ reflect.Type) bool {
	switch typ.Kind() {
	case reflect.Array:
		return isDeep(typ.Elem())
	case reflect.Struct:
		for f := range typ.Fields() {
			if isDeep(f.Type) {
				return true
			}
		}
	case reflect.Slice, reflect.Map, reflect.Pointer:
		return true
	}
	return false
}

func (seen planner) planFields(p *plan, path string) error {
	for i := range p.typ.NumField() {
		f := p.typ.Field(i)
		name := cmp.Or(f.Tag.Get("retick"), f.Name)
		if name == "-" || name == "_" {
			continue
		}
		if slices.ContainsFunc(p.fields, func(other field) bool { return other.name == name }) {
			return fmt.Errorf("%s has two fields named %q", path, name)
		}
		sub, err := seen.plan(f.Type, path+"."+f.Name)
		if err != nil {
			return err
		}
		p.fields = append(p.fields, field{name, i, f.Offset, sub, append(appendText(nil, name), ':')})
	}
	p.sorted = slices.SortedFunc(slices.Values(p.fields), func(a, b field) int { return cmp.Compare(a.name, b.name) })
	return nil
}

// of returns the field of an addressable struct, writable even if it is unexported.
func (f field) of(v reflect.Value) reflect.Value {
	if v = v.Field(f.index); v.CanSet() {
		return v
	}
	return reflect.NewAt(f.plan.typ, v.Addr().UnsafePointer()).Elem()
}

// addressable returns a shallow copy of v that can be walked and written.
func addressable(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}

func (p *plan) isBytes() bool {
	return p.kind == reflect.Slice && p.elem.kind == reflect.Uint8
}
