package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/rows"
)

// Runner runs cases. It is safe for concurrent use.
type Runner struct {
	Opener *source.Opener
	// AllRules applies the two-sided rules even to cases that have no profile.
	AllRules bool
	// Update approves the rows of a case that breaks no rule or expectation.
	Update bool
	// See returns the command that shows a finding again, and Accept is the one that approves new rows.
	See    func(Case, sim.Finding) string
	Accept string
}

// RunAll runs the cases on all cores, and calls done after each.
func (r *Runner) RunAll(ctx context.Context, cases []Case, done func()) Results {
	results := make(Results, len(cases))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, i := range longestFirst(cases) {
		group.Go(func() error {
			results[i] = r.Run(ctx, cases[i])
			done()
			return nil
		})
	}
	_ = group.Wait() // each result holds its own error
	// An override of every body need match in only part of a corpus.
	noBody := func(warning string) bool { return strings.HasSuffix(warning, source.NoBody) }
	if slices.ContainsFunc(results, func(r Result) bool { return r.Status != Broken && !slices.ContainsFunc(r.Warnings, noBody) }) {
		for i := range results {
			results[i].Warnings = slices.DeleteFunc(results[i].Warnings, noBody)
		}
	}
	return results
}

// longestFirst orders cases by the size of their goldens, so that no core is left with a long one at the end.
func longestFirst(cases []Case) []int {
	const compression = 8
	order, sizes := make([]int, len(cases)), make([]int64, len(cases))
	for i, c := range cases {
		order[i] = i
		path := golden.Path(c.Golden())
		if info, err := os.Stat(path); err == nil && path == c.Golden() {
			sizes[i] = info.Size()
		} else if err == nil {
			sizes[i] = info.Size() * compression
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(sizes[j], sizes[i]) })
	return order
}

// RulesHint is the line that tells how to turn on the rules that some of the cases are run without, if any are.
func (r *Runner) RulesHint(cases []Case, orElse string) []string {
	if r.AllRules || !slices.ContainsFunc(cases, func(c Case) bool { return source.ProfileFile(c.Path) == "" }) {
		return nil
	}
	return []string{"the two-sided rules, such as flight and jump, are off: to turn them on, write a profile.toml with the command profile --update, or " + orElse}
}

// Run runs one case.
func (r *Runner) Run(ctx context.Context, c Case) Result {
	started := time.Now()
	result := Result{Name: c.Name, Case: c.label(), Status: Passed}
	if err := r.run(ctx, c, &result); err != nil {
		result.Status, result.Error = Broken, err.Error()
	} else if len(result.Findings) > 0 {
		result.Status = Failed
	}
	result.Seconds = time.Since(started).Seconds()
	return result
}

func (r *Runner) run(ctx context.Context, c Case, result *Result) (err error) {
	defer func() {
		// A user's rule may panic, on a goroutine that nothing else guards.
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	if err := ctx.Err(); err != nil {
		return err
	}
	// To approve another game's rows would lose the corpus's own.
	if err := r.Opener.CheckGame(source.ProfileFile(c.Path)); err != nil && len(c.Logs) == 0 {
		return err
	}
	src, err := r.Open(ctx, c)
	if err != nil {
		return err
	}
	defer src.Close()
	result.Mode = src.Mode()
	return (&attempt{Runner: r, Case: c, source: src, result: result}).run(ctx)
}

// Open opens a case as it is tested: as its logs if it has any, and else played on today's code. The caller closes it.
func (r *Runner) Open(ctx context.Context, c Case) (*source.Source, error) {
	src, err := r.Opener.Open(ctx, c.Path, job.OpenOptions{Replay: job.AsTested})
	if err == nil && len(c.Logs) > 0 {
		src, err = r.openLogs(ctx, c, src)
	}
	if err == nil {
		src.GoldenFile, src.BasicRules = c.Golden(), !r.AllRules && source.ProfileFile(c.Path) == ""
	}
	return src, err
}

func (r *Runner) openLogs(ctx context.Context, c Case, src *source.Source) (*source.Source, error) {
	stem := strings.TrimSuffix(c.Path, ".toml")
	options, err := rows.LoadOptions(stem + logOptionsSuffix)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	nodes := map[string]string{}
	for _, log := range c.Logs {
		// NAME.NODE.csv and NAME.NODE.log.csv both name the node that wrote them.
		middle := strings.TrimSuffix(strings.TrimSuffix(log[len(stem):], filepath.Ext(log)), ".log")
		if node := strings.TrimPrefix(middle, "."); node == sim.ServerName || src.Scenario.Player(node) != nil {
			nodes[log] = node
		} else if node == "" {
			nodes[log] = sim.ServerName
		}
	}
	if len(options.Nodes) == 0 {
		options.Nodes = nodes
	}
	logs, err := r.Opener.Open(ctx, c.Logs[0], job.OpenOptions{With: c.Logs[1:], Log: options})
	if err != nil {
		return nil, err
	}
	return logs.PlayedIn(src), nil
}

// attempt is one run of one case.
type attempt struct {
	*Runner
	Case
	source *source.Source
	result *Result
}

func (a *attempt) run(ctx context.Context) (err error) {
	known := a.source.Scenario.KnownFailure
	update := a.Update && known == nil
	var options job.JudgeOptions
	var check *diff.Golden
	// Rows that break a rule can't be approved, so a case that is known to break one has no use for a golden.
	if known == nil || known.Rule == sim.RuleGolden {
		if check, err = diff.NewGolden(a.source, update); err != nil {
			return err
		}
		defer check.Close()
		options.Sinks = []recorder.Sink{check}
	}
	verdict, err := a.source.Judge(ctx, options)
	if err != nil {
		return err
	}
	a.add(verdict.WorstFirst()...)
	a.note(verdict)
	if check != nil {
		if err := a.compare(check, verdict, update); err != nil {
			return err
		}
	}
	if known != nil {
		a.allowKnown(known)
	}
	return nil
}

func (a *attempt) add(findings ...sim.Finding) {
	for _, f := range findings {
		a.result.Findings = append(a.result.Findings, finding.Of(a.label(), a.See(a.Case, f), f)...)
	}
}

func (a *attempt) note(verdict *job.Verdict) {
	r := a.result
	r.Rules, r.Warnings, r.Notes = finding.RulesOf(&verdict.Report), verdict.Warnings, verdict.Notes
	for _, rule := range r.Rules.With(props.Waived) {
		r.Notes = append(r.Notes, fmt.Sprintf("%s waived: %s", rule.Rule, rule.Reason))
	}
	for _, line := range r.Rules.Waived() {
		r.Notes = append(r.Notes, "waived "+line)
	}
	if verdict.Omitted > 0 {
		r.Notes = append(r.Notes, finding.Count(verdict.Omitted, "more finding")+" not shown")
	}
}

// compare adds the golden's finding, or with update approves the rows.
func (a *attempt) compare(check *diff.Golden, verdict *job.Verdict, update bool) error {
	compared, err := check.Result(verdict)
	if err != nil {
		return fmt.Errorf("%s: %w", a.Path, err)
	}
	a.result.Rows, a.result.Change = compared.Rows, finding.ChangeOf(compared.Difference)
	approvable := verdict.Passed() && !a.source.Doubtful()
	switch {
	case compared.Finding == nil:
		return nil
	case update && approvable:
		a.result.Status, a.result.Rows = Updated, verdict.Rows
		return check.Approve()
	case update && !verdict.Passed():
		a.result.Notes = append(a.result.Notes, "its golden was not updated, since it breaks a rule or an expectation")
		return nil
	case update:
		a.result.Notes = append(a.result.Notes, "its golden was not updated, since its log looks misread: give its units in "+
			strings.TrimSuffix(filepath.ToSlash(a.Path), ".toml")+logOptionsSuffix)
	}
	f := finding.Of(a.label(), a.See(a.Case, *compared.Finding), *compared.Finding)[0]
	if approvable {
		f.Accept = a.Accept
	}
	// The first difference comes no later than whatever it broke, so it leads.
	a.result.Findings = slices.Insert(a.result.Findings, 0, f)
	return nil
}

// allowKnown drops the findings that the case is known for, and makes it one if there are none.
func (a *attempt) allowKnown(known *sim.KnownFailure) {
	r, before := a.result, len(a.result.Findings)
	r.Findings = slices.DeleteFunc(r.Findings, func(f finding.Finding) bool {
		return (known.Rule == "" || f.Rule == known.Rule) && (f.Rule != sim.RuleGolden || f.Field != "")
	})
	if len(r.Findings) < before {
		r.Status = Known
		r.Notes = append(r.Notes, fmt.Sprintf("known to break %s: %s", cmp.Or(known.Rule, "a rule"), known.Reason))
		return
	}
	a.add(sim.Finding{
		Rule: "known-failure", Kind: "fixed",
		Message: fmt.Sprintf("it is marked as breaking %s, and doesn't", cmp.Or(known.Rule, "a rule")),
		Then:    "if the fault is fixed, take known_failure out and approve a golden",
	})
}
