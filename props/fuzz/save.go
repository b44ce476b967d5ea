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

// Save writes the scenario into a folder, which it makes if need be, and returns the file's path. The name comes from
// the finding's family. It never replaces a file: if one of that name holds something else, the new one is numbered.
func (g *Group) Save(dir string, game *sim.Game) (string, error) {
	const longestName = 80
	data, err := g.text(dir, game)
	if err != nil {
		return "", err
	}
	name := notInName.ReplaceAllString(strings.ToLower(g.Finding.Family()), "-")
	stem := filepath.Join(dir, cmp.Or(strings.Trim(name[:min(len(name), longestName)], "-"), "finding"))
	for path, n := stem+".toml", 2; ; path, n = fmt.Sprintf("%s-%d.toml", stem, n), n+1 {
		if old, err := textfile.ReadRaw(path, int64(len(data))); err == nil && bytes.Equal(old, data) {
			return path, nil
		}
		if err := writeNew(path, data); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

// text returns the scenario as a file in the folder would have it, with paths that lead from there.
func (g *Group) text(dir string, game *sim.Game) ([]byte, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	draft := filepath.Join(dir, ".retick-"+rand.Text()+".tmp")
	defer os.Remove(draft)
	if err := scenario.Save(draft, g.Scenario, game); err != nil {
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
