package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim/geom"
)

type fuzzResult struct {
	outcome
	sharded
	reported
	Seed  uint64 `json:"seed"`
	Cases int    `json:"cases"`
	Rows  int64  `json:"rows"`
	// Groups has one for each finding.
	Groups []fuzzGroup `json:"groups"`
	// Known sums KnownCases, which counts the cases of each known signature.
	Known       int            `json:"known"`
	KnownCases  map[string]int `json:"known_cases"`
	Rules       finding.Rules  `json:"rules"`
	Audit       *auditResult   `json:"audit,omitempty"`
	Interrupted bool           `json:"interrupted"`
	// Again is the command that runs the same cases.
	Again string `json:"again"`
	Error string `json:"error,omitempty"`
}

type fuzzGroup struct {
	Signature    string `json:"signature"`
	Count        int    `json:"count"`
	Case         int    `json:"case"`
	File         string `json:"file"`
	Unrepeatable bool   `json:"unrepeatable,omitempty"`
	scenarioSize
}

type auditResult struct {
	Share    float64        `json:"share"`
	Square   float64        `json:"square"`
	Squares  int            `json:"squares"`
	Failures []auditFailure `json:"failures"`
	Visited  [][3]float64   `json:"visited"`
}

type auditFailure struct {
	Rule      string     `json:"rule"`
	Signature string     `json:"signature"`
	Pos       [3]float64 `json:"pos"`
	Count     int        `json:"count"`
}

func (a *app) fuzzResult(f *fuzzFlags, path string, found *fuzz.Result) fuzzResult {
	seed := strconv.FormatUint(f.Seed, 10)
	var known []string
	for _, k := range f.Known {
		known = append(known, k.Signature())
	}
	slices.Sort(known)
	r := fuzzResult{
		sharded: a.sharded("fuzz", f.shard, seed, strconv.Itoa(f.Cases), strings.Join(f.Only, ","), path, strings.Join(slices.Compact(known), ",")),
		Seed:    f.Seed, Cases: found.Cases, Rows: found.Rows, Groups: []fuzzGroup{}, KnownCases: found.Known,
		Rules: finding.RulesOf(&props.Report{Outcomes: found.Outcomes}), Interrupted: found.Interrupted,
	}
	for _, n := range found.Known {
		r.Known += n
	}
	again := []string{"fuzz", path, "--seed", seed, "--cases", strconv.Itoa(max(1, found.Cases) * max(1, f.Shards))}
	if f.Shards > 1 {
		again = append(again, "--shard", f.shard.String())
	}
	if len(f.Only) > 0 {
		again = append(again, "--rule", strings.Join(f.Only, ","))
	}
	// The folder that findings go to would hide this search's own.
	for _, dir := range f.known {
		if len(found.Groups) == 0 || filepath.Clean(dir) != filepath.Clean(f.out) {
			again = append(again, "--known", dir)
		}
	}
	r.Again = a.command(slices.DeleteFunc(again, func(arg string) bool { return arg == "" })...)
	if found.Audit != nil {
		r.Audit = auditOf(found.Audit)
	}
	return r
}

func auditOf(audit *fuzz.Audit) *auditResult {
	array := func(v geom.Vec3) [3]float64 { return [3]float64{v.X, v.Y, v.Z} }
	r := &auditResult{
		Share: audit.Share(), Square: audit.Square, Squares: len(audit.Visited) + len(audit.Unvisited),
		Failures: []auditFailure{}, Visited: [][3]float64{},
	}
	for _, p := range audit.Visited {
		r.Visited = append(r.Visited, array(p))
	}
	for _, f := range audit.Failures {
		r.Failures = append(r.Failures, auditFailure{f.Rule, f.Signature, array(f.Pos), f.Count})
	}
	return r
}

// fault says why a search with no finding is no pass either.
func (r fuzzResult) fault(only []string) error {
	switch {
	case r.failed():
		return nil
	case r.Interrupted:
		return errors.New("interrupted")
	case r.Cases == 0 && r.Shard.Count == 1:
		return errors.New("no case finished in the time given")
	}
	for _, rule := range r.Rules {
		if slices.Contains(only, rule.Rule) && rule.Status != props.Passed && rule.Status != props.Failed {
			return fmt.Errorf("the rule %s was never checked: %s", rule.Rule, rule.Reason)
		}
	}
	return nil
}

func (r fuzzResult) print(w io.Writer) {
	for i, g := range r.Groups {
		fmt.Fprint(w, r.Findings[i].Text())
		fmt.Fprintf(w, "  seen in  %s; case %d is saved, with %v\n", count(g.Count, "case"), g.Case, g.scenarioSize)
	}
	word, ending := "ok  ", ""
	if r.failed() || r.Error != "" {
		word = "    "
	}
	if r.Interrupted {
		ending = ", until interrupted"
	}
	fmt.Fprintf(w, "%s %s, %s checked%s; %s\n", word, count(r.Cases, "case"), count(r.Rows, "row"), ending, count(len(r.Groups), "new finding"))
	for _, signature := range slices.Sorted(maps.Keys(r.KnownCases)) {
		fmt.Fprintf(w, "  %-12s %s, in %s\n", "known", finding.Printable(signature), count(r.KnownCases[signature], "case"))
	}
	r.Rules.Print(w)
	if r.Audit != nil {
		r.Audit.print(w)
	}
	fmt.Fprintf(w, "  %-12s %s\n", "again", finding.Printable(r.Again))
	r.printReport(w)
}

func (r *auditResult) print(w io.Writer) {
	const shown = 8
	fmt.Fprintf(w, "  %-12s %.1f%% of the walkable floor: %d of %s of %v cm\n", "visited", 100*r.Share, len(r.Visited), count(r.Squares, "square"), r.Square)
	places := map[string][]string{}
	for _, f := range r.Failures {
		places[f.Rule] = append(places[f.Rule], fmt.Sprintf("[%.0f, %.0f, %.0f]", f.Pos[0], f.Pos[1], f.Pos[2]))
	}
	labels := map[string]string{"no-hole": "holes", "no-trap": "traps"}
	for _, rule := range slices.Sorted(maps.Keys(places)) {
		at, more := places[rule], ""
		if len(at) > shown {
			more = " and more, which --json lists"
		}
		fmt.Fprintf(w, "  %-12s at %s: %s%s\n", finding.Printable(cmp.Or(labels[rule], rule)), count(len(at), "place"), strings.Join(at[:min(len(at), shown)], " "), more)
	}
}
