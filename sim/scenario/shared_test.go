package scenario

import (
	"path/filepath"
	"testing"
)

func TestOutsideCasesLoad(t *testing.T) {
	plain, _ := filepath.Glob("../../../shared/cases/*.toml")
	measured, _ := filepath.Glob("../../../shared/cases/real/*.toml")
	if len(plain) == 0 {
		t.Skip("no ../shared beside the repository")
	}
	for _, path := range append(plain, measured...) {
		if _, err := Load(path, fullGame()); err != nil {
			t.Error(err)
		}
	}
}
