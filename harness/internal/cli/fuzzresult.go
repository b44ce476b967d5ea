package cli

import (
	"cmp"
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
	remarks
	Seed  uint64 `json:"seed"`
	Cases int    `json:"cases"`
	Rows  int64  `json:"rows"`
	// Groups has one for each finding.
	Groups []fuzzGroup `json:"groups"`
	// Known sums KnownCases, which counts the cases of each known signature.
	Known       int            `json:"known"`
	KnownCases  map[string]int `json:"known_cases"`
	Rules       finding.Rules  `json:"rules"`
	Waivers     []waiverUse    `json:"waivers,omitempty"`
	Reach       reachResult    `json:"reach"`
	Against     *againstResult `json:"against,omitempty"`
	Pool        *poolResult    `json:"pool,omitempty"`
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
	// Seen has the largest finding of each signature in the group, the worst first.
	Seen []seenAs `json:"seen"`
	scenarioSize
}

// poolResult counts the cases that a search began with, and those that it added.
type poolResult struct {
	Played int `json:"played"`
	Added  int `json:"added"`
}

type seenAs struct {
	Signature    string  `json:"signature"`
	Circumstance string  `json:"circumstance,omitempty"`
	Size         float64 `json:"size"`
	Unit         string  `json:"unit,omitempty"`
}

type waiverUse struct {
	Rule    string  `json:"rule"`
	Reason  string  `json:"reason"`
	Rows    int64   `json:"rows"`
	Largest float64 `json:"largest"`
}

func groupOf(g *fuzz.Group, file string) fuzzGroup {
	group := fuzzGroup{
		Signature: g.Finding.Signature(), Count: g.Count, Case: g.Case, File: file, Unrepeatable: g.Unrepeatable, scenarioSize: sizeOf(g.Scenario),
	}
	for _, f := range g.Seen {
		group.Seen = append(group.Seen, seenAs{f.Signature(), f.Circumstance, finding.Finite(f.Size), f.Unit})
	}
	return group
}

func (g fuzzGroup) print(w io.Writer) {
	fmt.Fprintf(w, "  seen in  %s; case %d is saved, with %v\n", count(g.Count, "case"), g.Case, g.scenarioSize)
	if worst := g.Seen[0]; worst.Unit != "" && (len(g.Seen) > 1 || worst.Signature != g.Signature) {
		line := fmt.Sprintf("%.3f %s, when %s", worst.Size, worst.Unit, cmp.Or(worst.Circumstance, "anywhere"))
		if len(g.Seen) > 1 {
			line += fmt.Sprintf("; %s in all, which the file lists", count(len(g.Seen), "signature"))
		}
		fmt.Fprintf(w, "  at worst %s\n", finding.Printable(line))
	}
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

func (a *app) fuzzResult(f *fuzzFlags, found *fuzz.Result) fuzzResult {
	r := fuzzResult{
		sharded: a.sharded("fuzz", f.shard, f.work()...),
		Seed:    f.Seed, Cases: found.Cases, Rows: found.Rows, Groups: []fuzzGroup{}, KnownCases: found.Known,
		Rules: finding.RulesOf(&props.Report{Outcomes: found.Outcomes, PassedOver: found.PassedOver}),
		Reach: reachOf(found.Reach), Interrupted: found.Interrupted, Again: a.command(f.again(found)...),
	}
	for _, n := range found.Known {
		r.Known += n
	}
	for _, w := range found.Waivers {
		r.Waivers = append(r.Waivers, waiverUse{w.Rule, w.Reason, w.Rows, w.Largest})
	}
	if r.Notes = f.notes; f.pool != "" {
		r.Pool = &poolResult{len(f.Pool), len(found.Kept)}
	}
	if found.Against != nil {
		r.Against = againstOf(f.other.Name, found.Against)
	}
	if found.Audit != nil {
		r.Audit = auditOf(found.Audit)
	}
	return r
}

// work returns all that the shards of one search must agree on.
func (f *fuzzFlags) work() []string {
	var known []string
	for _, k := range f.Known {
		known = append(known, k.Signature())
	}
	slices.Sort(known)
	work := []string{strconv.FormatUint(f.Seed, 10), strconv.Itoa(f.Cases), strings.Join(f.Only, ","), f.level,
		strings.Join(slices.Compact(known), ","), strconv.FormatBool(f.Steer)}
	if f.other != nil {
		work = append(append(work, cmp.Or(f.other.Commit, f.other.Name)), f.tolerances...)
	}
	return work
}

// again returns the arguments that run the same cases.
func (f *fuzzFlags) again(found *fuzz.Result) []string {
	again := []string{"fuzz", f.level, "--seed", strconv.FormatUint(f.Seed, 10), "--cases", strconv.Itoa(max(1, found.Cases) * max(1, f.Shards))}
	if f.Shards > 1 {
		again = append(again, "--shard", f.shard.String())
	}
	if len(f.Only) > 0 {
		again = append(again, "--rule", strings.Join(f.Only, ","))
	}
	if f.pool != "" {
		again = append(again, "--pool", f.pool)
	} else if f.Steer {
		again = append(again, "--steer")
	}
	again = append(again, f.against.args()...)
	for _, tolerance := range f.tolerances {
		again = append(again, "--tolerance", tolerance)
	}
	// The folder that findings go to would hide this search's own.
	for _, dir := range f.known {
		if len(found.Groups) == 0 || filepath.Clean(dir) != filepath.Clean(f.out) {
			again = append(again, "--known", dir)
		}
	}
	return slices.DeleteFunc(again, func(arg string) bool { return arg == "" })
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

func (r fuzzResult) print(w io.Writer) {
	for i, g := range r.Groups {
		fmt.Fprint(w, r.Findings[i].Text())
		g.print(w)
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
	for _, use := range r.Waivers {
		covered := "covered nothing in any case"
		if use.Rows > 0 {
			covered = fmt.Sprintf("covered %s, up to %.3f", count(use.Rows, "row"), use.Largest)
		}
		fmt.Fprintf(w, "  %-12s %s\n", "waiver", finding.Printable(fmt.Sprintf("%s (%s) %s", use.Rule, use.Reason, covered)))
	}
	if r.Audit != nil { // what an audit can reach is up to its level
		r.Audit.print(w)
	} else {
		r.Reach.print(w)
	}
	if r.Pool != nil {
		fmt.Fprintf(w, "  %-12s %s played first, %d added\n", "pool", count(r.Pool.Played, "case"), r.Pool.Added)
	}
	r.printRemarks(w)
	fmt.Fprintf(w, "  %-12s %s\n", "again", finding.Printable(r.Again))
	r.printReport(w)
	if r.Against != nil {
		r.Against.print(w, r.Cases)
	}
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
