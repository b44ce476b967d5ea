package finding

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

// mostInFull is how many findings of one kind are printed in full before the lesser ones are folded.
const mostInFull = 3

// Print writes the findings in order. Where a case has many of one kind, the worst are written in full, each in a
// circumstance of its own, and the rest are folded into one line.
func (l List) Print(w io.Writer) {
	var kinds []List
	for _, f := range l {
		if i := slices.IndexFunc(kinds, func(kind List) bool { return kind[0].foldsWith(f) }); i >= 0 {
			kinds[i] = append(kinds[i], f)
		} else {
			kinds = append(kinds, List{f})
		}
	}
	for _, kind := range kinds {
		full, folded := kind.split()
		for _, f := range full {
			fmt.Fprint(w, f.Text())
		}
		if len(folded) > 0 {
			fmt.Fprint(w, folded.foldedText())
		}
	}
}

func (f Finding) foldsWith(g Finding) bool {
	return f.Unit != "" && g.Unit == f.Unit && f.waivable() && f.Case == g.Case && f.Rule == g.Rule && f.Kind == g.Kind
}

func (l List) split() (full, folded List) {
	if len(l) <= mostInFull {
		return l, nil
	}
	slices.SortStableFunc(l, func(a, b Finding) int { return cmp.Compare(b.Size, a.Size) })
	for _, f := range l {
		if len(full) < mostInFull && !slices.ContainsFunc(full, func(g Finding) bool { return g.Circumstance == f.Circumstance }) {
			full = append(full, f)
		} else {
			folded = append(folded, f)
		}
	}
	if len(folded) == 1 {
		return l, nil
	}
	return full, folded
}

// foldedText sums up findings of one kind, the largest first, and gives the narrowest waiver that covers them all.
func (l List) foldedText() string {
	waiver := l[0].sharedWaiver()
	var circumstances []string
	for _, f := range l {
		if !slices.Contains(circumstances, f.Circumstance) {
			circumstances = append(circumstances, f.Circumstance)
		}
		if f.Role != waiver.Role {
			waiver.Role = ""
		}
		words := strings.Fields(f.Circumstance)
		waiver.When = slices.DeleteFunc(waiver.When, func(word string) bool { return !slices.Contains(words, word) })
	}
	line := fmt.Sprintf("and %d more of %s: %s, up to %s, when %s", len(l), l[0].Rule, l[0].Kind, Size(l[0].Size, l[0].Unit), Some(circumstances))
	return Printable(line) + "\n" + labelled("waive", waiverText(waiver))
}
