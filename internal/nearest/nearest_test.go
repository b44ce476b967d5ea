package nearest

import (
	"strings"
	"testing"
)

func TestName(t *testing.T) {
	known := []string{"gravity", "max_step", "max_speed"}
	for name, want := range map[string]string{
		"gravty": "gravity", "MAX_STEP": "max_step", "max_sped": "max_speed",
		"max_stee":                 "max_step",
		strings.Repeat("x", 1<<20): "max_step", // one x is shared, with either of the two; the first wins
	} {
		if got := Name(name, known); got != want {
			t.Errorf("%.20s: got %q, want %q", name, got, want)
		}
	}
	if got := Name("gravity", nil); got != "" {
		t.Errorf("with no known name, got %q", got)
	}
}

func TestResemblesUpToHalfChanged(t *testing.T) {
	if !Resembles("abXY", "abcd") || Resembles("aXYZ", "abcd") {
		t.Error("two edits in four resemble, and three don't")
	}
}
