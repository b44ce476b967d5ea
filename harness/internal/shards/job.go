package shards

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/internal/textfile"
)

const maxShardFile = 64 << 20

// File is the result of one attempt at one shard.
type File struct {
	Name string `json:"-"`
	Label
	Findings    finding.List `json:"findings"`
	Cases       int64        `json:"cases"`
	Interrupted bool         `json:"interrupted"`
	Error       string       `json:"error"`

	data []byte
}

// errDied marks what is left by a shard that was stopped before it could say which it is.
var errDied = errors.New("this shard did not finish")

// ReadFile reads a result that was printed with --json or written with --result.
func ReadFile(name string) (*File, error) {
	data, err := textfile.Read(name, maxShardFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w: there is no such file", name, errDied)
	} else if err != nil {
		return nil, err
	}
	f := &File{Name: name, data: data}
	if err := json.NewDecoder(bytes.NewReader(data)).Decode(new(json.RawMessage)); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("%s: %w: the file is empty or cut off", name, errDied)
	}
	if err := f.Decode(f); err != nil {
		return nil, err
	}
	switch s := f.Shard; {
	case s.Count == 0 && f.Error != "":
		return nil, fmt.Errorf("%s: %w: %s", name, errDied, f.Error)
	case f.Command == "" || f.Findings == nil || s.Index < 1 || s.Index > s.Count || s.Count > maxShards:
		return nil, fmt.Errorf("%s: not a result of test or fuzz", name)
	}
	return f, nil
}

// Decode reads the whole result into the type of its command.
func (f *File) Decode(result any) error {
	if err := json.Unmarshal(f.data, result); err != nil {
		return fmt.Errorf("%s: not a result printed with --json: %w", f.Name, err)
	}
	return nil
}

// Finished reports whether the attempt got to its end, with or without findings.
func (f *File) Finished() bool { return !f.Interrupted && f.Error == "" }

// Job is the results of one job.
type Job struct {
	// Shards has the attempts at each shard, the best first: one that finished, or else got furthest.
	Shards [][]*File
	// Notes say which files were not counted.
	Notes []string

	first *File
	died  []string
}

// Read sorts results by their shard. One from another job is an error. So are two for the same shard of a test, while
// for fuzz they are attempts.
func Read(files []string) (*Job, error) {
	j := &Job{}
	for _, name := range files {
		f, err := ReadFile(name)
		if errors.Is(err, errDied) {
			j.died = append(j.died, err.Error())
		} else if err != nil {
			return nil, err
		} else if err := j.add(f); err != nil {
			return nil, err
		}
	}
	if j.first == nil {
		return nil, fmt.Errorf("there is no result to merge: %s", finding.Some(j.died))
	}
	if len(j.Missing()) == 0 {
		for _, died := range j.died {
			j.Notes = append(j.Notes, "passed over "+died)
		}
	}
	for _, attempts := range j.Shards {
		slices.SortStableFunc(attempts, betterFirst)
		if len(attempts) > 1 {
			j.Notes = append(j.Notes, fmt.Sprintf("shard %v was run %d times, and is counted once, from %s", &attempts[0].Shard, len(attempts), attempts[0].Name))
		}
	}
	return j, nil
}

func betterFirst(a, b *File) int {
	switch {
	case a.Finished() == b.Finished():
		return cmp.Or(cmp.Compare(b.Cases, a.Cases), strings.Compare(a.Name, b.Name))
	case a.Finished():
		return -1
	}
	return 1
}

func (j *Job) add(f *File) error {
	if j.first == nil {
		j.first, j.Shards = f, make([][]*File, f.Shard.Count)
	}
	switch first := j.first; {
	case f.Command != first.Command:
		return fmt.Errorf("%s is a result of %s, but %s one of %s", f.Name, f.Command, first.Name, first.Command)
	case f.Shard.Count != first.Shard.Count:
		return fmt.Errorf("%s is shard %v, but %s is shard %v", f.Name, &f.Shard, first.Name, &first.Shard)
	case f.Shard.Work != first.Shard.Work:
		return fmt.Errorf("%s is from another job than %s: the game, revision, cases, seed or flags differ", f.Name, first.Name)
	}
	attempts := &j.Shards[f.Shard.Index-1]
	for _, other := range *attempts {
		if f.Command != "fuzz" || filepath.Clean(other.Name) == filepath.Clean(f.Name) {
			return fmt.Errorf("%s and %s are both shard %v", other.Name, f.Name, &f.Shard)
		}
	}
	*attempts = append(*attempts, f)
	return nil
}

// Whole is the label of the merged result.
func (j *Job) Whole() Label {
	return Label{Command: j.first.Command, Shard: Shard{Index: 1, Count: 1, Work: j.first.Shard.Work}}
}

func (j *Job) numbers(is func(attempts []*File) bool) (numbers []int) {
	for i, attempts := range j.Shards {
		if is(attempts) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// Missing numbers the shards that have no result.
func (j *Job) Missing() []int {
	return j.numbers(func(attempts []*File) bool { return len(attempts) == 0 })
}

// Unfinished numbers those that were stopped, or failed, in every attempt.
func (j *Job) Unfinished() []int {
	return j.numbers(func(attempts []*File) bool { return len(attempts) > 0 && !attempts[0].Finished() })
}

// Incomplete names the shards that are missing or unfinished, or returns nil.
func (j *Job) Incomplete() error {
	var missing, unfinished, reasons []string
	for _, n := range j.Missing() {
		missing = append(missing, fmt.Sprintf("%d/%d", n, len(j.Shards)))
	}
	if len(missing) > 0 {
		reasons = append([]string{fmt.Sprintf("missing %s: %s", finding.Count(len(missing), "shard"), strings.Join(missing, ", "))}, j.died...)
	}
	for _, n := range j.Unfinished() {
		f := j.Shards[n-1][0]
		unfinished = append(unfinished, fmt.Sprintf("%v (%s: %s)", &f.Shard, f.Name, cmp.Or(f.Error, "stopped after "+finding.Count(f.Cases, "case"))))
	}
	if len(unfinished) > 0 {
		reasons = append(reasons, fmt.Sprintf("%s did not finish: %s", finding.Count(len(unfinished), "shard"), strings.Join(unfinished, ", ")))
	}
	if len(reasons) == 0 {
		return nil
	}
	return errors.New(strings.Join(reasons, "; "))
}
