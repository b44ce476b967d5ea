// Package search sets a fuzzing campaign up from files and overrides, and says what its result amounts to.
package search

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/internal/grouping"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

var unusedByAudit = regexp.MustCompile(`^(seconds *=|body\.|player\.[^=]+\.(link|script|input)\b)`)

// Prepare gives the options the rules that hold at a path, and the opener's overrides. A level, if not empty, is the
// scenario to audit.
func Prepare(options *fuzz.Options, opener *source.Opener, level, rulesAt string) error {
	checks, err := opener.Checks(rulesAt)
	if err != nil {
		return err
	}
	options.Rules, options.AllRules, options.Waivers, options.Profile = checks.Rules, checks.AllRules, checks.Waivers, checks.Profile
	if level != "" {
		if i := slices.IndexFunc(opener.Sets, unusedByAudit.MatchString); i >= 0 {
			return fmt.Errorf("--set %s: an audit makes up its own scripts, links and lengths, and has no bodies", opener.Sets[i])
		}
		src, err := opener.OpenScenario(level)
		if err == nil {
			options.Audit = src.Scenario
		}
		return err
	}
	for _, set := range opener.Sets {
		if !strings.HasPrefix(set, "tuning.") && !strings.HasPrefix(set, "rules.") && !strings.HasPrefix(set, "waive") {
			return fmt.Errorf("--set %s: without a scenario only tuning.NAME, rules.RULE.KEY and waive can be set, since the rest is generated", set)
		}
	}
	sc, err := scenario.Override(&sim.Scenario{Duration: time.Second, Level: &sim.Level{}}, opener.Game, opener.Sets...)
	if err == nil {
		options.Tuning, options.Adjust, options.Waivers = sc.Tuning, sc.Rules, slices.Concat(options.Waivers, sc.Waivers)
	}
	return err
}

// Known runs the cases in some folders as they are written, and returns what they put on record. One that has been
// fixed hides nothing. The folder to which findings go may be missing, as on a first night.
func Known(ctx context.Context, options *fuzz.Options, opener *source.Opener, dirs []string, out string) (known []sim.Finding, _ error) {
	for _, dir := range dirs {
		isOut := filepath.Clean(dir) == filepath.Clean(out)
		corpus, err := suite.Find(dir)
		if err != nil {
			info, statErr := os.Stat(dir)
			if statErr == nil && info.IsDir() && errors.Is(err, suite.ErrNoCases) ||
				errors.Is(statErr, fs.ErrNotExist) && isOut {
				continue
			}
			return nil, fmt.Errorf("--known: %w", err)
		}
		for _, k := range corpus.Cases {
			shown, err := knownFrom(ctx, options, opener.With(nil), k.Path, isOut)
			if err != nil {
				return nil, fmt.Errorf("--known: %w", err)
			}
			known = append(known, shown...)
		}
	}
	return known, nil
}

func knownFrom(ctx context.Context, options *fuzz.Options, opener *source.Opener, path string, isOut bool) ([]sim.Finding, error) {
	src, err := opener.Open(ctx, path, job.OpenOptions{Replay: job.AsTested})
	if err != nil {
		return nil, err
	}
	defer src.Close()
	// What other shards, or an earlier attempt at this one, have just saved is no older than this search.
	if options.Shards > 1 && isOut && src.Kind == source.Scenario && grouping.FoundBy(src.Scenario.About, options.Seed) {
		return nil, nil
	}
	found, err := src.Findings(ctx, "", "", "")
	if errors.Is(err, job.ErrNothingChecked) { // a case that is only the level of some logs
		return nil, nil
	} else if err != nil || src.Kind != source.Scenario {
		return found, err
	}
	// Only a case that was saved for a difference accepts one: a whole corpus would accept nearly any.
	if options.Against != nil && strings.HasPrefix(src.Scenario.About, fuzz.RuleDiff+": ") {
		differs, err := fuzz.Compare(ctx, src.Game(), options.Against, src.Scenario, options.Tolerances)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if differs != nil {
			found = append(found, *differs)
		}
	}
	return fuzz.KnownFrom(src.Scenario, found), nil
}

var errNoCase = errors.New("no case finished in the time given")

// WhyNoPass says why a search that found nothing is no pass either, or returns nil.
func WhyNoPass(options *fuzz.Options, r *fuzz.Result) error {
	switch played := r.Cases + r.PoolCases; {
	case len(r.Groups) > 0:
		return nil
	case r.Interrupted:
		return errors.New("interrupted")
	case played == 0 && options.Shards <= 1:
		return errNoCase
	case r.Against != nil && r.Against.Refused*2 > played:
		return fmt.Errorf("in %d of %d cases, %s", r.Against.Refused, played, r.Against.Refusal)
	}
	for _, o := range r.Outcomes {
		if slices.Contains(options.Only, o.Rule) && o.Status != props.Passed && o.Status != props.Failed {
			return fmt.Errorf("the rule %s was never checked: %s", o.Rule, o.Reason)
		}
	}
	return nil
}
