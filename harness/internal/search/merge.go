package search

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/shards"
	"github.com/retick/retick/internal/grouping"
	"github.com/retick/retick/sim"
)

// decode reads a shard's result. One from the first release has no parts, and then each finding is one.
func decode(file *shards.File) (*Result, error) {
	r := &Result{}
	if err := file.Decode(r); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(r.Parts, func(p Part) bool { return len(p.Seen) == 0 }) {
		return nil, fmt.Errorf("%s: one of its parts has no signature", file.Name)
	}
	if len(r.Parts) > 0 {
		return r, nil
	}
	for i, f := range r.Findings {
		part := Part{Group: Group{File: f.Case, Case: i*r.Shard.Count + r.Shard.Index, Seen: seenOf([]sim.Finding{f.Finding})}, Finding: f}
		part.Seen[0].Cases = caseNumbers{part.Case}
		r.Parts = append(r.Parts, part)
	}
	return r, nil
}

// Merge joins the results of a job's shards, and groups their findings as one process would have. What unfinished shards
// had found is in it, and then its Error says why it is no pass.
func Merge(job *shards.Job) (*Result, error) {
	m := &Result{Label: job.Whole(), Shards: len(job.Shards), Groups: []Group{}, KnownCases: map[string]int{}, Reach: Reach{}, Notes: job.Notes}
	m.Missing, m.Unfinished = job.Missing(), job.Unfinished()
	var parts []Part
	longest := &Result{Cases: -1}
	for i, attempts := range job.Shards {
		r, err := bestOf(attempts)
		if err != nil {
			return nil, err
		} else if r == nil {
			continue
		}
		m.add(r)
		for _, p := range r.Parts {
			p.Shards = []int{i + 1}
			parts = append(parts, p)
		}
		if r.Cases > longest.Cases {
			longest = r
		}
	}
	// Steered or auditing shards have cases of their own, which no single process would play.
	if m.Seed, m.Again = longest.Seed, longest.Again; m.Pool == nil && m.Audit == nil {
		m.Again = shardFlag.ReplaceAllString(m.Again, "")
	}
	m.group(parts)
	if err := job.Incomplete(); err != nil {
		m.Error = err.Error()
	} else if m.Played() == 0 && len(m.Findings) == 0 {
		m.Error = errNoCase.Error()
	}
	return m, nil
}

var shardFlag = regexp.MustCompile(` --shard \d+/\d+`)

// bestOf counts a shard once, however often it was tried. It returns nil if there is no attempt.
func bestOf(attempts []*shards.File) (best *Result, _ error) {
	for _, file := range attempts {
		switch r, err := decode(file); {
		case err != nil:
			return nil, err
		case best == nil:
			best = r
		default:
			best.keepFrom(r)
		}
	}
	return best, nil
}

func (r *Result) group(parts []Part) {
	plain := make([]grouping.Part, len(parts))
	for i := range parts {
		plain[i] = parts[i].forGrouping()
	}
	for _, joined := range grouping.Join(plain, grouping.Options{}) {
		part := &parts[joined.Part]
		g := part.Group
		g.Signature, g.Count, g.Seen = part.Finding.Signature(), joined.Count, seenOf(joined.Seen)
		g.Shards, g.Files, g.see = nil, nil, part.See
		if g.Scenario != "" {
			g.Scenario = grouping.WithAbout(g.Scenario, grouping.About(&plain[joined.Part], joined.Seen, r.Seed))
		}
		for _, i := range joined.From {
			g.Shards, g.Files = append(g.Shards, parts[i].Shards...), append(g.Files, parts[i].File)
		}
		g.Shards, g.Files = slices.Compact(g.Shards), slices.Compact(g.Files)
		r.Findings, r.Groups = append(r.Findings, part.Finding), append(r.Groups, g)
	}
}

// SaveGroups writes the scenarios of a merged result into a folder, and has the findings refer to those files.
func (r *Result) SaveGroups(dir string) (failed error) {
	for i := range r.Groups {
		g, f := &r.Groups[i], &r.Findings[i]
		if g.Scenario == "" {
			failed = cmp.Or(failed, fmt.Errorf("the shard's result doesn't hold the text of %s", g.File))
			continue
		}
		path, err := grouping.Save(dir, f.Family(), []byte(g.Scenario))
		if failed = cmp.Or(failed, err); err == nil {
			path = filepath.ToSlash(path)
			f.Command = strings.Replace(g.see, " "+AnyFile, finding.Command("", path), 1)
			g.File, f.Case = path, path
		}
	}
	return failed
}
