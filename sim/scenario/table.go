package scenario

import (
	"fmt"
	"slices"

	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

// key is one key of a table that fills an S.
type key[S any] struct {
	keyDoc
	codec[S]
}

// optional binds a key to a field. This one declaration loads, overrides, validates and writes it.
func optional[S, T any](name string, c codec[T], field func(*S) *T) key[S] {
	return key[S]{keyDoc{name: name}, codec[S]{
		read:  func(v *value, dst *S) error { return c.read(v, field(dst)) },
		write: func(src *S) *value { return c.write(field(src)) },
		check: func(src *S) error { return c.check(field(src)) },
		form:  c.form,
	}}
}

func required[S, T any](name string, c codec[T], field func(*S) *T) key[S] {
	k := optional(name, c, field)
	k.required = true
	return k
}

// readOnly makes a key that is another way to say what other keys write and check.
func readOnly[S any](name string, describe func() form, read func(*value, *S) error) key[S] {
	return key[S]{keyDoc{name: name}, codec[S]{read, func(*S) *value { return nil }, anything[S], describe}}
}

// embed lends the keys of a struct to one that holds it.
func embed[S, T any](keys []key[T], field func(*S) *T) []key[S] {
	out := make([]key[S], len(keys))
	for i, k := range keys {
		out[i] = optional(k.name, k.codec, field)
		out[i].keyDoc = k.keyDoc
	}
	return out
}

// table says how a struct is written as a TOML table.
type table[S any] struct {
	// initial is what the absent keys mean.
	initial S
	// keys are read and written in this order.
	keys []key[S]
	// finish, if set, runs when all keys have been read.
	finish func(*value, *S) error
	// verify, if set, checks what concerns more than one key.
	verify func(*S) error
}

func (t table[S]) codec() codec[S] {
	return codec[S]{read: t.read, write: t.write, check: t.check, form: t.form}
}

// patching is the codec of a table whose absent keys stay as they were.
func (t table[S]) patching() codec[S] {
	c := t.codec()
	c.read = t.patch
	return c
}

// oneOrOther refuses a table that has both of two keys.
func oneOrOther(v *value, one, other string) error {
	if v.Get(one) != nil && v.Get(other) != nil {
		return faultf(other, "can't be used together with %s", one)
	}
	return nil
}

func (t table[S]) names() []string {
	names := make([]string, len(t.keys))
	for i, k := range t.keys {
		names[i] = k.name
	}
	return names
}

func (t table[S]) read(v *value, dst *S) error {
	*dst = t.initial
	return t.readOver(v, dst)
}

// readOver reads a whole table, but what it leaves out stays as it is in dst.
func (t table[S]) readOver(v *value, dst *S) error {
	if err := t.patch(v, dst); err != nil {
		return err
	}
	for _, k := range t.keys {
		if k.required && v.Get(k.name) == nil {
			return fmt.Errorf("the key %q is missing", k.name)
		}
	}
	if t.finish == nil {
		return nil
	}
	return t.finish(v, dst)
}

// patch reads whichever keys are there.
func (t table[S]) patch(v *value, dst *S) error {
	if v.Kind != tomltree.Table {
		return mustBe("a table", v)
	}
	for _, member := range v.Items {
		if !slices.ContainsFunc(t.keys, func(k key[S]) bool { return k.name == member.Key }) {
			return unknownKey(member.Key, t.names())
		}
	}
	for _, k := range t.keys {
		if member := v.Get(k.name); member != nil {
			if err := k.read(member, dst); err != nil {
				return inKey(k.name, err)
			}
		}
	}
	return nil
}

func (t table[S]) write(src *S) *value { return t.changes(&t.initial, src) }

// changes writes the required keys, and those in which src differs from base.
func (t table[S]) changes(base, src *S) *value {
	out := tomltree.NewTable()
	for _, k := range t.keys {
		if v := k.write(src); v != nil && (k.required || !tomltree.Equal(v, k.write(base))) {
			out.Add(k.name, v)
		}
	}
	return out
}

func (t table[S]) check(src *S) error {
	for i := range t.keys {
		if err := t.keys[i].check(src); err != nil {
			return inKey(t.keys[i].name, err)
		}
	}
	if t.verify == nil {
		return nil
	}
	return t.verify(src)
}

// headed writes a table under a [header], or a list of them under [[headers]].
func headed[T any](c codec[T]) codec[T] {
	write := c.write
	c.write = func(src *T) *value {
		v := write(src)
		if v == nil || len(v.Items) == 0 {
			return nil
		}
		v.Inline = false
		return v
	}
	return c
}
