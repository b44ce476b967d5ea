// Package compare plays one match in several variants, and measures how well the clients follow the server in each.
//
// What is followed is the bodies or, in a match that has none, the proxies of pawns.
package compare

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// maxVariants bounds the work that one command can ask for.
const maxVariants = 256

const everySync = "body.*.sync"

// Variant is one way to play the match.
type Variant = job.Variant

// Variants returns the match under each of the strategies named, and each value of a sweep such as
// "tuning.angle_lerp=0.1,0.2". With neither, it is under each of the game's strategies.
func Variants(game *sim.Game, sc *sim.Scenario, strategies []string, sweep string) ([]Variant, error) {
	switch {
	case len(sc.Bodies) == 0 && len(strategies) > 0:
		return nil, errors.New("strategies are for bodies, and the scenario has none")
	case len(sc.Bodies) > 0 && len(strategies) == 0 && sweep == "":
		strategies = game.Strategies
	}
	variants := []Variant{{Set: []string{}}}
	if len(strategies) > 0 {
		variants = vary(variants, everySync, "", strategies)
	}
	if sweep != "" {
		key, list, _ := strings.Cut(sweep, "=")
		key, values := strings.TrimSpace(key), splitList(list)
		if key == "" || slices.Contains(values, "") {
			return nil, fmt.Errorf("a sweep is KEY=VALUE,VALUE..., such as tuning.angle_lerp=0.1,0.2, not %q", sweep)
		}
		if len(strategies) > 0 && strings.HasSuffix(key, ".sync") && (len(sc.Bodies) == 1 || key == everySync) {
			return nil, fmt.Errorf("the sweep of %s would undo --sync: give only one of them", key)
		}
		if count := len(variants) * len(values); count > maxVariants {
			return nil, fmt.Errorf("the sweep makes %d variants, and the limit is %d", count, maxVariants)
		}
		variants = vary(variants, key, key[strings.LastIndex(key, ".")+1:]+"=", values)
	}
	for i := range variants {
		v := &variants[i]
		var err error
		if v.Scenario, err = scenario.Override(sc, game, v.Set...); err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "--set ")) // that flag was not given
		}
		if v.Name == "" {
			v.Name = "as written"
		}
	}
	return variants, nil
}

func vary(variants []Variant, key, label string, values []string) (varied []Variant) {
	for _, v := range variants {
		for _, value := range values {
			varied = append(varied, Variant{
				Name: strings.TrimSpace(v.Name + " " + label + value),
				Set:  append(slices.Clone(v.Set), key+"="+value),
			})
		}
	}
	return varied
}

// splitList splits at the commas that are outside brackets, braces and quotes.
func splitList(list string) (values []string) {
	depth, start, quoted := 0, 0, false
	for i, c := range list {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		case c == ',' && depth == 0:
			values, start = append(values, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return append(values, strings.TrimSpace(list[start:]))
}
