//go:build long

package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/retick/retick/harness/internal/search"
)

func TestLongSteeringByCodeCoverage(t *testing.T) {
	const module = "github.com/retick/retick/"
	dir := t.TempDir()
	covered := filepath.Join(dir, "covered.exe")
	build := exec.Command("go", "build", "-o", covered, "-cover", "-covermode=atomic", "-coverpkg="+module+"sim/pawn,"+module+"cmd/retick", module+"cmd/retick")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	steer := func(program, workers string) (r search.Result) {
		cmd := exec.Command(program, "fuzz", "--steer", "--seed", "1", "--cases", "64", "--rule", "finite", "--json", "--workers", workers)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOCOVERDIR="+dir)
		out, err := cmd.Output()
		if err != nil || json.Unmarshal(out, &r) != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return r
	}
	// Without counters, 64 cases are all drawn before any is learnt from. With them they run one by one, and some are varied.
	one, four, plain := steer(covered, "1"), steer(covered, "4"), steer("retick", "1")
	if one.Rows != four.Rows || *one.Pool != *four.Pool || one.Rows == plain.Rows {
		t.Errorf("%d rows on one core, %d on four, and %d without coverage", one.Rows, four.Rows, plain.Rows)
	}
}
