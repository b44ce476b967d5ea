package fuzz

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/props/internal/explore"
	"github.com/retick/retick/sim"
)

// known is the findings that are on record.
type known struct {
	// anywhere are for the checker, which goes on judging past them. Placed are an audit's holes and traps.
	anywhere, placed []sim.Finding
	// signatures are those of anywhere, as they were given.
	signatures []string
	samePlace  float64
}

func newKnown(options *Options, traits sim.Traits) (k known) {
	// A known hole covers a little more than a new one, since shrinking has moved it.
	k.samePlace = explore.Reach(traits) + explore.Width(traits)
	for _, f := range options.Known {
		if options.Audit != nil && hasPlace(f) {
			k.placed = append(k.placed, f)
			continue
		}
		if k.signatures = append(k.signatures, f.Signature()); !options.AllRules {
			f.Unit = "" // with no size, it covers its family
		}
		k.anywhere = append(k.anywhere, f)
	}
	return k
}

// covering returns the signature of the first known finding that accounts for one.
func (k *known) covering(f sim.Finding) (signature string, ok bool) {
	if i := slices.IndexFunc(k.anywhere, func(old sim.Finding) bool { return old.Covers(f) }); i >= 0 {
		return k.signatures[i], true
	}
	places := 0
	for _, old := range k.placed {
		if old.Family() != f.Family() {
			continue
		}
		if places++; places == mostToldApart || old.Pos.Dist(f.Pos) <= k.samePlace {
			return old.Signature(), true
		}
	}
	return "", false
}

// about returns the comment of a group's scenario. It lists what else the group stands for, for [KnownFrom].
func about(g *Group, seed uint64) string {
	origin := fmt.Sprintf("case %d of seed %d", g.Case, seed)
	if g.Case < 0 {
		origin = "a case of the pool"
	}
	text := fmt.Sprintf("%s: %s.\nFound by fuzzing, in %s.", g.Finding.Rule, g.Finding.Message, origin)
	var listed []sim.Finding
	for _, f := range g.Seen {
		sameAndLarger := func(l sim.Finding) bool {
			return l.Family() == f.Family() && l.Circumstance == f.Circumstance && l.Size >= f.Size
		}
		if hasPlace(f) || g.Finding.Covers(f) || slices.ContainsFunc(listed, sameAndLarger) {
			continue
		}
		listed = append(listed, f)
		if text += "\nAlso seen"; f.Rule != g.Finding.Rule {
			text += " by " + f.Rule
		}
		if text += fmt.Sprintf(" on %s: %s", f.Role, f.Kind); f.Unit != "" {
			text += fmt.Sprintf(", when [%s], up to %v %s", f.Circumstance, f.Waiver().UpTo, f.Unit)
		}
	}
	return text
}

var alsoSeen = regexp.MustCompile(`(?m)^Also seen(?: by (\S+))? on (\w*): (.*?)(?:, when \[(.*)\], up to (\S+) (.+?))?\s*$`)

// KnownFrom returns what a saved case puts on record, for [Options.Known]. That is the findings that it shows, and those
// that its comment lists as seen with it, for as long as it still breaks the rule that it was saved for.
func KnownFrom(sc *sim.Scenario, shown []sim.Finding) []sim.Finding {
	rule, _, _ := strings.Cut(sc.About, ": ")
	if !slices.ContainsFunc(shown, func(f sim.Finding) bool { return f.Rule == rule }) {
		return shown
	}
	all := slices.Clone(shown)
	for _, line := range alsoSeen.FindAllStringSubmatch(sc.About, -1) {
		f := sim.Finding{Rule: cmp.Or(line[1], rule), Role: sim.Role(line[2]), Kind: line[3], Circumstance: line[4], Unit: line[6]}
		var err error
		if f.Size, err = strconv.ParseFloat(line[5], 64); err == nil || f.Unit == "" {
			all = append(all, f)
		}
	}
	return all
}
