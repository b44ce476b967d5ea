package props

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/retick/retick/internal/nearest"
	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/sim"
)

// ruleRun is one rule in one match.
type ruleRun struct {
	rule     *Rule
	values   sim.Settings
	findings *findings
	// status and reason are set from the start for a rule that doesn't run. Otherwise reason says what was missing.
	status Status
	reason string
	judged int64
	// passedOver has an element for each reason.
	passedOver []PassedOver
	// missingReason is the reason for the fields that were last found missing, kept to save writing it for every row.
	missing       sim.RowFields
	missingReason string
}

func newRuleRun(rule *Rule, checks *sim.Checks, selection *Options, found *findings) (*ruleRun, error) {
	only := selection.Only
	options, named := checks.Rules[rule.Name]
	values, err := resolve(rule, options.Values)
	if err != nil {
		return nil, atLine(options.Line, err)
	}
	rr := &ruleRun{rule: rule, values: values, findings: found}
	switch {
	case options.Waive != "":
		rr.status, rr.reason = Waived, options.Waive
	case len(only) > 0 && !slices.Contains(only, rule.Name):
		rr.status, rr.reason = Off, "not selected"
	case len(only) == 0 && rule.OnRequest && !named:
		rr.status, rr.reason = Off, "runs on request"
	case len(only) == 0 && rule.optIn && !selection.AllRules && !named:
		rr.status, rr.reason = Off, "runs with all rules"
	}
	return rr, nil
}

// resolve puts a scenario's values on a rule's defaults.
func resolve(rule *Rule, overrides sim.Settings) (sim.Settings, error) {
	values := make(sim.Settings, len(rule.Settings))
	var names []string
	for _, s := range rule.Settings {
		values[s.Name] = s.Default
		names = append(names, s.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(overrides)) {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fmt.Errorf("rule %s has no setting %q; the nearest is %q",
				rule.Name, name, nearest.Name(name, append(names, "waive")))
		}
		if err := rule.Settings[i].Check(overrides[name]); err != nil {
			return nil, fmt.Errorf("rule %s: %w", rule.Name, err)
		}
		values[name] = overrides[name]
	}
	return values, nil
}

func (rr *ruleRun) enabled() bool { return rr.status != Waived && rr.status != Off }

// seconds returns a setting that is a time.
func (rr *ruleRun) seconds(name string) time.Duration {
	return time.Duration(math.Round(rr.values[name] * float64(time.Second)))
}

// skip notes why something could not be judged. The first reason stands.
func (rr *ruleRun) skip(reason string) {
	if rr.reason == "" {
		rr.reason = reason
	}
}

// passOver counts a row that the rule applies to but can't judge. The reason is a few fixed words.
func (rr *ruleRun) passOver(reason string) {
	if o := rr.findings.match.observer; o != nil {
		o.passOver(rr.rule.Name, reason)
	}
	for i := range rr.passedOver {
		if rr.passedOver[i].Reason == reason {
			rr.passedOver[i].Rows++
			return
		}
	}
	rr.skip(reason)
	rr.passedOver = append(rr.passedOver, PassedOver{rr.rule.Name, reason, 1})
}

// has reports whether the row carries the fields. If not, it counts the row as passed over.
func (rr *ruleRun) has(row *sim.Row, want sim.RowFields) bool {
	missing := want &^ row.Has
	if missing == 0 {
		return true
	}
	if missing != rr.missing {
		rr.missing, rr.missingReason = missing, "the rows have no field "+rowfield.Describe(missing)
		if rr.rule.gain != "" {
			rr.missingReason += ", which " + rr.rule.gain
		}
	}
	rr.passOver(rr.missingReason)
	return false
}

// passOverAll returns a watcher for a track that the rule applies to but can't judge at all.
func (rr *ruleRun) passOverAll(reason string) watcher {
	return func() { rr.passOver(reason) }
}

// fail reports a finding at a row, and gives it the circumstance of that row's entity. Call it for every row at fault:
// the report keeps the worst.
func (rr *ruleRun) fail(row *sim.Row, f sim.Finding) {
	f.Rule = rr.rule.Name
	if o := rr.findings.match.observer; o != nil {
		o.fault(row, f)
	}
	if rr.findings.take(f.At(row)) {
		rr.status = Failed
	}
}

// The units of sizes.
const (
	centimetres = "cm"
	cmPerSecond = "cm/s"
	inSeconds   = "s"
	inDegrees   = "deg"
)

// tooMuch returns a finding whose value is above its limit, with the excess as its size.
func tooMuch(kind, message, field string, limit, got float64, unit string) sim.Finding {
	return sim.Finding{Kind: kind, Message: message, Field: field, Want: atMost(limit), Got: number(got), Size: got - limit, Unit: unit}
}

// tooLittle returns a finding whose value is below its limit, with the shortfall as its size.
func tooLittle(kind, message, field string, limit, got float64, unit string) sim.Finding {
	return sim.Finding{Kind: kind, Message: message, Field: field, Want: atLeast(limit), Got: number(got), Size: limit - got, Unit: unit}
}

func (rr *ruleRun) outcome() Outcome {
	o := Outcome{Rule: rr.rule.Name, Status: rr.status, Judged: rr.judged}
	switch {
	case !rr.enabled():
		o.Reason = rr.reason
	case rr.status == Failed:
	case rr.judged > 0:
		o.Status = Passed
	default:
		rr.skip("no row gave it anything to judge")
		o.Status, o.Reason = NotChecked, rr.reason
	}
	return o
}

// number writes a measurement for people. Only zero is written as zero.
func number(x float64) string {
	if x != 0 && math.Abs(x) < 0.0005 {
		return strconv.FormatFloat(x, 'e', 1, 64)
	}
	return strconv.FormatFloat(x, 'f', 3, 64)
}

func atMost(x float64) string { return "at most " + number(x) }

func atLeast(x float64) string { return "at least " + number(x) }
