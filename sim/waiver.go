package sim

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Waiver accepts the findings of one rule that are by design. Each field that is set makes it narrower, and the rule
// goes on judging all else.
type Waiver struct {
	Rule, Reason string
	// Kind and Role, if not empty, must be those of the finding.
	Kind string
	Role Role
	// When lists words that must all be in the finding's circumstance.
	When []string
	// UpTo, if not zero, is the greatest size covered, in the finding's unit. It covers no finding that has no size.
	UpTo float64
	// Line is where it was written, for messages.
	Line int
}

// Covers reports whether the waiver accepts a finding. A kind may be written with hyphens, as in a signature.
func (w Waiver) Covers(f Finding) bool {
	hyphenated := func(s string) string { return strings.ReplaceAll(s, " ", "-") }
	switch {
	case w.Rule != f.Rule || w.Role != "" && w.Role != f.Role || w.Kind != "" && hyphenated(w.Kind) != hyphenated(f.Kind):
		return false
	case w.UpTo != 0 && (f.Unit == "" || !(f.Size <= w.UpTo)):
		return false
	}
	words := strings.Fields(f.Circumstance)
	return !slices.ContainsFunc(w.When, func(word string) bool { return !slices.Contains(words, word) })
}

// Waiver returns the narrowest waiver that covers the finding, with its size rounded up to two digits and no reason.
func (f Finding) Waiver() Waiver {
	w := Waiver{Rule: f.Rule, Kind: f.Kind, Role: f.Role, When: strings.Fields(f.Circumstance)}
	if f.Unit == "" || math.IsNaN(f.Size*0) {
		return w
	}
	// Zero would mean any size. Each try is under a tenth of the second digit's step above the last.
	for size := max(f.Size, 0.001); w.UpTo == 0 || w.UpTo < f.Size; size *= 1.001 {
		w.UpTo, _ = strconv.ParseFloat(strconv.FormatFloat(size, 'e', 1, 64), 64)
	}
	return w
}
