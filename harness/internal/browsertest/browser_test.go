package browsertest

import (
	"slices"
	"testing"
)

func TestOnlyPagesOnDiskMayBeAskedFor(t *testing.T) {
	var b Browser
	for _, address := range []string{"file:///r/index.html#rule=a", "data:image/png;base64,AA==", "file:///r/a.png", "https://example.invalid/a.html"} {
		b.requested(address)
	}
	if want := []string{"a request for file:///r/a.png", "a request for https://example.invalid/a.html"}; !slices.Equal(b.faults, want) {
		t.Errorf("the faults are %q", b.faults)
	}
}
