package scenario

import "slices"

// form describes the values that a codec accepts. The page docs/reference/scenario-keys.md is generated from it.
type form struct {
	// words says what the value is. It is empty for a plain number, list or table.
	words string
	// bounded is set if the value is a number from least to most, or a list of most entries at most.
	bounded     bool
	least, most float64
	// item is the form of a list's entries, or of a vector's components.
	item *form
	// keys are those of a table.
	keys []keyForm
}

// keyDoc is what the manual says of a key.
type keyDoc struct {
	name, meaning string
	required      bool
	// fallback is what the key's absence means, where the table's initial value doesn't tell.
	fallback string
}

// keyForm is one key of a table's form.
type keyForm struct {
	keyDoc
	form
	// initial is the value that the key has when it is absent, or nil.
	initial *value
}

func inWords(words string) func() form { return func() form { return form{words: words} } }

func between(least, most float64) func() form {
	return func() form { return form{bounded: true, least: least, most: most} }
}

// as describes a codec's values in words.
func (c codec[T]) as(words string) codec[T] {
	c.form = inWords(words)
	return c
}

// means gives a key its line in the manual, as Markdown.
func (k key[S]) means(meaning string) key[S] {
	k.meaning = meaning
	return k
}

// byDefault says what holds when a key is absent.
func (k key[S]) byDefault(fallback string) key[S] {
	k.fallback = fallback
	return k
}

func (t table[S]) form() (f form) {
	for _, k := range t.keys {
		f.keys = append(f.keys, keyForm{k.keyDoc, k.form(), k.write(&t.initial)})
	}
	return f
}

// either describes a table that can be written in two ways, so that no key is always required.
func either(words string, one, other form) form {
	f := form{words: words}
	for _, k := range slices.Concat(one.keys, other.keys) {
		if k.required {
			k.required, k.initial = false, nil
		}
		if !slices.ContainsFunc(f.keys, func(seen keyForm) bool { return seen.name == k.name }) {
			f.keys = append(f.keys, k)
		}
	}
	return f
}
