package scenario

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

var checksTable = table[sim.Checks]{keys: []key[sim.Checks]{
	optional("known_failure", orNil(knownFailureTable.codec()), func(c *sim.Checks) **sim.KnownFailure { return &c.KnownFailure }).
		means("a bug that is not mended yet: the case must break this rule, and fails once it no longer does"),
	optional("expect", headed(list(maxShortList, expectTable.codec())), func(c *sim.Checks) *[]sim.Expect { return &c.Expects }).
		means("what must come of the match; each needs at least one bound"),
	optional("rules", headed(byName[map[string]sim.RuleOptions](ruleOptions())),
		func(c *sim.Checks) *map[string]sim.RuleOptions { return &c.Rules }).
		means("a table for each [rule](rules.md) to adjust, with its settings, or with `waive = \"why\"` to turn it off; naming a rule that runs on request turns it on"),
	optional("waive", waiverList, func(c *sim.Checks) *[]sim.Waiver { return &c.Waivers }).
		means("findings that are [by design](invariants.md)"),
	optional("tolerance", headed(tolerances()), func(c *sim.Checks) *map[string]float64 { return &c.Tolerances }).
		means("how far a number may differ from the golden, by [field](rows.md) or group, as in `pos = 0.01` or `\"pos.z\" = 0`; the longer name wins").byDefault("bit-exact"),
}}

var knownFailureTable = table[sim.KnownFailure]{
	keys: []key[sim.KnownFailure]{
		required("rule", name, func(k *sim.KnownFailure) *string { return &k.Rule }).
			means("the rule that it breaks"),
		required("reason", prose, func(k *sim.KnownFailure) *string { return &k.Reason }).
			means("what is wrong"),
	},
	finish: func(v *value, k *sim.KnownFailure) error {
		k.Line = v.Line
		return nil
	},
}

var expectTable = table[sim.Expect]{
	keys: []key[sim.Expect]{
		required("entity", name, func(e *sim.Expect) *string { return &e.Entity }).
			means("the player or body that is judged"),
		optional("node", orUnset(name), func(e *sim.Expect) *string { return &e.Node }).
			means("whose view is judged: \"server\", or a player's name for that client's").byDefault("\"server\""),
		optional("from", instant, func(e *sim.Expect) *time.Duration { return &e.From }).
			means("the start of the window, included; a window with no row fails"),
		optional("to", orNil(instant), func(e *sim.Expect) **time.Duration { return &e.To }).
			means("its end, included").byDefault("the end of the match"),
		optional("x", interval, func(e *sim.Expect) **sim.Range { return &e.X }).
			means("the position's X, on every row"),
		optional("y", interval, func(e *sim.Expect) **sim.Range { return &e.Y }).
			means("its Y, on every row"),
		optional("z", interval, func(e *sim.Expect) **sim.Range { return &e.Z }).
			means("its Z, on every row"),
		optional("speed", interval, func(e *sim.Expect) **sim.Range { return &e.Speed }).
			means("the horizontal speed, on every row"),
		optional("mode", orUnset(mode), func(e *sim.Expect) *sim.Mode { return &e.Mode }).
			means("the movement mode on every row, such as \"walking\" or \"asleep\""),
		optional("travel", interval, func(e *sim.Expect) **sim.Range { return &e.Travel }).
			means("the length of the path"),
		optional("peak_z", interval, func(e *sim.Expect) **sim.Range { return &e.PeakZ }).
			means("the path's highest point"),
		optional("corrections", interval, func(e *sim.Expect) **sim.Range { return &e.Corrections }).
			means("how many corrections the player's client applied"),
	},
	finish: func(v *value, e *sim.Expect) error {
		if e.Line = v.Line; e.Node == serverName {
			e.Node = ""
		}
		return nil
	},
	verify: func(e *sim.Expect) error {
		if e.To != nil && *e.To < e.From {
			return faultf("to", "must not be before from, which is %v", instant.write(&e.From))
		}
		return nil
	},
}

var anyNumber = number(math.Inf(-1), math.Inf(1))

var interval = orNil(tuple("[least, most]", 2, anyNumber,
	func(r *sim.Range, i int) *float64 { return [...]*float64{&r.Min, &r.Max}[i] },
	func(r *sim.Range) error {
		if r.Min > r.Max {
			return fmt.Errorf("the least, %v, is above the most, %v", tomltree.NewNumber(r.Min), tomltree.NewNumber(r.Max))
		}
		return nil
	})).as("range")

// mode takes any name, since a game may have modes of its own.
var mode = convert(name, func(m sim.Mode) string { return string(m) }, func(s string) sim.Mode { return sim.Mode(s) })

// byName is a table with keys of the user's choosing.
func byName[M ~map[string]T, T any](c codec[T]) codec[M] {
	return dictionary[M](func(key string) (codec[T], error) { return c, inKey(key, checkName(key)) })
}

// ruleOptions takes any numbers. Only the checker knows the rules, and it refuses what they don't have.
func ruleOptions() codec[sim.RuleOptions] {
	type S = sim.RuleOptions
	waive := optional("waive", orUnset(prose), func(r *S) *string { return &r.Waive })
	values := byName[sim.Settings](scalar("a number", func(v *value) (float64, bool) {
		if on, ok := parseBool(v); ok {
			return sim.Flag("", on).Number, true
		}
		return parseNumber(v)
	}, tomltree.NewNumber, func(x float64) error { return anyNumber.check(&x) }))
	return codec[S]{
		read: func(v *value, r *S) error {
			numbers := *v
			if reason := v.Get(waive.name); reason != nil {
				if err := waive.read(reason, r); err != nil {
					return inKey(waive.name, err)
				}
				numbers.Items = slices.DeleteFunc(slices.Clone(v.Items), func(item *value) bool { return item == reason })
			}
			r.Line = v.Line
			return values.read(&numbers, &r.Values)
		},
		write: func(r *S) *value {
			out := values.write(&r.Values)
			if reason := waive.write(r); reason != nil {
				out.Add(waive.name, reason)
			}
			return out
		},
		check: func(r *S) error {
			if _, ok := r.Values[waive.name]; ok {
				return faultf(waive.name, "must be a reason, not a number")
			}
			if err := waive.check(r); err != nil {
				return inKey(waive.name, err)
			}
			return values.check(&r.Values)
		},
		form: values.form,
	}
}

// tolerances are by field. A field's dots may be quoted or not, though TOML makes tables of the latter.
func tolerances() codec[map[string]float64] {
	amount, fields := number(0, math.Inf(1)), fieldsAndGroups()
	c := dictionary[map[string]float64](func(field string) (codec[float64], error) {
		own := strings.HasPrefix(field, rowfield.ExtraPrefix) || strings.HasPrefix(field, rowfield.InputPrefix)
		if rowfield.IsText(field) {
			return amount, faultf(field, "is text, so it can only be equal or not")
		}
		if own && checkProse(field) == nil || slices.Contains(fields, field) {
			return amount, nil
		}
		return amount, unknownKey(field, fields)
	})
	read := c.read
	c.read = func(v *value, dst *map[string]float64) error {
		if v.Kind == tomltree.Table {
			v.Items = leaves(nil, "", v)
		}
		return read(v, dst)
	}
	return c
}

// leaves appends the values under a table, each named by its dotted path.
func leaves(dst []*value, prefix string, table *value) []*value {
	for _, v := range table.Items {
		if v.Key = prefix + v.Key; v.Kind == tomltree.Table && len(v.Items) > 0 {
			dst = leaves(dst, v.Key+".", v)
		} else {
			dst = append(dst, v)
		}
	}
	return dst
}

func fieldsAndGroups() []string {
	var names []string
	for _, field := range slices.Concat(rowfield.Names(), []string{rowfield.ExtraPrefix, rowfield.InputPrefix}) {
		if group, _, ok := strings.Cut(field, "."); ok && !slices.Contains(names, group) {
			names = append(names, group)
		}
		names = append(names, strings.TrimSuffix(field, "."))
	}
	return names
}
