// Package grouping sorts a campaign's findings into groups that seem to come from one fault. A campaign and the merging of
// its shards both use it, and so give the same groups.
//
// It works in two steps. [Fold] goes by signatures, before anything is shrunk. [Join] also goes by what the shrunk cases
// show. Whether one signature stands for another depends on those two alone, and is transitive. So a signature that leads
// a group of the whole campaign also leads one in the shard that met it first, and that shard has shrunk the right case.
package grouping

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retick/retick/sim"
)

// DiffRule is the rule of a difference between two builds.
const DiffRule = "diff"

// mostPerKind is how many groups one kind of finding gets. The least severe are folded into those.
const mostPerKind = 4

// Options say how finely findings are told apart.
type Options struct {
	// ByFamily makes one group of each family, whatever the circumstance and size.
	ByFamily bool
	// ByPlace keeps every hole and trap apart, in the order given.
	ByPlace bool
	// Unlimited lifts the limit on the groups of one kind, as a shard must: it can't know which the whole will keep.
	Unlimited bool
}

// HasPlace reports whether a finding is a fault of the level, which is told from others by where it is.
func HasPlace(f sim.Finding) bool { return f.Rule == "no-hole" || f.Rule == "no-trap" }

func (o Options) apart(f sim.Finding) bool { return o.ByPlace && HasPlace(f) }

// SameKind takes all differences as one kind, since one change shows in whichever field it reaches first.
func SameKind(a, b sim.Finding) bool {
	return a.Rule == b.Rule && (a.Kind == b.Kind || a.Rule == DiffRule)
}

// Fold groups items that have one signature each, of which worst gives the largest finding. The first item of a group
// leads it, and the worst group comes first.
//
// One fault shows on several nodes, in several sizes, and wherever the pawn happens to be. So a finding joins a group of
// its kind that is as bad and needs less to show: "ground wall" joins "ground".
func Fold[T any](items []T, worst func(T) sim.Finding, o Options) [][]T {
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b T) int { return o.plainerFirst(worst(a), worst(b)) })
	lead := func(group []T) sim.Finding { return worst(group[0]) }
	var groups, kept [][]T
	for _, item := range items {
		if i := slices.IndexFunc(groups, func(g []T) bool { return o.accountsFor(lead(g), worst(item)) }); i >= 0 {
			groups[i] = append(groups[i], item)
		} else {
			groups = append(groups, []T{item})
		}
	}
	slices.SortStableFunc(groups, func(a, b []T) int { return WorseFirst(lead(a), lead(b)) })
	for _, g := range groups {
		f := lead(g)
		var kin []int
		for i, k := range kept {
			if SameKind(lead(k), f) {
				kin = append(kin, i)
			}
		}
		if len(kin) < mostPerKind || o.Unlimited || HasPlace(f) || o.ByFamily && f.Rule != DiffRule {
			kept = append(kept, g)
			continue
		}
		nearest := slices.MaxFunc(kin, func(a, b int) int { return sharedWords(lead(kept[a]), f) - sharedWords(lead(kept[b]), f) })
		kept[nearest] = append(kept[nearest], g...)
	}
	return kept
}

// plainerFirst orders findings by how well they stand for others. The server's needs no link and no watcher.
func (o Options) plainerFirst(a, b sim.Finding) int {
	if o.apart(a) || o.apart(b) {
		return falseFirst(o.apart(b), o.apart(a))
	}
	return cmp.Or(len(Words(a))-len(Words(b)), falseFirst(a.Role != sim.Authority, b.Role != sim.Authority), band(b)-band(a),
		strings.Compare(a.Signature(), b.Signature()))
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func band(f sim.Finding) int {
	return slices.Index([]string{"tiny", "small", "medium", "large"}, f.Band())
}

// WorseFirst orders findings by severity.
func WorseFirst(a, b sim.Finding) int { return cmp.Compare(b.Severity(), a.Severity()) }

// accountsFor reports whether a finding is likely to come from the same fault as a group's lead. A client predicts with
// the server's code, while its proxies have their own. How far two builds drift apart once they differ is chance.
func (o Options) accountsFor(lead, f sim.Finding) bool {
	switch {
	case o.apart(f):
		return false
	case o.ByFamily && f.Rule != DiffRule:
		return lead.Family() == f.Family()
	}
	return SameKind(lead, f) && sharedWords(lead, f) == len(Words(lead)) && (lead.Role == sim.Simulated) == (f.Role == sim.Simulated) &&
		(f.Rule == DiffRule || band(f) <= band(lead))
}

// Words returns those of a finding's circumstance that are part of its signature.
func Words(f sim.Finding) []string {
	if f.Unit == "" {
		return nil
	}
	return strings.Fields(f.Circumstance)
}

func sharedWords(a, b sim.Finding) int {
	others := Words(b)
	return len(slices.DeleteFunc(Words(a), func(word string) bool { return !slices.Contains(others, word) }))
}
