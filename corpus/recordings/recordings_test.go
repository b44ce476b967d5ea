package recordings_test

import (
	"path/filepath"
	"testing"

	"github.com/retick/retick/recorder/rtk"
)

func TestEachRecordingIsWholeAndOfTheReferenceGame(t *testing.T) {
	paths, err := filepath.Glob("*.rtk")
	if err != nil || len(paths) == 0 {
		t.Fatal("no recordings", err)
	}
	for _, path := range paths {
		file, err := rtk.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		if err := file.Verify(); err != nil || file.Summary().Unfinished || file.Header().Game != "reference" {
			t.Errorf("%s, of the game %q: %v", path, file.Header().Game, err)
		}
		file.Close()
	}
}
