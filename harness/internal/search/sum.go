package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
)

// sum adds each item to the one in a list that is the same, or else appends it.
func sum[T any](list, items []T, same func(a, b *T) bool, add func(to, item *T)) []T {
	for _, item := range items {
		if i := slices.IndexFunc(list, func(old T) bool { return same(&old, &item) }); i >= 0 {
			add(&list[i], &item)
		} else {
			list = append(list, item)
		}
	}
	return list
}

// add sums a shard's totals into a job's.
func (r *Result) add(shard *Result) {
	r.Cases, r.Rows, r.Known = r.Cases+shard.Cases, r.Rows+shard.Rows, r.Known+shard.Known
	for signature, n := range shard.KnownCases {
		r.KnownCases[signature] += n
	}
	r.Notes = sum(r.Notes, shard.Notes, func(a, b *string) bool { return *a == *b }, func(_, _ *string) {})
	r.Rules = finding.SumRules(r.Rules, shard.Rules)
	r.Waivers = sum(r.Waivers, shard.Waivers, func(a, b *WaiverUse) bool { return a.Rule == b.Rule && a.Reason == b.Reason },
		func(to, w *WaiverUse) { to.Rows, to.Largest = to.Rows+w.Rows, max(to.Largest, w.Largest) })
	r.Reach = r.Reach.add(shard.Reach)
	if shard.Pool != nil {
		r.Pool = cmp.Or(r.Pool, &Pool{})
		r.Pool.Played, r.Pool.Added = r.Pool.Played+shard.Pool.Played, r.Pool.Added+shard.Pool.Added
	}
	if shard.Against != nil {
		r.Against = cmp.Or(r.Against, &Against{Build: shard.Against.Build, Partings: []Parting{}, Rules: []RuleChange{}})
		r.Against.add(shard.Against)
	}
	if shard.Audit != nil {
		r.Audit = cmp.Or(r.Audit, &Audit{Square: shard.Audit.Square, Squares: shard.Audit.Squares, Failures: []AuditFailure{}, Visited: [][3]float64{}})
		r.Audit.add(shard.Audit)
	}
}

// add keeps the states of a group together.
func (r Reach) add(shard Reach) Reach {
	r = sum(r, shard, func(a, b *Reached) bool { return a.Group == b.Group && a.State == b.State }, func(to, s *Reached) { to.Cases += s.Cases })
	first := map[string]int{}
	for i, s := range slices.Backward(r) {
		first[s.Group] = i
	}
	slices.SortStableFunc(r, func(a, b Reached) int { return first[a.Group] - first[b.Group] })
	return r
}

// add takes the mean of the shards' medians, by their cases, for the median of all.
func (r *Against) add(shard *Against) {
	r.Differing, r.Refused, r.Refusal = r.Differing+shard.Differing, r.Refused+shard.Refused, cmp.Or(r.Refusal, shard.Refusal)
	r.Rules = sum(r.Rules, shard.Rules, func(a, b *RuleChange) bool { return a.Family == b.Family },
		func(to, c *RuleChange) { to.Came, to.Went = to.Came+c.Came, to.Went+c.Went })
	slices.SortFunc(r.Rules, func(a, b RuleChange) int {
		return cmp.Or(b.Came-a.Came, b.Went-a.Went, strings.Compare(a.Family, b.Family))
	})

	all := slices.Concat(r.Partings, shard.Partings)
	slices.SortStableFunc(all, func(a, b Parting) int {
		return len(strings.Fields(a.Circumstance)) - len(strings.Fields(b.Circumstance))
	})
	r.Partings = sum([]Parting{}, all, takesIn, func(to, p *Parting) {
		to.Cases, to.Largest = to.Cases+p.Cases, max(to.Largest, p.Largest)
		to.Median += (p.Median - to.Median) * float64(p.Cases) / float64(max(1, to.Cases))
	})
	slices.SortStableFunc(r.Partings, func(a, b Parting) int { return b.Cases - a.Cases })
}

// takesIn reports whether one parting stands for another, as "ground pawn" does for "after-landing ground pawn".
func takesIn(plain, p *Parting) bool {
	words := strings.Fields(p.Circumstance)
	return plain.Role == p.Role && (plain.Circumstance != "" || p.Circumstance == "") &&
		!slices.ContainsFunc(strings.Fields(plain.Circumstance), func(word string) bool { return !slices.Contains(words, word) })
}

func (a *Audit) add(shard *Audit) {
	a.Visited = append(a.Visited, shard.Visited...)
	slices.SortFunc(a.Visited, func(p, q [3]float64) int { return slices.Compare(p[:], q[:]) })
	a.Visited, a.Failures = slices.Compact(a.Visited), append(a.Failures, shard.Failures...)
	a.Share = float64(len(a.Visited)) / float64(max(1, a.Squares))
}
