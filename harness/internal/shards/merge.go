package shards

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/internal/textfile"
)

const maxShardFile = 64 << 20

// Result is what merge reads of the output of test or fuzz.
type Result struct {
	Findings finding.List `json:"findings"`
	Label
	Seed    json.RawMessage `json:"seed,omitempty"`
	Cases   int64           `json:"cases"`
	Rows    int64           `json:"rows"`
	Known   int64           `json:"known,omitempty"`
	Results suite.Results   `json:"results,omitempty"`
	Orphans []string        `json:"orphans,omitempty"`
	Notes   []string        `json:"notes,omitempty"`
	Error   string          `json:"error,omitempty"`

	file string
}

// Merged is the result of a whole job.
type Merged struct {
	Result
	Shards int     `json:"shards"`
	Groups []Group `json:"groups"`
}

// Group is the findings of one signature.
type Group struct {
	Signature string   `json:"signature"`
	Count     int      `json:"count"`
	Shards    []int    `json:"shards"`
	Cases     []string `json:"cases"`
}

func readShard(file string) (Result, error) {
	r := Result{file: file}
	data, err := textfile.Read(file, maxShardFile)
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(data, &r); err != nil {
		return r, fmt.Errorf("%s: not a result printed with --json, or cut off: %w", file, err)
	}
	switch s := r.Shard; {
	case s.Count == 0 && r.Error != "":
		return r, fmt.Errorf("%s: this shard did not finish: %s", file, r.Error)
	case r.Command == "" || r.Findings == nil || s.Index < 1 || s.Index > s.Count || s.Count > maxShards:
		return r, fmt.Errorf("%s: not a result of test or fuzz", file)
	}
	return r, nil
}

// readShards returns all the shards of one job, in order.
func readShards(files []string) ([]Result, error) {
	var shards []Result
	var first Result
	for i, file := range files {
		r, err := readShard(file)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			first, shards = r, make([]Result, r.Shard.Count)
		}
		if err := sameJob(first, r); err != nil {
			return nil, err
		}
		if other := shards[r.Shard.Index-1].file; other != "" {
			return nil, fmt.Errorf("%s and %s are both shard %v", other, file, &r.Shard)
		}
		shards[r.Shard.Index-1] = r
	}
	var missing []string
	for i, r := range shards {
		if r.file == "" {
			missing = append(missing, fmt.Sprintf("%d/%d", i+1, len(shards)))
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("missing %s: %s", finding.Count(len(missing), "shard"), finding.Some(missing))
	}
	return shards, nil
}

func sameJob(first, r Result) error {
	switch {
	case r.Command != first.Command:
		return fmt.Errorf("%s is a result of %s, but %s one of %s", r.file, r.Command, first.file, first.Command)
	case r.Shard.Count != first.Shard.Count:
		return fmt.Errorf("%s is shard %v, but %s is shard %v", r.file, &r.Shard, first.file, &first.Shard)
	case r.Shard.Work != first.Shard.Work:
		return fmt.Errorf("%s is from another job than %s: the game, revision, cases, seed or flags differ", r.file, first.file)
	}
	return nil
}

// Merge joins the results in some files. A shard that is missing, given twice, or from another job is an error.
func Merge(files []string) (*Merged, error) {
	shards, err := readShards(files)
	if err != nil {
		return nil, err
	}
	m := &Merged{Shards: len(shards), Groups: []Group{}}
	m.Command, m.Seed, m.Orphans, m.Notes = shards[0].Command, shards[0].Seed, shards[0].Orphans, shards[0].Notes
	m.Shard = Shard{Index: 1, Count: 1, Work: shards[0].Shard.Work}
	for _, r := range shards {
		m.Cases, m.Rows, m.Known = m.Cases+r.Cases, m.Rows+r.Rows, m.Known+r.Known
		m.Results = append(m.Results, r.Results...)
		if m.Error == "" && r.Error != "" {
			m.Error = fmt.Sprintf("%s: %s", r.file, r.Error)
		}
		for _, f := range r.Findings {
			m.group(f, r.Shard.Index)
		}
	}
	// Each case of a corpus needs its own fix or approval, so all keep their findings.
	if len(m.Results) > 0 {
		slices.SortFunc(m.Results, func(a, b suite.Result) int { return cmp.Compare(a.Name, b.Name) })
		m.Findings = m.Results.Findings()
	}
	return m, nil
}

// group counts a finding, and keeps it if it is the first of its signature.
func (m *Merged) group(f finding.Finding, shard int) {
	signature := f.Signature()
	i := slices.IndexFunc(m.Groups, func(g Group) bool { return g.Signature == signature })
	if i < 0 {
		i = len(m.Groups)
		m.Groups, m.Findings = append(m.Groups, Group{Signature: signature}), append(m.Findings, f)
	}
	g := &m.Groups[i]
	g.Count++
	g.Shards, g.Cases = appendNew(g.Shards, shard), appendNew(g.Cases, f.Case)
}

// appendNew appends an item unless it is the last already.
func appendNew[T comparable](list []T, item T) []T {
	if len(list) > 0 && list[len(list)-1] == item {
		return list
	}
	return append(list, item)
}
