package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/internal/nearest"
	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// Rule is that of a finding that two runs differ, where neither is approved.
const Rule = "difference"

// RuleNamed returns the rule that a user means by a name. A fuzzed difference from another build has a name of its own.
func RuleNamed(name string) string {
	if name == fuzz.RuleDiff {
		return Rule
	}
	return name
}

// Sources compares a source with the one that is wanted. With none it compares two of the source's nodes, or else the
// source with itself without its overrides, or else a replay with its recording.
func Sources(ctx context.Context, want, got *source.Source, o job.DiffOptions) (*job.Difference, error) {
	name := WantedName(want, o)
	switch {
	case want != nil:
	case o.WantNode != o.GotNode:
		want = got
	case len(got.Sets()) > 0 && !got.Bare():
		if got.Kind == source.Recording && !got.Played() {
			got = got.As(job.AsTested)
		}
		before, err := got.Unchanged(ctx)
		if err != nil {
			return nil, err
		}
		defer before.Close()
		want = before
	case got.Kind == source.Recording && got.Played() && o.Entity == "" && !o.ByMove && o.Tolerance == 0 && len(o.Tolerances) == 0:
		return Recording(ctx, got, replay.Options{Node: o.GotNode, From: o.From, To: o.To})
	case got.Kind == source.Recording && !got.Played():
		return nil, errors.New("give a second source, two --nodes, or a --set to compare with, or replay the recording")
	default:
		return nil, errors.New("give a second source, two --nodes, or a --set to compare with")
	}
	d, err := Between(ctx, want, got, Options{DiffOptions: o}, Rule, "differs from "+name)
	if err == nil && !want.Played() && !got.Played() && slices.ContainsFunc(got.Sets(), func(set string) bool { return strings.HasPrefix(set, "tuning.") }) {
		d.Warnings = append(d.Warnings, "--set tuning changes neither side, since both are read and not played")
	}
	return d, err
}

// WantedName says in words what [Sources] compares with.
func WantedName(want *source.Source, o job.DiffOptions) string {
	switch crosses := o.WantNode != o.GotNode; {
	case want == nil && crosses:
		return "its view on " + o.WantNode
	case want == nil:
		return "the match without --set"
	case crosses:
		return want.Name + " on " + o.WantNode
	}
	return want.Name
}

// Between is [Rows] for two sources. It decides how strictly they are compared, so that all jobs agree on that. A log is
// read in the light of the other side's scenario, and a crash is a finding.
func Between(ctx context.Context, want, got *source.Source, o Options, rule, message string) (_ *job.Difference, err error) {
	want, got = want.PlayedIn(got), got.PlayedIn(want)
	if o.WantNode != o.GotNode {
		want, got = want.OnNode(o.WantNode), got.OnNode(o.GotNode)
	}
	o.Loose = want.Foreign() || got.Foreign()
	var own map[string]float64
	if sc := cmp.Or(got.Scenario, want.Scenario); sc != nil && (o.Loose || want.Kind == source.Golden || got.Kind == source.Golden) {
		own = sc.Tolerances
	}
	if o.Tolerances, err = Tolerances(own, o.DiffOptions); err != nil {
		return nil, err
	}
	o.NewFieldsPass = want.Kind == source.Recording && !want.Played() && got.Played()
	d, err := Rows(want.Rows(ctx), got.Rows(ctx), o, rule, message)
	remarks := source.Remarks(want, got)
	d.Warnings, d.Notes = append(remarks.Warnings, d.Warnings...), remarks.Notes
	return withCrash(got, d, err)
}

// Tolerances puts those that were asked for on top of a scenario's own.
func Tolerances(own map[string]float64, o job.DiffOptions) (map[string]float64, error) {
	all := map[string]float64{}
	if o.Tolerance == 0 {
		maps.Copy(all, own)
	} else {
		for _, field := range []string{"pos", "vel", "rot", "shown", "spin", "height", "cap", "extra"} {
			all[field] = o.Tolerance
		}
	}
	maps.Copy(all, o.Tolerances)
	for _, field := range slices.Sorted(maps.Keys(all)) {
		if _, asked := o.Tolerances[field]; asked && !isRowField(field) {
			return nil, fmt.Errorf("--tolerance: a row has no field %q; the nearest is %q", field, nearest.Name(field, rowfield.Names()))
		}
		if !(all[field] >= 0) {
			return nil, fmt.Errorf("--tolerance %v: give a number that isn't negative", all[field])
		}
	}
	return all, nil
}

// isRowField reports whether a name is that of a field, or of a group of them.
func isRowField(name string) bool {
	name += "."
	return strings.HasPrefix(name, rowfield.ExtraPrefix) || strings.HasPrefix(name, rowfield.InputPrefix) ||
		slices.ContainsFunc(rowfield.Names(), func(field string) bool { return strings.HasPrefix(field+".", name) })
}

// withCrash adds the crash that ended a comparison, if one did, to its findings.
func withCrash(src *source.Source, d *job.Difference, ended error) (*job.Difference, error) {
	if crash, crashed := errors.AsType[*replay.Crash](ended); crashed {
		var found []sim.Finding
		found, ended = src.CrashFindings(crash)
		d.Findings = append(d.Findings, found...)
	}
	if ended != nil {
		return nil, ended
	}
	return d, nil
}

// Recording compares a replay with its recording in every bit, packets included. The sinks get the replay's ticks.
func Recording(ctx context.Context, src *source.Source, options replay.Options, sinks ...recorder.Sink) (*job.Difference, error) {
	var comparer replay.Comparer
	var apart growth
	err := src.Replay(ctx, options, func(recorded, got *recorder.Entry) error {
		comparer.AddEntries(recorded, got)
		apart.addEntries(recorded, got)
		return source.FanOut(sinks).Write(got)
	})
	d := &job.Difference{Compared: comparer.Result(), Largest: apart.largest, Growth: apart.line(), Remarks: source.Remarks(src)}
	if f, differs := d.Compared.Finding(sim.RuleReplay, "differs from its recording"); differs {
		f.Cause = src.Changes()
		d.Findings = []sim.Finding{f}
	} else if span := src.Summary.Total(); err == nil && d.Compared.Rows == 0 {
		err = fmt.Errorf("no row to compare: %s runs from %.3f s to %.3f s", src.Name, span.From.Seconds(), span.To.Seconds())
	}
	if src.Kind == source.Recording && src.Recording.Header().Lean {
		d.Notes = append(d.Notes, "the recording is lean, so hashes were compared, which name the tick but not the field")
	}
	return withCrash(src, d, err)
}

// Golden is a source's rows on their way past its golden. Give it to [source.Source.Judge] as a sink.
type Golden struct {
	*golden.Check
	src *source.Source
}

// NewGolden starts the comparison. With update, the rows are kept so that they can be approved. Close it.
func NewGolden(src *source.Source, update bool) (*Golden, error) {
	check, err := golden.NewCheck(src.GoldenFile, golden.Options{Tolerances: src.Scenario.Tolerances, Update: update})
	return &Golden{check, src}, err
}

// Result ends the comparison, given the verdict on the same rows.
func (g *Golden) Result(verdict *job.Verdict) (golden.Result, error) {
	if verdict.Rows == 0 {
		return golden.Result{}, nil // the verdict has the reason
	}
	result, err := g.Finish()
	switch f := result.Finding; {
	case f == nil:
	case f.Field == "row" && slices.ContainsFunc(verdict.Findings, IsCrash):
		// The rows after a crash are missing, of course.
		result = golden.Result{Difference: replay.Difference{Rows: result.Rows}}
	default:
		f.Cause = cmp.Or(f.Cause, g.src.Changes())
	}
	return result, err
}

// IsCrash reports whether a finding is that the game panicked or hung.
func IsCrash(f sim.Finding) bool { return f.Rule == "finite" && f.Entity == "" }
