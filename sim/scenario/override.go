package scenario

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

// Override returns a copy of sc with each KEY=VALUE applied in turn, and validated. It is what --set does.
//
// A KEY is seconds, seed, counter_start, server.KEY, tuning.NAME, player.NAME.KEY, body.NAME.KEY, rules.NAME.KEY or
// tolerance.FIELD. A * stands for every player, body or field, or every rule that the scenario names. A VALUE is
// written as in a file, but text needs no quotes, and paths start from the working directory. The copy shares with sc
// whatever it leaves alone.
func Override(sc *sim.Scenario, game *sim.Game, sets ...string) (*sim.Scenario, error) {
	return override(sc, game, "", sets)
}

func override(sc *sim.Scenario, game *sim.Game, encoding string, sets []string) (*sim.Scenario, error) {
	invalid := Validate(sc, game)
	if sc == nil {
		return nil, invalid
	}
	out := *sc
	out.Players, out.Bodies = slices.Clone(sc.Players), slices.Clone(sc.Bodies)
	s := schema{game, &files{dir: ".", encoding: encoding}}
	// One set may mend what another broke, so the blame falls on the set that brought the fault that is left.
	blamed := invalid
	for _, set := range sets {
		if err := s.apply(&out, set); err != nil {
			return nil, inSet(set, err)
		}
		was := invalid
		if invalid = Validate(&out, game); invalid != nil && (was == nil || was.Error() != invalid.Error()) {
			blamed = inSet(set, invalid)
		}
	}
	if invalid != nil {
		return nil, blamed
	}
	return &out, nil
}

func inSet(set string, err error) error {
	return fmt.Errorf("--set %s: %w", tomltree.Shorten(set), err)
}

func (s schema) apply(sc *sim.Scenario, set string) error {
	if !strings.Contains(set, "=") {
		return errors.New("must be KEY=VALUE, such as seconds=10")
	}
	head, rest, _ := strings.Cut(set, ".")
	switch head {
	case "player":
		return applyToNamed(head, rest, s.player(), sc.Players, func(p *sim.Player) string { return p.Name })
	case "body":
		return applyToNamed(head, rest, s.body(), sc.Bodies, func(b *sim.Body) string { return b.Name })
	}
	if keys, ok := strings.CutPrefix(set, "rules.*."); ok {
		return s.applyToRules(sc, keys)
	}
	keys, v := splitSet(set)
	switch path := strings.Join(keys, "."); {
	case path == "tolerance.*":
		return applyToTolerances(sc, v)
	case len(keys) > 2 && head == "tuning":
		keys = []string{head, strings.Join(keys[1:], ".")}
	case slices.Contains(settingNames(s.game.Settings), path) && !slices.Contains(s.scenario().names(), keys[0]):
		return fmt.Errorf("write a setting as tuning.%s", path)
	case slices.Contains(serverTable.names(), path) && !slices.Contains(s.scenario().names(), path):
		return fmt.Errorf("write a key of the server as server.%s", path)
	}
	return s.overridable(keys).patch(nest(keys, v), sc)
}

// overridable is the top table without its lists, whose entries can't all be named.
func (s schema) overridable(keys []string) table[sim.Scenario] {
	t := s.scenario()
	for i, k := range t.keys {
		switch k.name {
		case "player", "body":
			t.keys[i].read = func(*value, *sim.Scenario) error { return fmt.Errorf("must be %s.NAME.KEY=VALUE", keys[0]) }
		case "encoding", "mesh", "box", "polygon", "event", "expect":
			t.keys[i].read = func(*value, *sim.Scenario) error { return errors.New("can only be changed in the file") }
		}
	}
	return t
}

func (s schema) applyToRules(sc *sim.Scenario, set string) error {
	if len(sc.Rules) == 0 {
		return errors.New("* stands for the rules that the scenario names, and it names none")
	}
	keys, v := splitSet(set)
	for _, rule := range slices.Sorted(maps.Keys(sc.Rules)) {
		if err := checksTable.patch(nest(append([]string{"rules", rule}, keys...), v), &sc.Checks); err != nil {
			return err
		}
	}
	return nil
}

func applyToTolerances(sc *sim.Scenario, v *value) error {
	for _, field := range slices.AppendSeq(fieldsAndGroups(), maps.Keys(sc.Tolerances)) {
		_, named := sc.Tolerances[field]
		if named || !strings.Contains(field, ".") && !rowfield.IsText(field) {
			if err := checksTable.patch(nest([]string{"tolerance", field}, v), &sc.Checks); err != nil {
				return err
			}
		}
	}
	return nil
}

// applyToNamed applies NAME.KEY=VALUE. A name may hold dots and equals signs, so the longest that fits is taken.
func applyToNamed[S any](what, set string, t table[S], items []S, nameOf func(*S) string) error {
	var names []string
	chosen := ""
	for i := range items {
		name := nameOf(&items[i])
		if names = append(names, name); strings.HasPrefix(set, name+".") && len(name) > len(chosen) {
			chosen = name
		}
	}
	all := chosen == "" && strings.HasPrefix(set, "*.")
	if all {
		chosen = "*"
	}
	if chosen == "" || !strings.Contains(set[len(chosen):], "=") {
		if keys, _ := splitSet(set); len(keys) > 1 {
			return unknown(what, keys[0], names)
		}
		return fmt.Errorf("must be %s.NAME.KEY=VALUE", what)
	}
	change := nest(splitSet(set[len(chosen)+1:]))
	if len(items) == 0 {
		return t.patch(change, new(S)) // nothing to change, as in part of a corpus, but a mistake is still reported
	}
	for i := range items {
		if all || names[i] == chosen {
			if err := t.patch(change, &items[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// splitSet returns the dotted keys and the value of KEY=VALUE. What isn't a TOML value is taken as text.
func splitSet(set string) ([]string, *value) {
	path, text, _ := strings.Cut(set, "=")
	keys := strings.Split(strings.ReplaceAll(strings.TrimSpace(path), `"`, ""), ".")
	if doc, err := tomltree.Parse([]byte("value = " + text)); err == nil && len(doc.Items) == 1 {
		clearLines(doc)
		return keys, doc.Items[0]
	}
	return keys, tomltree.NewString(strings.TrimSpace(text))
}

// clearLines keeps a later message from pointing at a line of the scenario's file.
func clearLines(v *value) {
	v.Line = 0
	for _, item := range v.Items {
		clearLines(item)
	}
}

// nest returns the table that holds v under a dotted key.
func nest(keys []string, v *value) *value {
	for _, key := range slices.Backward(keys) {
		outer := &value{Kind: tomltree.Table}
		outer.Add(key, v)
		v = outer
	}
	return v
}
