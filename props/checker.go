package props

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// Options adjusts a [Checker]. The zero value applies every invariant and expectation.
type Options struct {
	// Rules are added to the built-in ones.
	Rules []Rule
	// Only, if not empty, names the rules to apply; [sim.RuleExpect] stands for the expectations.
	Only []string
	// AllRules also applies the two-sided rules, such as flight and jump, which otherwise run only where they are named.
	AllRules bool
	// Profile gives the rules their limits and the game's conventions, and its waivers apply. Without one, a game that runs
	// is measured as far as the two-sided rules need, and a bare log is held to what the game declares.
	Profile *Profile
	// Waivers are added to the scenario's own.
	Waivers []sim.Waiver
	// Known lists findings that are on record. Those that one of them covers ([sim.Finding.Covers]) go to [Report.Known],
	// and neither fail nor stop the match.
	Known []sim.Finding
	// StopAtFirst makes the checker return [ErrStopped] once it has a finding.
	StopAtFirst bool
	// Slack is how far, in centimetres, a row's position may be from the true one, as in a log of rounded numbers.
	// Every tolerance of distance grows by it.
	Slack float64
	// Observe, if set, hears of the rows that each rule passes over, and of what it expects of the others. It slows the
	// checker, and changes no verdict.
	Observe func(Observation)
}

// ErrStopped is how a checker ends a run at its first finding. [Checker.Finish] takes it as no error.
var ErrStopped = errors.New("stopped at the first finding")

// Checker judges one match as it streams by, in memory that doesn't grow with its length. It takes entries or bare
// rows, in order of time, and must be ended by [Checker.Finish]. It is not safe for concurrent use.
type Checker struct {
	match       *match
	stopAtFirst bool
	runs        []*ruleRun
	restorer    *restorer
	expects     *expectations
	findings    findings
	rows        int64

	// pending are bare rows of one tick, and advanced the tracks of the tick being judged.
	pending  []sim.Row
	advanced []*track
}

// NewChecker returns a checker for a match of the game. It refuses a scenario that names a rule or a rule's setting
// that doesn't exist.
func NewChecker(game *sim.Game, scenario *sim.Scenario, options Options) (*Checker, error) {
	m, err := newMatch(game, scenario, options.Slack)
	if err != nil {
		return nil, err
	}
	rules := withBuiltIn(options.Rules)
	if err := checkNames(rules, &scenario.Checks, options.Only); err != nil {
		return nil, err
	}
	waivers := slices.Concat(scenario.Waivers, options.Waivers)
	if options.Profile != nil {
		if err := m.useProfile(options.Profile); err != nil {
			return nil, fmt.Errorf("the profile: %w", err)
		}
		waivers = append(waivers, options.Profile.Waivers...)
	}
	if err := checkWaivers(rules, waivers, len(scenario.Waivers)); err != nil {
		return nil, err
	}
	c := &Checker{match: m, stopAtFirst: options.StopAtFirst}
	m.strict, m.observer = options.AllRules, newObserver(options.Observe)
	c.findings = newFindings(m, waivers, options.Known)
	for i := range rules {
		rr, err := newRuleRun(&rules[i], &scenario.Checks, &options, &c.findings)
		if err != nil {
			return nil, err
		}
		c.runs = append(c.runs, rr)
		m.keepsPaths = m.keepsPaths || rr.enabled() && rr.rule.looksBack
	}
	penetration, grounded := c.runOf(&penetrationRule).values, c.runOf(&groundedRule).values
	m.limits = touchLimits{
		sunk: penetration["tolerance"] + m.slack, bodySunk: penetration["body_tolerance"] + m.slack,
		hover: m.traits.FloorGap + grounded["tolerance"] + m.slack, slide: grounded["slide"],
	}
	m.ownRules = len(options.Rules) > 0
	c.restorer = newRestorer(c.runOf(&restoreRule), m)
	c.expects = newExpectations(scenario, options.Only, &c.findings)
	return c, nil
}

func (c *Checker) runOf(rule *Rule) *ruleRun {
	return c.runs[slices.IndexFunc(c.runs, func(rr *ruleRun) bool { return rr.rule.Name == rule.Name })]
}

// Run plays a scenario and judges it. The sinks, if any, get each entry first.
func Run(ctx context.Context, game *sim.Game, scenario *sim.Scenario, options Options, sinks ...recorder.Sink) (*Report, error) {
	c, err := NewChecker(game, scenario, options)
	if err != nil {
		return nil, err
	}
	c.match.ctx = ctx
	return c.Finish(replay.Run(ctx, game, scenario, replay.Options{Keyframes: c.Keyframes()}, recorder.SinkFunc(func(e *recorder.Entry) error {
		for _, sink := range sinks {
			if err := sink.Write(e); err != nil {
				return err
			}
		}
		return c.Write(e)
	})))
}

// Keyframes returns how often the restore rule would like an entry to carry its node's state, or zero if it is off.
func (c *Checker) Keyframes() time.Duration {
	if !c.restorer.enabled() {
		return 0
	}
	// Saving is dear, and a long match soon stops sampling as often as it did at first.
	const leastSamples = 12
	return min(max(c.restorer.first, c.match.scenario.Duration/leastSamples), c.restorer.every)
}

// Diverged tells the checker that from now on each node is fed packets that the others would no longer have sent, as in
// an isolated replay after its first difference. The rules that compare nodes stop.
func (c *Checker) Diverged() { c.match.diverged = true }

// Write judges one tick of one node, which makes a checker a [recorder.Sink]. The entry must be of the game's present
// code, since the restore rule runs it again.
func (c *Checker) Write(e *recorder.Entry) error {
	n := c.match.node(e.Node)
	n.tick(e.Frame.Start, e.Frame.End)
	c.match.overhear(n, e)
	c.judge(n, e.Rows)
	if err := c.restorer.take(e); err != nil {
		return err
	}
	return c.stop()
}

// maxPending bounds the rows that are held back until their tick is complete.
const maxPending = 4096

// WriteRow judges one row, once the others of its tick have come. Without entries, the restore rule is not checked.
func (c *Checker) WriteRow(row *sim.Row) error {
	if len(c.pending) > 0 && (row.Node != c.pending[0].Node || row.Time != c.pending[0].Time ||
		row.Entity == c.pending[0].Entity || len(c.pending) == maxPending) {
		c.flush()
	}
	c.pending = append(c.pending, *row)
	return c.stop()
}

func (c *Checker) flush() {
	if len(c.pending) == 0 {
		return
	}
	n, end := c.match.node(c.pending[0].Node), c.pending[0].Time
	if len(n.tracks) == 0 {
		n.tick(end, end)
	} else if end != n.end {
		n.tick(n.end, end)
	}
	c.judge(n, c.pending)
	c.pending = c.pending[:0]
}

func (c *Checker) stop() error {
	if c.stopAtFirst && len(c.findings.reported.list) > 0 {
		return ErrStopped
	}
	return nil
}

// judge takes in all the rows of a tick before it judges any, so that each entity finds the others up to date.
func (c *Checker) judge(n *node, rows []sim.Row) {
	c.rows += int64(len(rows))
	c.advanced = c.advanced[:0]
	c.match.forget(n)
	for i := range rows {
		row := &rows[i]
		t := n.find(row.Entity, i)
		if t == nil {
			t = c.match.newTrack(n, row)
			t.expects = c.expects.about(row)
		}
		t.advance(row)
		c.advanced = append(c.advanced, t)
	}
	for _, t := range c.advanced {
		t.remember()
	}
	for _, t := range c.advanced {
		c.apply(t)
	}
}

func (c *Checker) apply(t *track) {
	if t.observer != nil {
		t.observer.begin(t)
	}
	if t.broken {
		// No other rule can compute with the row.
		if finite := c.runOf(&finiteRule); finite.enabled() {
			finite.judged++
			finite.fail(t.row, notFinite(t.row))
		}
		for i := range t.watchers {
			if w := &t.watchers[i]; w.rule.Name != finiteName {
				w.passOver("a number in the row is not finite")
			}
		}
	} else {
		if t.first {
			c.startWatchers(t)
		}
		for i := range t.watchers {
			if w := &t.watchers[i]; w.has(t.row, w.rule.Needs) {
				w.watcher()
			}
		}
	}
	for _, e := range t.expects {
		e.take(t)
	}
}

func (c *Checker) startWatchers(t *track) {
	t.watchers = make([]ruleWatcher, 0, len(c.runs))
	for _, rr := range c.runs {
		if !rr.enabled() || t.onlyDrawn(rr) {
			continue
		}
		if w := rr.rule.watcher(rr, t); w != nil {
			t.watchers = append(t.watchers, ruleWatcher{rr, w})
		}
	}
}

// Finish ends the match and returns the report. Give it the error, if any, with which the run ended: [ErrStopped] is
// dropped, a [*replay.Crash] becomes a finding of the finite rule, and any other is returned.
func (c *Checker) Finish(runErr error) (*Report, error) {
	if c.stop() == nil {
		c.flush()
	}
	closeErr := c.restorer.finish()
	if runErr == nil {
		runErr = c.conclude()
	}
	// Nothing can be said of a match that didn't finish, so a crash is a finding even where the rule is off.
	if crash, ok := errors.AsType[*replay.Crash](runErr); ok {
		c.runOf(&finiteRule).fail(&sim.Row{Node: crash.Node, Tick: crash.Tick, Time: crash.Time}, crashed(crash))
	} else if runErr != nil && !errors.Is(runErr, ErrStopped) {
		return nil, runErr
	} else if closeErr != nil {
		return nil, closeErr
	}
	report := &Report{Rows: c.rows}
	for _, rr := range c.runs {
		report.Outcomes = append(report.Outcomes, rr.outcome())
		report.PassedOver = append(report.PassedOver, rr.passedOver...)
	}
	if len(c.match.scenario.Expects) > 0 {
		report.Outcomes = append(report.Outcomes, c.expects.finish(runErr == nil))
	}
	c.findings.fill(report)
	return report, nil
}
