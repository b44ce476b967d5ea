package search

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/retick/retick/harness/internal/shards"
	"github.com/retick/retick/internal/atomicfile"
)

// Keeper keeps a search's result in a file, which is whole whenever the process is killed.
type Keeper struct {
	path string
	// earlier is what an attempt at the same shard had found when it was stopped.
	earlier *Result
}

// NewKeeper makes the file's folder, and reads what an earlier attempt has left in the file. Anything else in it, such as
// last night's result, is replaced.
func NewKeeper(path string, label shards.Label) (*Keeper, error) {
	k := &Keeper{path: path}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if old, err := shards.ReadFile(path); err == nil && old.Label == label && !old.Finished() {
			k.earlier, _ = decode(old) // a file that is damaged has nothing to keep
		}
	}
	return k, os.MkdirAll(filepath.Dir(path), 0o777)
}

// Keep writes a result. A retry plays the same cases from the start, and until it has caught up with the earlier attempt,
// the file holds the findings of that one.
func (k *Keeper) Keep(r *Result) error {
	if k.earlier != nil && r.Interrupted && r.Played() < k.earlier.Played() {
		return nil
	}
	if k.earlier != nil { // a timed search may end sooner than it did before
		r.keepFrom(k.earlier)
	}
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(k.path, append(data, '\n'))
}
