package fuzz

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/retick/retick/internal/atomicfile"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// fileName keeps of a text what any file system takes.
func fileName(text string) string {
	const longest = 80
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), longest)], "-")
}

// Save writes the scenario into a folder, which it makes if need be, and returns the file's path. The name comes from
// the finding's family. It never replaces a file: if one of that name holds something else, the new one is numbered.
func (g *Group) Save(dir string, game *sim.Game) (string, error) {
	return saveNew(dir, cmp.Or(fileName(g.Finding.Family()), "finding"), g.Scenario, game)
}

// Save writes the scenario under the addition's name, as [Group.Save] does.
func (a *Addition) Save(dir string, game *sim.Game) (string, error) {
	return saveNew(dir, cmp.Or(fileName(a.Name), "case"), a.Scenario, game)
}

func saveNew(dir, name string, sc *sim.Scenario, game *sim.Game) (string, error) {
	data, err := textIn(dir, sc, game)
	if err != nil {
		return "", err
	}
	stem := filepath.Join(dir, name)
	for path, n := stem+".toml", 2; ; path, n = fmt.Sprintf("%s-%d.toml", stem, n), n+1 {
		if old, err := textfile.ReadRaw(path, int64(len(data))); err == nil && bytes.Equal(old, data) {
			return path, nil
		}
		if err := writeNew(path, data); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

// textIn returns a scenario as a file in the folder would have it, with paths that lead from there.
func textIn(dir string, sc *sim.Scenario, game *sim.Game) ([]byte, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	draft := filepath.Join(dir, ".retick-"+rand.Text()+".tmp")
	defer os.Remove(draft)
	if err := scenario.Save(draft, sc, game); err != nil {
		return nil, err
	}
	return os.ReadFile(draft)
}

func writeNew(path string, data []byte) error {
	file, err := atomicfile.CreateNew(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(data); err != nil {
		return err
	}
	return file.Commit()
}
