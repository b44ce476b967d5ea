package props

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/retick/retick/internal/nearest"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// Options adjusts a [Checker]. The zero value applies every invariant and expectation.
type Options struct {
	// Rules are added to the built-in ones.
	Rules []Rule
	// Only, if not empty, names the rules to apply; [sim.RuleExpect] stands for the expectations.
	Only []string
	// StopAtFirst makes the checker return [ErrStopped] once it has a finding.
	StopAtFirst bool
	// Slack is how far, in centimetres, a row's position may be from the true one, as in a log of rounded numbers.
	// Every tolerance of distance grows by it.
	Slack float64
}

// ErrStopped is how a checker ends a run at its first finding. [Checker.Finish] takes it as no error.
var ErrStopped = errors.New("stopped at the first finding")

// Checker judges one match as it streams by, in memory that doesn't grow with its length. It takes entries or bare
// rows, in order of time. It is not safe for concurrent use.
type Checker struct {
	*match
	options  Options
	trials   []*trial
	expects  *expectations
	findings findings
	nodes    map[string]*node
	rows     int64
}

// NewChecker returns a checker for a match of the game. It refuses a scenario that names a rule or a rule's setting
// that doesn't exist.
func NewChecker(game *sim.Game, scenario *sim.Scenario, options Options) (*Checker, error) {
	m, err := newMatch(game, scenario, options.Slack)
	if err != nil {
		return nil, err
	}
	rules := slices.Concat(builtIn, options.Rules)
	if err := checkNames(rules, &scenario.Checks, options.Only); err != nil {
		return nil, err
	}
	c := &Checker{match: m, options: options, nodes: map[string]*node{}}
	for i := range rules {
		tr, err := newTrial(&rules[i], &scenario.Checks, options.Only, &c.findings)
		if err != nil {
			return nil, err
		}
		c.trials = append(c.trials, tr)
	}
	c.expects = newExpectations(scenario, options.Only, &c.findings)
	return c, nil
}

func checkNames(rules []Rule, checks *sim.Checks, only []string) error {
	var known []string
	for _, rule := range rules {
		switch {
		case rule.Name == "" || rule.Watch == nil && rule.watch == nil:
			return fmt.Errorf("rule %q needs a Name and a Watch", rule.Name)
		case slices.Contains(known, rule.Name) || rule.Name == sim.RuleExpect:
			return fmt.Errorf("there are two rules named %q", rule.Name)
		}
		known = append(known, rule.Name)
	}
	err := errors.Join(
		checkKnown(slices.Sorted(maps.Keys(checks.Rules)), known),
		checkKnown(only, append(known, sim.RuleExpect)))
	if err == nil && checks.KnownFailure != nil && checks.KnownFailure.Rule != "" {
		return checkKnown([]string{checks.KnownFailure.Rule}, append(known, sim.RuleExpect, sim.RuleGolden, sim.RuleReplay))
	}
	return err
}

func checkKnown(names, known []string) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no rule %q; the nearest is %q", name, nearest.Name(name, known))
		}
	}
	return nil
}

// Write judges one tick of one node, which makes a checker a [recorder.Sink].
func (c *Checker) Write(e *recorder.Entry) error {
	n := c.node(e.Node)
	for i := range e.Rows {
		if err := c.take(n, &e.Rows[i]); err != nil {
			return err
		}
	}
	return c.stop()
}

// WriteRow judges one row. Without entries, the restore rule is not checked.
func (c *Checker) WriteRow(row *sim.Row) error {
	if err := c.take(c.node(row.Node), row); err != nil {
		return err
	}
	return c.stop()
}

func (c *Checker) stop() error {
	if c.options.StopAtFirst && len(c.findings.list) > 0 {
		return ErrStopped
	}
	return nil
}

func (c *Checker) take(n *node, row *sim.Row) error {
	c.rows++
	t := n.find(row.Entity)
	if t == nil {
		t = &track{match: c.match, row: row}
		n.add(row.Entity, t)
		for _, tr := range c.trials {
			if tr.runs() {
				if w := tr.rule.watcher(tr, t); w != nil {
					t.watchers = append(t.watchers, posted{tr, w})
				}
			}
		}
		t.expects = c.expects.about(row)
	}
	t.row = row
	for _, w := range t.watchers {
		if w.has(row, w.rule.Needs) {
			w.watcher()
		}
	}
	for _, e := range t.expects {
		e.take(t)
	}
	t.kept = *row
	t.before = &t.kept
	return nil
}

// Finish ends the match and returns the report. Give it the error, if any, with which the run ended: [ErrStopped] is
// dropped, a node's crash becomes a finding of the finite rule, and any other is returned.
func (c *Checker) Finish(runErr error) (*Report, error) {
	if runErr != nil && !errors.Is(runErr, ErrStopped) {
		return nil, runErr
	}
	report := &Report{Rows: c.rows}
	for _, tr := range c.trials {
		report.Outcomes = append(report.Outcomes, tr.outcome())
	}
	if len(c.scenario.Expects) > 0 {
		report.Outcomes = append(report.Outcomes, c.expects.finish(runErr == nil))
	}
	report.Findings, report.Omitted = c.findings.list, c.findings.omitted
	return report, nil
}

func (c *Checker) node(name string) *node {
	n := c.nodes[name]
	if n == nil {
		n = &node{tracks: map[string]*track{}}
		c.nodes[name] = n
	}
	return n
}
