package apilist_test

import (
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/retick/retick/internal/tools/apilist"
)

func TestOnlyWhatAnotherModuleCanUseIsListed(t *testing.T) {
	root := t.TempDir()
	if err := os.CopyFS(root, fstest.MapFS{
		"a/a.go": {Data: []byte(`package a
			const Limit, hidden = 3, 4
			type Box[T any] struct { Size T; weight int; other.Base }
			type crate struct { Size int }
			func (b *Box[T]) Grow(by T) error { return nil }
			func (crate) Grow() {}`)},
		"a/a_test.go":     {Data: []byte("package a; func Helper() {}")},
		"a/internal/b.go": {Data: []byte("package b; func Inner() {}")},
	}); err != nil {
		t.Fatal(err)
	}
	want := []string{
		"a: const Limit = 3", "a: func (*Box[T]) Grow(by T) error", "a: type Box[T any] struct",
		"a: type Box[T any] struct, Size T", "a: type Box[T any] struct, embeds other.Base",
	}
	if got, err := apilist.Of(root); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
