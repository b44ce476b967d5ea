package shards

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/suite"
)

// Result is what merge reads of the output of test.
type Result struct {
	Findings finding.List `json:"findings"`
	Label
	Cases   int64         `json:"cases"`
	Rows    int64         `json:"rows"`
	Known   int64         `json:"known,omitempty"`
	Results suite.Results `json:"results,omitempty"`
	Orphans []string      `json:"orphans,omitempty"`
	Notes   []string      `json:"notes,omitempty"`
	Error   string        `json:"error,omitempty"`
}

// Merged is the result of a whole test.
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

// MergeTests joins the results of a test's shards. One that is missing is an error.
func MergeTests(job *Job) (*Merged, error) {
	if len(job.Missing()) > 0 {
		return nil, job.Incomplete()
	}
	m := &Merged{Result: Result{Label: job.Whole()}, Shards: len(job.Shards), Groups: []Group{}}
	for i, attempts := range job.Shards {
		var r Result
		if err := attempts[0].Decode(&r); err != nil {
			return nil, err
		}
		if i == 0 {
			m.Orphans, m.Notes = r.Orphans, slices.Concat(r.Notes, job.Notes)
		}
		m.Cases, m.Rows, m.Known = m.Cases+r.Cases, m.Rows+r.Rows, m.Known+r.Known
		m.Results = append(m.Results, r.Results...)
		if m.Error == "" && r.Error != "" {
			m.Error = fmt.Sprintf("%s: %s", attempts[0].Name, r.Error)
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
