package cli_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/harness/internal/cli"
	"github.com/retick/retick/sim/reference"
)

func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		files[path] = string(data)
		return err
	}))
	return files
}

func TestBadInputNamesItsPlaceAndLeavesTheStoreAsItWas(t *testing.T) {
	t.Chdir(t.TempDir())
	const good = "seconds = 0.1\n[[player]]\nname = 'a'\n"
	for name, text := range map[string]string{
		"good.toml": good, "bad.obj": "v 0 0 0\nv 1 0 0\nf 1 2 9\n", "bad.csv": "time,forward\n0,1\n1,fast\n", "bad.txt": "5\nsoon\n",
	} {
		must(t, os.WriteFile(name, []byte(text), 0o666))
	}
	config := cli.Config{Game: reference.Game()}
	run(t, config, 0, "record", "good.toml", "--name", "m")
	before := contents(t, ".retick")
	for addition, place := range map[string]string{
		"hz = \n":                      "bad.toml:4",
		"hz = -1\n":                    "bad.toml:4",
		"[tuning]\nmax_sped = 1\n":     "bad.toml:5",
		"[rules]\nresst = {}\n":        "bad.toml:5",
		"[[mesh]]\nfile = 'bad.obj'\n": "bad.obj:3",
		"[[mesh]]\nfile = 'no.obj'\n":  "bad.toml:5",
		"input = 'bad.csv'\n":          "bad.csv:3",
		"link = {trace = 'bad.txt'}\n": "bad.txt:2",
	} {
		must(t, os.WriteFile("bad.toml", []byte(good+addition), 0o666))
		for _, args := range [][]string{{"run", "bad.toml"}, {"test", "bad.toml"}, {"record", "bad.toml", "--name", "m", "--force"}} {
			if out := run(t, config, 2, args...); !strings.Contains(out.Error, place+":") {
				t.Errorf("%s with %q: want %s in %q", args[0], addition, place, out.Error)
			}
		}
	}
	run(t, config, 2, "record", "good.toml", "--name", "m")
	if !maps.Equal(before, contents(t, ".retick")) {
		t.Error("the store has changed")
	}
}
