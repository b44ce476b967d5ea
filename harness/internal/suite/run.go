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
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/rows"
)

// Runner runs cases. It is safe for concurrent use.
type Runner struct {
	Opener *source.Opener
	Rules  []props.Rule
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
	src, err := r.Open(c)
	if err != nil {
		return err
	}
	defer src.Close()
	result.Mode = src.Mode()
	return (&attempt{Runner: r, Case: c, source: src, result: result}).run(ctx)
}

// Open opens a case, as its logs if it has any. The caller closes it.
func (r *Runner) Open(c Case) (*source.Source, error) {
	src, err := r.Opener.Open(c.Path)
	if err != nil {
		return nil, err
	}
	if err := src.Playable(); err != nil {
		src.Close()
		return nil, err
	}
	if len(c.Logs) == 0 {
		return src, nil
	}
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
	return r.Opener.OpenLogs(options.For(r.Opener.Game, src.Scenario), c.Logs...).PlayedIn(src), nil
}

// attempt is one run of one case.
type attempt struct {
	*Runner
	Case
	source *source.Source
	result *Result
}

func (a *attempt) run(ctx context.Context) error {
	known := a.source.Scenario.KnownFailure
	trial := source.Trial{Checks: props.Options{Rules: a.Rules}}
	if len(a.Logs) > 0 {
		trial.Checks.Slack = a.source.Scenario.Tolerances["pos"]
	}
	var check *golden.Check
	// Rows that break a rule can't be approved, so a case that is known to break one has no use for a golden.
	if known == nil || known.Rule == sim.RuleGolden {
		var err error
		options := golden.Options{Tolerances: a.source.Scenario.Tolerances, Update: a.Update && known == nil}
		if check, err = golden.NewCheck(a.Golden(), options); err != nil {
			return err
		}
		defer check.Close()
		trial.Sinks = []recorder.Sink{check}
	}
	report, err := a.source.Judge(ctx, trial)
	if err != nil {
		return err
	}
	a.result.Rules = finding.RulesOf(report)
	a.add(report.Findings...)
	a.note(report)
	if check != nil && (report.Rows > 0 || report.Passed()) {
		if err := a.compare(check, report, a.Update && known == nil); err != nil {
			return err
		}
	}
	if known != nil {
		a.excuse(known)
	}
	return nil
}

func (a *attempt) add(findings ...sim.Finding) {
	for _, f := range findings {
		a.result.Findings = append(a.result.Findings, finding.Of(a.label(), a.See(a.Case, f), f)...)
	}
}

func (a *attempt) note(report *props.Report) {
	for _, rule := range a.result.Rules.With(props.Waived) {
		a.result.Notes = append(a.result.Notes, fmt.Sprintf("%s waived: %s", rule.Rule, rule.Reason))
	}
	if report.Omitted > 0 {
		a.result.Notes = append(a.result.Notes, finding.Count(report.Omitted, "more finding")+" not shown")
	}
}

// compare adds the golden's finding, or with update approves the rows.
func (a *attempt) compare(check *golden.Check, report *props.Report, update bool) error {
	verdict, err := check.Finish()
	if err != nil {
		return fmt.Errorf("%s: %w", a.Path, err)
	}
	a.result.Rows, a.result.Change = verdict.Rows, finding.ChangeOf(verdict.Difference)
	switch {
	case verdict.Finding == nil:
		return nil
	case verdict.Finding.Field == "row" && slices.ContainsFunc(report.Findings, isCrash):
		a.result.Change = nil // of course the rows after a crash are missing
		return nil
	case update && report.Passed():
		a.result.Status, a.result.Rows = Updated, report.Rows
		return check.Approve()
	case update:
		a.result.Notes = append(a.result.Notes, "its golden was not updated, since it breaks a rule or an expectation")
		return nil
	}
	f := finding.Of(a.label(), a.See(a.Case, *verdict.Finding), *verdict.Finding)[0]
	if report.Passed() {
		f.Accept = a.Accept
	}
	if f.Cause == "" {
		f.Cause = a.source.Changes()
	}
	// The first difference comes no later than whatever it broke, so it leads.
	a.result.Findings = slices.Insert(a.result.Findings, 0, f)
	return nil
}

func isCrash(f sim.Finding) bool { return f.Rule == "finite" && f.Entity == "" }

// excuse drops the findings that the case is known for, and makes it one if there are none.
func (a *attempt) excuse(known *sim.KnownFailure) {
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
