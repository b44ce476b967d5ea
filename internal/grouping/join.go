package grouping

import (
	"cmp"
	"slices"

	"github.com/retick/retick/sim"
)

// Seen is the largest finding of one signature, and the numbers of the cases that showed that signature.
type Seen struct {
	sim.Finding
	Cases []int
}

// Part is a group as [Fold] made it, once its case has been shrunk.
type Part struct {
	// Seen begins with the lead.
	Seen []Seen
	// Case is the number of the case that was shrunk, and Finding what it was shrunk for.
	Case    int
	Finding sim.Finding
	// Shows is all that it gives for that entity, and Bare its signature when it need not keep its circumstance.
	Shows []sim.Finding
	Bare  string
	// Unrepeatable says that the finding did not show a second time.
	Unrepeatable bool
}

// Group is the findings that seem to come from one fault.
type Group struct {
	// Part is the index of the part whose case stands for it, and From has those of all that it takes findings from.
	Part int
	From []int
	// Seen has the worst first. Count is how many cases showed any of them.
	Seen  []sim.Finding
	Count int
}

// pooled is a signature over all parts.
type pooled struct {
	Seen
	from []int
	// part has the best case to show it, and leads says that the case was shrunk for this very signature.
	part  int
	leads bool
}

// Join makes the final groups, the worst first, from the parts of a campaign or of all its shards. A case that is in
// several parts is counted once.
func Join(parts []Part, o Options) (groups []Group) {
	var kept [][]*pooled
	accountsFor := func(a, b []*pooled) bool { return o.standsFor(&parts[a[0].part], &parts[b[0].part]) }
	for _, next := range Fold(o.pool(parts), func(p *pooled) sim.Finding { return p.Finding }, o) {
		if i := slices.IndexFunc(kept, func(k []*pooled) bool { return accountsFor(k, next) }); i >= 0 {
			kept[i] = append(kept[i], next...)
			continue
		}
		var others [][]*pooled
		for _, k := range kept {
			if accountsFor(next, k) {
				next = append(next, k...)
			} else {
				others = append(others, k)
			}
		}
		kept = append(others, next) //nolint:gocritic // others is what stays of kept
	}
	for _, k := range kept {
		groups = append(groups, sumUp(k))
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return WorseFirst(a.Seen[0], b.Seen[0]) })
	return groups
}

func (o Options) pool(parts []Part) (all []*pooled) {
	bySignature := map[string]*pooled{}
	for i, part := range parts {
		for j, seen := range part.Seen {
			p, leads := bySignature[seen.Signature()], j == 0
			if p == nil || o.apart(seen.Finding) {
				p = &pooled{Seen: Seen{Finding: seen.Finding}, part: i, leads: leads}
				all, bySignature[seen.Signature()] = append(all, p), p
			}
			if seen.Size > p.Size {
				p.Finding = seen.Finding
			}
			best := &parts[p.part]
			if cmp.Or(falseFirst(!leads, !p.leads), falseFirst(part.Unrepeatable, best.Unrepeatable), part.Case-best.Case) < 0 {
				p.part, p.leads = i, leads
			}
			p.Cases, p.from = append(p.Cases, seen.Cases...), append(p.from, i)
		}
	}
	return all
}

// standsFor reports whether one part's case will do for another's. A fault often breaks several rules, and a case that has
// nothing left to drop holds just one fault. So it does if it shows the other's finding too. A fault also shows in
// circumstances that it doesn't need, so it does if the two are the same without those.
func (o Options) standsFor(a, b *Part) bool {
	if a == b || HasPlace(a.Finding) || HasPlace(b.Finding) {
		return a == b
	}
	return !a.Unrepeatable && !b.Unrepeatable && a.Finding.Signature() == b.Finding.Signature() || a.Bare != "" && a.Bare == b.Bare ||
		slices.ContainsFunc(a.Shows, func(f sim.Finding) bool { return o.accountsFor(f, b.Finding) })
}

func sumUp(signatures []*pooled) Group {
	g := Group{Part: signatures[0].part}
	var cases []int
	for _, p := range signatures {
		cases, g.From, g.Seen = append(cases, p.Cases...), append(g.From, p.from...), append(g.Seen, p.Finding)
	}
	slices.Sort(cases)
	slices.Sort(g.From)
	slices.SortStableFunc(g.Seen, WorseFirst)
	g.Count, g.From = len(slices.Compact(cases)), slices.Compact(g.From)
	return g
}
