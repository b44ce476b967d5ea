package props

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retick/retick/internal/nearest"
	"github.com/retick/retick/sim"
)

// checkNames refuses a rule that is ill made, and any mention of one that doesn't exist.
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
	var err error
	for _, name := range slices.Sorted(maps.Keys(checks.Rules)) {
		err = cmp.Or(err, atLine(checks.Rules[name].Line, checkName(name, known)))
	}
	known = append(known, sim.RuleExpect)
	for _, name := range only {
		err = cmp.Or(err, checkName(name, known))
	}
	if failure := checks.KnownFailure; failure != nil && failure.Rule != "" {
		err = cmp.Or(err, atLine(failure.Line, checkName(failure.Rule, append(known, sim.RuleGolden, sim.RuleReplay))))
	}
	return err
}

// checkWaivers refuses a waiver that could never cover anything. The first few are the scenario's own.
func checkWaivers(rules []Rule, waivers []sim.Waiver, own int) error {
	for i, w := range waivers {
		switch err := checkWaiver(rules, w); {
		case err == nil:
		case i >= own && w.Line > 0:
			return fmt.Errorf("the profile's waiver at line %d: %w", w.Line, err)
		default:
			return atLine(w.Line, fmt.Errorf("waive: %w", err))
		}
	}
	return nil
}

func checkWaiver(rules []Rule, w sim.Waiver) error {
	if strings.HasPrefix(w.Reason, "TODO:") {
		return errors.New("its reason is still a TODO: say why the finding is by design")
	}
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = rule.Name
	}
	if err := checkName(w.Rule, names); err != nil {
		return err
	}
	// A user's rule may have circumstances of its own.
	builtIn := rules[slices.Index(names, w.Rule)].watch != nil
	for _, word := range w.When {
		if builtIn && !slices.Contains(circumstances, word) {
			return fmt.Errorf("there is no circumstance %q; the nearest is %q", word, nearest.Name(word, circumstances))
		}
	}
	return nil
}

func checkName(name string, known []string) error {
	if slices.Contains(known, name) {
		return nil
	}
	return fmt.Errorf("there is no rule %q; the nearest is %q", name, nearest.Name(name, known))
}

func atLine(line int, err error) error {
	if err == nil || line == 0 {
		return err
	}
	return fmt.Errorf("line %d: %w", line, err)
}
