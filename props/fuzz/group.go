package fuzz

import (
	"slices"

	"github.com/retick/retick/internal/grouping"
	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
)

// Group is findings that seem to come from one fault, with the smallest scenario that was found to show it. An audit has
// a group for each of its first few holes and traps; the last of them counts the rest too.
type Group struct {
	// Scenario gives Finding when it is run.
	Scenario *sim.Scenario
	Finding  sim.Finding
	// Seen has the largest finding of each signature that the group's cases showed, the worst first.
	Seen []sim.Finding
	// Count is how many cases showed one of them, and Case is the number of the one that Scenario comes from. The
	// cases of a pool count down from −1.
	Count, Case int
	// Unrepeatable says that no case showed it a second time, so the game depends on something outside the match.
	// The scenario is then a case as it was generated.
	Unrepeatable bool
	// CutShort says that shrinking ran out of time, or was interrupted.
	CutShort bool
}

// Part is a group that has not yet been joined to others for what its shrunk scenario shows. The parts of all shards
// are enough to make the groups that one campaign would have had.
type Part struct {
	// In the Group, the first of Seen is the signature whose case was shrunk.
	Group
	// SeenIn has, for each of Seen, the numbers of the cases that showed it.
	SeenIn [][]int
	// Shows has all findings of the scenario on the entity of Finding. Bare is the signature that is left when it need not
	// keep its circumstance. Both are empty unless it was shrunk to the end.
	Shows []sim.Finding
	Bare  string
}

// example is one case that showed a finding.
type example struct {
	number   int
	scenario *sim.Scenario
	finding  sim.Finding
}

// hangFamily ends a search: Go can't stop a loop, so each hang would take a core for good.
const hangFamily = "finite/runaway-loop"

const (
	// mostExamples is how many cases a bucket keeps, in case the first doesn't show its finding again.
	mostExamples = 3
	// mostToldApart is how many holes or traps are told apart. The last stands for all the rest, or a level whose edges are
	// open all round would have new ones for ever.
	mostToldApart = 8
)

// bucket is the findings of one signature, and for a hole or a trap, of one place.
type bucket struct {
	worst    sim.Finding
	examples []example
	// cases has the number of each that showed it, in order.
	cases []int
}

// tally sorts a campaign's new findings as they come.
type tally struct {
	buckets []*bucket
	// byFamily makes one group of each family, whatever the circumstance and size.
	byFamily bool
	// samePlace, if not zero, is the distance within which holes or traps are the same.
	samePlace float64
}

func (t *tally) add(e example) {
	signature, places := e.finding.Signature(), 0
	i := slices.IndexFunc(t.buckets, func(b *bucket) bool {
		if t.samePlace == 0 || !grouping.HasPlace(e.finding) {
			return grouping.SameKind(b.worst, e.finding) && b.worst.Signature() == signature
		}
		if b.worst.Family() != e.finding.Family() {
			return false
		}
		places++
		return places == mostToldApart || b.examples[0].finding.Pos.Dist(e.finding.Pos) <= t.samePlace
	})
	if i < 0 {
		i, t.buckets = len(t.buckets), append(t.buckets, &bucket{worst: e.finding})
	}
	b := t.buckets[i]
	if e.finding.Size > b.worst.Size {
		b.worst = e.finding
	}
	if n := len(b.cases); n > 0 && b.cases[n-1] == e.number {
		return
	}
	if b.cases = append(b.cases, e.number); len(b.examples) < mostExamples {
		e.scenario = edit.Clone(e.scenario)
		b.examples = append(b.examples, e)
	}
}

// kinds counts the kinds of finding so far.
func (t *tally) kinds() (n int) {
	for i, b := range t.buckets {
		if !slices.ContainsFunc(t.buckets[:i], func(earlier *bucket) bool { return grouping.SameKind(earlier.worst, b.worst) }) {
			n++
		}
	}
	return n
}

func (t *tally) options() grouping.Options {
	return grouping.Options{ByFamily: t.byFamily, ByPlace: t.samePlace != 0}
}

// draft is a part in the making, with the cases that it may be shrunk from. Until then it has the first of them.
type draft struct {
	Part
	examples []example
}

func (d *draft) adopt(e example) { d.Scenario, d.Finding, d.Case = e.scenario, e.finding, e.number }

func (t *tally) drafts(ofShard bool) (drafts []*draft) {
	options := t.options()
	options.Unlimited = ofShard
	for _, buckets := range grouping.Fold(t.buckets, func(b *bucket) sim.Finding { return b.worst }, options) {
		d := &draft{examples: buckets[0].examples}
		for _, b := range buckets {
			d.Seen, d.SeenIn = append(d.Seen, b.worst), append(d.SeenIn, b.cases)
		}
		d.Count = len(slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.SeenIn...)))))
		d.adopt(d.examples[0])
		drafts = append(drafts, d)
	}
	return drafts
}

// join makes the groups, and gives each scenario its comment.
func (t *tally) join(drafts []*draft, seed uint64) (groups []Group, parts []Part) {
	plain := make([]grouping.Part, len(drafts))
	for i, d := range drafts {
		plain[i] = grouping.Part{Case: d.Case, Finding: d.Finding, Shows: d.Shows, Bare: d.Bare, Unrepeatable: d.Unrepeatable}
		for j, f := range d.Seen {
			plain[i].Seen = append(plain[i].Seen, grouping.Seen{Finding: f, Cases: d.SeenIn[j]})
		}
		parts = append(parts, d.Part)
	}
	for _, joined := range grouping.Join(plain, t.options()) {
		g := parts[joined.Part].Group
		g.Scenario, g.Seen, g.Count = new(*g.Scenario), joined.Seen, joined.Count
		g.Scenario.About = grouping.About(&plain[joined.Part], g.Seen, seed)
		groups = append(groups, g)
	}
	return groups, parts
}
