package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/internal/textfile"
)

const maxShardFile = 64 << 20

// shardResult is what merge reads of the output of test or fuzz.
type shardResult struct {
	outcome
	sharded
	Seed    json.RawMessage `json:"seed,omitempty"`
	Cases   int64           `json:"cases"`
	Rows    int64           `json:"rows"`
	Known   int64           `json:"known,omitempty"`
	Results suite.Results   `json:"results,omitempty"`
	Orphans []string        `json:"orphans,omitempty"`
	Error   string          `json:"error,omitempty"`

	file string
}

type mergeResult struct {
	shardResult
	Shards int            `json:"shards"`
	Groups []findingGroup `json:"groups"`
}

// findingGroup is the findings of one signature.
type findingGroup struct {
	Signature string   `json:"signature"`
	Count     int      `json:"count"`
	Shards    []int    `json:"shards"`
	Cases     []string `json:"cases"`
}

func mergeCommand(a *app) *cobra.Command {
	var junit string
	cmd := &cobra.Command{
		Use:   "merge RESULT.json...",
		Short: "Join the --json results of a job's shards",
		Long: `Join the results that the shards of one test or fuzz job printed with --json, and group equal findings.
A shard that is missing, given twice, or from another job is an error.`,
		Example: a.examples("test corpus --shard 1/2 --json > 1.json", "test corpus --shard 2/2 --json > 2.json", "merge 1.json 2.json"),
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, files []string) error {
			shards, err := readShards(files)
			if err != nil {
				return err
			}
			merged := mergeShards(shards)
			if junit != "" && merged.Command != "test" {
				return fmt.Errorf("--junit needs the results of test, not of %s", merged.Command)
			}
			return cmp.Or(writeJUnit(junit, merged.Results), failure(merged.Error, a.show(merged, merged.print)))
		},
	}
	cmd.Flags().StringVar(&junit, "junit", "", "also write the cases of test to `FILE` as JUnit XML")
	return cmd
}

func readShard(file string) (shardResult, error) {
	r := shardResult{file: file}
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
func readShards(files []string) ([]shardResult, error) {
	var shards []shardResult
	var first shardResult
	for i, file := range files {
		r, err := readShard(file)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			first, shards = r, make([]shardResult, r.Shard.Count)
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
		return nil, fmt.Errorf("missing %s: %s", count(len(missing), "shard"), some(missing))
	}
	return shards, nil
}

func sameJob(first, r shardResult) error {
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

func mergeShards(shards []shardResult) mergeResult {
	m := mergeResult{Shards: len(shards), Groups: []findingGroup{}}
	m.Command, m.Seed, m.Orphans = shards[0].Command, shards[0].Seed, shards[0].Orphans
	m.Shard = shard{Index: 1, Count: 1, Work: shards[0].Shard.Work}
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
	return m
}

// group counts a finding, and keeps it if it is the first of its signature.
func (m *mergeResult) group(f finding.Finding, shard int) {
	signature := f.Signature()
	i := slices.IndexFunc(m.Groups, func(g findingGroup) bool { return g.Signature == signature })
	if i < 0 {
		i = len(m.Groups)
		m.Groups, m.Findings = append(m.Groups, findingGroup{Signature: signature}), append(m.Findings, f)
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

func (m mergeResult) print(w io.Writer) {
	if m.Command == "test" {
		printOrphans(w, m.Orphans)
		m.Results.Print(w)
	} else {
		m.Findings.Print(w)
	}
	for _, g := range m.Groups {
		fmt.Fprintf(w, "%4d × %s\n", g.Count, finding.Printable(g.Signature+"  "+some(g.Cases)))
	}
	fmt.Fprintf(w, "%s of %s merged: %s, %s", count(m.Shards, "shard"), finding.Printable(m.Command),
		count(m.Cases, "case"), count(len(m.Groups), "distinct finding"))
	if m.Known > 0 {
		fmt.Fprintf(w, ", %d known", m.Known)
	}
	fmt.Fprintln(w)
}

// some joins the first few names, and counts the rest.
func some(names []string) string {
	const most = 5
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and " + strconv.Itoa(len(names)-most) + " more"
	}
	return strings.Join(names, ", ")
}
