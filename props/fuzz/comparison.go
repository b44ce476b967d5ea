package fuzz

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/retick/retick/sim"
)

// Comparison says what a change does to movement, over all cases.
type Comparison struct {
	// Differing counts the cases in which the builds part.
	Differing int
	// Refused counts those that the other build would not play, and Refusal is its reason for the first.
	Refused int
	Refusal string
	// Partings are the circumstances in which the builds first differ, the most common first.
	Partings []Parting
	// Rules lists the families of findings that only one build gave in a case, among the rules that both apply.
	Rules []RuleChange
}

// Parting is the cases in which two builds first differ in one circumstance, or in one with more words: "ground pawn"
// takes in "after-landing ground pawn".
type Parting struct {
	// Field is the one that most often differs first. Role is simulated for a proxy, and else authority.
	Circumstance, Field string
	Role                sim.Role
	Cases               int
	// Median and Largest are of how far apart the builds get in each case, in cm.
	Median, Largest float64
}

// RuleChange counts the cases in which a family of findings came with this build, and those in which it went.
type RuleChange struct {
	Family     string
	Came, Went int
}

// comparisonSum adds the cases' changes up.
type comparisonSum struct {
	Comparison
	// sizes has the size of each case, by a Parting with only its place set.
	sizes map[Parting][]float64
	rules map[string]RuleChange
}

func newComparisonSum() *comparisonSum {
	return &comparisonSum{sizes: map[Parting][]float64{}, rules: map[string]RuleChange{}}
}

func (s *comparisonSum) add(c *change) {
	if c.refusal != nil {
		s.Refused, s.Refusal = s.Refused+1, cmp.Or(s.Refusal, c.refusal.Error())
	}
	if f := c.finding; f != nil {
		// Which of a pawn's own two nodes shows it first depends only on their clocks.
		place := Parting{Circumstance: f.Circumstance, Field: f.Kind, Role: sim.Authority}
		if f.Role == sim.Simulated {
			place.Role = f.Role
		}
		s.Differing, s.sizes[place] = s.Differing+1, append(s.sizes[place], f.Size)
	}
	for i, family := range slices.Concat(c.came, c.went) {
		r := s.rules[family]
		if r.Family = family; i < len(c.came) {
			r.Came++
		} else {
			r.Went++
		}
		s.rules[family] = r
	}
}

// result works on a copy of the totals, since more cases may follow.
func (s comparisonSum) result() *Comparison {
	places := slices.SortedFunc(maps.Keys(s.sizes), func(a, b Parting) int {
		return cmp.Or(len(a.words())-len(b.words()), len(s.sizes[b])-len(s.sizes[a]),
			strings.Compare(a.Circumstance, b.Circumstance), strings.Compare(a.Field, b.Field), cmp.Compare(a.Role, b.Role))
	})
	var sizes [][]float64
	for _, place := range places {
		i := slices.IndexFunc(s.Partings, func(p Parting) bool {
			return p.Role == place.Role && (p.Circumstance != "" || place.Circumstance == "") && len(without(p.words(), place.words())) == 0
		})
		if i < 0 {
			i, s.Partings, sizes = len(sizes), append(s.Partings, place), append(sizes, nil)
		}
		sizes[i] = append(sizes[i], s.sizes[place]...)
	}
	for i, all := range sizes {
		slices.Sort(all)
		p := &s.Partings[i]
		p.Cases, p.Median, p.Largest = len(all), all[len(all)/2], all[len(all)-1]
	}
	slices.SortStableFunc(s.Partings, func(a, b Parting) int { return b.Cases - a.Cases })
	s.Rules = slices.SortedFunc(maps.Values(s.rules), func(a, b RuleChange) int {
		return cmp.Or(b.Came-a.Came, b.Went-a.Went, strings.Compare(a.Family, b.Family))
	})
	return &s.Comparison
}

func (p Parting) words() []string { return strings.Fields(p.Circumstance) }
