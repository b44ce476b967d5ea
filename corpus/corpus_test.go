package corpus_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/harness"
	"github.com/retick/retick/sim/reference"
)

func TestCorpus(t *testing.T) { harness.Test(t, reference.Game(), ".") }

// Every clone carries every version of the goldens, so together they must stay small.
func TestGoldensStaySmall(t *testing.T) {
	const limit = 5_000_000
	var total int64
	err := filepath.Walk(".", func(path string, info fs.FileInfo, err error) error {
		if err == nil && strings.Contains(filepath.Base(path), ".golden") {
			total += info.Size()
		}
		return err
	})
	if err != nil || total > limit {
		t.Errorf("the goldens take %d bytes, and may take %d (%v)", total, limit, err)
	}
}
