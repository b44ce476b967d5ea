package bisect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/lineup"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// takes reports whether the options let a finding be followed.
func (o *Options) takes(found sim.Finding) bool {
	return (o.Node == "" || o.Node == found.Node) && (o.Entity == "" || o.Entity == found.Entity) &&
		(o.Field == "" || strings.HasPrefix(found.Field+".", o.Field+".")) &&
		found.Time >= o.From && (o.To == 0 || found.Time <= o.To)
}

// target is the one finding that makes a commit bad: a broken rule, or else one wrong value.
type target struct {
	sim.Finding
	// differs is set for a value, and wrong is then the bad commit's row, or nil if it lacks one.
	differs bool
	wrong   *sim.Row
}

// chooseTarget prefers a rule that only the bad commit breaks, then its first difference from the approved rows, then
// its first difference from the good commit.
func chooseTarget(ctx context.Context, o *Options, subject *subject, good, bad *commitRun) (*target, error) {
	for _, f := range bad.findings {
		goal := &target{Finding: f.Finding}
		if (o.Rule == "" || o.Rule == f.Rule) && o.takes(f.Finding) && !goal.among(good.findings) {
			return goal, nil
		}
	}
	if !slices.Contains([]string{"", diff.Rule, sim.RuleGolden, sim.RuleReplay}, o.Rule) {
		return nil, fmt.Errorf("the bad commit has no finding of the rule %q that the good one lacks", o.Rule)
	}
	if approved, rule, name := subject.approved(); approved != nil {
		goal, err := firstDifference(o, subject, approved.Rows(ctx), bad, rule, "differs from its "+name)
		if err != nil {
			return nil, err
		}
		if goal != nil {
			if shown, err := goal.shownBy(good); err != nil || !shown {
				return goal, err
			}
		}
	}
	goal, err := firstDifference(o, subject, lineup.File(good.rows), bad, diff.Rule, "differs between the good and the bad commit")
	if err == nil && goal == nil {
		err = errors.New("there is nothing to follow: the bad commit gives the same rows and findings as the good one")
		if o.Program != "" {
			err = fmt.Errorf("%w. The mover's command must name its files by paths within the repository, to start each commit's own", err)
		}
	}
	return goal, err
}

func firstDifference(o *Options, subject *subject, want lineup.Rows, bad *commitRun, rule, message string) (*target, error) {
	var goal *target
	comparer := replay.Comparer{Tolerances: subject.tolerances()}
	err := lineup.ByTime(want, lineup.File(bad.rows), func(want, got *sim.Row) bool {
		row := want
		if row == nil {
			row = got
		}
		for _, d := range comparer.Differences(want, got) {
			f := sim.Finding{Rule: rule, Message: message, Field: d.Field, Want: d.Want, Got: d.Got}.At(row)
			// State that a commit merely adds or drops is no change in movement.
			oneSided := strings.HasPrefix(d.Field, "extra.") && hasExtra(want, d.Field) != hasExtra(got, d.Field)
			if o.takes(f) && !oneSided {
				goal = &target{Finding: f, differs: true, wrong: got}
				break
			}
		}
		return goal == nil
	})
	return goal, err
}

func hasExtra(row *sim.Row, field string) bool {
	_, has := row.Extra.Get(strings.TrimPrefix(field, "extra."))
	return has
}

// among matches a broken rule whenever it happens, since other commits may shift it a little.
func (goal *target) among(findings finding.List) bool {
	return slices.ContainsFunc(findings, func(f finding.Finding) bool {
		return f.Family() == goal.Family() && f.Entity == goal.Entity &&
			(f.Rule != sim.RuleExpect || f.Node == goal.Node && f.Field == goal.Field && f.Want == goal.Want)
	})
}

// shownBy reports whether a run has the finding. A value must be the very one that the bad commit gives, so that an
// older change to the same field doesn't count.
func (goal *target) shownBy(t *commitRun) (bool, error) {
	if !goal.differs {
		return goal.among(t.findings), nil
	}
	for row, err := range lineup.File(t.rows) {
		if err != nil || row.Time > goal.Time {
			return goal.wrong == nil, err
		}
		if row.Time == goal.Time && row.Node == goal.Node && row.Entity == goal.Entity {
			differences := new(replay.Comparer).Differences(goal.wrong, row)
			return goal.wrong != nil && !slices.ContainsFunc(differences, func(d replay.FieldDifference) bool { return d.Field == goal.Field }), nil
		}
	}
	return goal.wrong == nil, nil
}

// cutShort returns the crash, if there is one, that ended a run before it could show the finding.
func (goal *target) cutShort(t *commitRun) error {
	for _, f := range t.findings {
		if diff.IsCrash(f.Finding) && f.Time <= goal.Time {
			return errors.New(f.String())
		}
	}
	return nil
}
