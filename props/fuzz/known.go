package fuzz

import (
	"slices"

	"github.com/retick/retick/internal/grouping"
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
		if options.Audit != nil && grouping.HasPlace(f) {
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

// KnownFrom returns what a saved case puts on record, for [Options.Known]. That is the findings that it shows, and those
// that its comment lists as seen with it, for as long as it still breaks the rule that it was saved for.
func KnownFrom(sc *sim.Scenario, shown []sim.Finding) []sim.Finding {
	rule, listed := grouping.AlsoSeen(sc.About)
	if !slices.ContainsFunc(shown, func(f sim.Finding) bool { return f.Rule == rule }) {
		return shown
	}
	return slices.Concat(shown, listed)
}
