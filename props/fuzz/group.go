package fuzz

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/props/internal/explore"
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

// example is one case that showed a finding.
type example struct {
	number   int
	scenario *sim.Scenario
	finding  sim.Finding
}

// hangFamily ends a search: Go can't stop a loop, so each hang would take a core for good.
const hangFamily = "finite/runaway-loop"

const (
	// mostExamples is how many cases a bucket keeps to shrink.
	mostExamples = 3
	// mostToldApart is how many holes or traps are told apart. The last stands for all the rest, or a level whose edges are
	// open all round would have new ones for ever.
	mostToldApart = 8
	// mostPerKind is how many groups one kind of finding gets. The least severe are folded into those.
	mostPerKind = 4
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

// hasPlace reports whether a finding is a fault of the level, which is told from others by where it is.
func hasPlace(f sim.Finding) bool { return f.Rule == explore.HoleRule || f.Rule == explore.TrapRule }

func (t *tally) add(e example) {
	signature, places := e.finding.Signature(), 0
	i := slices.IndexFunc(t.buckets, func(b *bucket) bool {
		if t.samePlace == 0 || !hasPlace(e.finding) {
			return sameKind(b.worst, e.finding) && b.worst.Signature() == signature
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

// sameKind takes all differences as one kind, since one change shows in whichever field it reaches first.
func sameKind(a, b sim.Finding) bool {
	return a.Rule == b.Rule && (a.Kind == b.Kind || a.Rule == RuleDiff)
}

// kinds counts the kinds of finding so far.
func (t *tally) kinds() (n int) {
	for i, b := range t.buckets {
		if !slices.ContainsFunc(t.buckets[:i], func(earlier *bucket) bool { return sameKind(earlier.worst, b.worst) }) {
			n++
		}
	}
	return n
}

// draft is a group in the making. Its first bucket stands for the others.
type draft struct {
	Group
	buckets []*bucket
}

func (d *draft) lead() sim.Finding { return d.buckets[0].worst }

// groups folds the buckets. One fault shows on several nodes, in several sizes, and wherever the pawn happens to be. So
// a finding joins a group of its kind that is about as bad and needs less to show: "ground wall" joins "ground".
func (t *tally) groups() (drafts []*draft) {
	buckets := slices.Clone(t.buckets)
	slices.SortStableFunc(buckets, func(a, b *bucket) int { return t.plainerFirst(a.worst, b.worst) })
	for _, b := range buckets {
		if i := slices.IndexFunc(drafts, func(d *draft) bool { return t.accountsFor(d.lead(), b.worst) }); i >= 0 {
			drafts[i].buckets = append(drafts[i].buckets, b)
		} else {
			drafts = append(drafts, &draft{buckets: []*bucket{b}})
		}
	}
	slices.SortStableFunc(drafts, func(a, b *draft) int { return worseFirst(a.lead(), b.lead()) })
	var kept []*draft
	for _, d := range drafts {
		kin := slices.DeleteFunc(slices.Clone(kept), func(k *draft) bool { return !sameKind(k.lead(), d.lead()) })
		if len(kin) < mostPerKind || hasPlace(d.lead()) || t.byFamily && d.lead().Rule != RuleDiff {
			kept = append(kept, d)
			continue
		}
		nearest := slices.MaxFunc(kin, func(a, b *draft) int { return sharedWords(a.lead(), d.lead()) - sharedWords(b.lead(), d.lead()) })
		nearest.buckets = append(nearest.buckets, d.buckets...)
	}
	return kept
}

// plainerFirst orders findings by how well they stand for others. The server's needs no link and no watcher.
func (t *tally) plainerFirst(a, b sim.Finding) int {
	if t.samePlace != 0 && (hasPlace(a) || hasPlace(b)) { // these stay in the order found
		return compareBool(hasPlace(b), hasPlace(a))
	}
	return cmp.Or(wordCount(a)-wordCount(b), compareBool(a.Role != sim.Authority, b.Role != sim.Authority), worseFirst(a, b))
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func worseFirst(a, b sim.Finding) int { return cmp.Compare(b.Severity(), a.Severity()) }

// accountsFor reports whether a finding is likely to come from the same fault as a group's lead.
func (t *tally) accountsFor(lead, f sim.Finding) bool {
	switch {
	case t.samePlace != 0 && hasPlace(f):
		return false
	case t.byFamily && f.Rule != RuleDiff:
		return lead.Family() == f.Family()
	case sharedWords(lead, f) < wordCount(lead) || (lead.Role == sim.Simulated) != (f.Role == sim.Simulated):
		return false
	case f.Rule == RuleDiff: // how far the builds drift apart afterwards is chance
		return sameKind(lead, f)
	}
	// A client predicts with the server's code, while its proxies have their own.
	lead.Role, lead.Circumstance = f.Role, f.Circumstance
	return lead.Covers(f)
}

// words returns those of the circumstance that are part of the signature.
func words(f sim.Finding) []string {
	if f.Unit == "" {
		return nil
	}
	return strings.Fields(f.Circumstance)
}

func wordCount(f sim.Finding) int { return len(words(f)) }

func sharedWords(a, b sim.Finding) int {
	others := words(b)
	return len(slices.DeleteFunc(words(a), func(word string) bool { return !slices.Contains(others, word) }))
}

// sumUp fills in what the group's buckets add up to.
func (d *draft) sumUp() {
	var cases []int
	for _, b := range d.buckets {
		cases, d.Seen = append(cases, b.cases...), append(d.Seen, b.worst)
	}
	slices.Sort(cases)
	slices.SortStableFunc(d.Seen, worseFirst)
	d.Count = len(slices.Compact(cases))
}
