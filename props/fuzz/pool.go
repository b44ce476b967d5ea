package fuzz

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/retick/retick/internal/atomicfile"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// A pool's cases are scenarios, named by the hash of their text. So two pools merge by copying one into the other, and
// a damaged file is known by its name. The ending keeps them from being taken for a corpus.
const (
	poolEnding = ".case"
	// A generated case is a few kilobytes and a few seconds.
	largestPoolFile, longestPoolCase = 1 << 20, time.Minute
)

func poolName(text []byte) string {
	// Git and editors change line endings.
	return fmt.Sprintf("%016x%s", xxh3.HashString(strings.ReplaceAll(string(text), "\r\n", "\n")), poolEnding)
}

// LoadPool reads the cases that [SavePool] left in a folder and the folders below it, for [Options.Pool]. A file that is
// damaged, or that the game no longer accepts, is passed over with a note. A folder that is missing is an empty pool.
func LoadPool(dir string, game *sim.Game) (pool []*sim.Scenario, notes []string, err error) {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err == nil && !info.IsDir() {
		return nil, nil, fmt.Errorf("the pool %s is not a folder", dir)
	}
	seen := map[string]bool{}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(name) != poolEnding || seen[entry.Name()] {
			return err
		}
		if sc, err := loadPoolCase(filepath.Join(dir, name), game); err != nil {
			notes = append(notes, fmt.Sprintf("passed over in the pool: %v", err))
		} else {
			seen[entry.Name()], pool = true, append(pool, sc)
		}
		return nil
	})
	return pool, notes, err
}

func loadPoolCase(path string, game *sim.Game) (*sim.Scenario, error) {
	text, err := textfile.Read(path, largestPoolFile)
	if err != nil {
		return nil, err
	}
	if poolName(text) != filepath.Base(path) {
		return nil, fmt.Errorf("%s is damaged: its name is not the hash of its text", path)
	}
	sc, err := scenario.Parse(path, text, game)
	if err == nil && sc.Duration > longestPoolCase {
		err = fmt.Errorf("%s lasts over %v", path, longestPoolCase)
	}
	return sc, err
}

// SavePool adds cases, such as those of [Result.Kept], to a folder, which it makes if need be. Any number of campaigns
// may save into one folder at once.
func SavePool(dir string, game *sim.Game, cases []*sim.Scenario) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, sc := range cases {
		text, err := scenario.Marshal(sc, game)
		if err != nil {
			return err
		}
		if err := atomicfile.WriteBytes(filepath.Join(dir, poolName(text)), text); err != nil {
			return err
		}
	}
	return nil
}
