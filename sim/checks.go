package sim

import "time"

// Checks is what a match must show, beyond the rules that always hold.
type Checks struct {
	Expects []Expect
	// Rules adjusts invariants, by name.
	Rules map[string]RuleOptions
	// Waivers accept findings that are by design.
	Waivers []Waiver
	// Tolerances lets fields differ from a golden, by the name of a field ("pos.z") or of its group ("pos").
	Tolerances map[string]float64
	// KnownFailure marks a case that must fail, until it is fixed.
	KnownFailure *KnownFailure
}

// KnownFailure names the rule that a case is known to break, and why it is kept.
type KnownFailure struct {
	Rule, Reason string
	// Line is where it was written, for messages.
	Line int
}

// RuleOptions adjusts one invariant.
type RuleOptions struct {
	// Waive, if not empty, turns the rule off and gives the reason.
	Waive string
	// Values holds the rule's own settings, such as "tolerance". Naming a rule that is off by default turns it on.
	Values Settings
	// Line is where it was written, for messages.
	Line int
}

// Expect is what one entity must do, on one node, in a window of time. Ranges that are nil are not checked.
type Expect struct {
	Entity string
	// Node is whose view is judged. Empty means the server's.
	Node string
	// From and To bound the window, both included; a nil To means the end of the match.
	From time.Duration
	To   *time.Duration
	// Line is where it was written, for messages.
	Line int

	// X, Y, Z, Speed (horizontal) and Mode hold on every row.
	X, Y, Z, Speed *Range
	Mode           Mode
	// Travel is the length of the path, and PeakZ its highest point.
	Travel, PeakZ *Range
	// Corrections counts those that the entity's own client applied.
	Corrections *Range
}

// Range is the numbers from Min to Max, both included.
type Range struct {
	Min, Max float64
}

// Contains reports whether x is in the range.
func (r Range) Contains(x float64) bool { return r.Min <= x && x <= r.Max }
