package golden_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"
)

// TestPlainGoldie is the user's own assertion, which TestCleanSparesTheCorpus runs in a process of its own.
func TestPlainGoldie(t *testing.T) {
	if os.Getenv("PLAIN_GOLDIE") == "" {
		t.Skip("run by TestCleanSparesTheCorpus")
	}
	goldie.New(t).Assert(t, "plain", []byte("text"))
}

func TestCleanSparesTheCorpus(t *testing.T) {
	sample, err := os.ReadFile("testdata/format1/awkward.golden")
	program, errProgram := os.Executable()
	if err != nil || errProgram != nil {
		t.Fatal(err, errProgram)
	}
	for _, c := range []struct {
		file, content, flag, env string
		kept                     bool
	}{
		{"walk.toml", "seconds = 1", "-clean", "", true},
		{"deep/match.rtk", "", "-test.v", "GOLDIE_CLEAN=1", true},
		{"golden/rows.golden", string(sample), "-clean", "", true},
		{"stale.golden", "goldie's own", "-clean", "", false},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "testdata", c.file)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(c.content), 0o666); err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), program, "-test.run=^TestPlainGoldie$", "-update", c.flag)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "PLAIN_GOLDIE=1", c.env)
		out, err := cmd.CombinedOutput()
		_, lost := os.Stat(path)
		if err != nil || (lost == nil) != c.kept || strings.Contains(string(out), "-clean is ignored") != c.kept {
			t.Errorf("%s: %v, %v\n%s", c.file, err, lost, out)
		}
	}
}
