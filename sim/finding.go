package sim

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/retick/retick/sim/geom"
)

// The rules of findings that come from no invariant.
const (
	RuleExpect = "expect" // a scenario's expectation
	RuleGolden = "golden" // a difference from approved rows
	RuleReplay = "replay" // a difference from recorded rows
)

// Finding is a broken invariant, expectation or golden.
type Finding struct {
	// Rule is an invariant's name, or one of the Rule constants.
	Rule string
	// Kind tells apart the ways in which a rule breaks, in a few fixed words with no numbers, such as "hop at a crest".
	Kind string
	// Message says what is wrong, in one line.
	Message string
	// Circumstance says what the entity touched and what had just happened, as sorted words with a space between them,
	// such as "after-landing ground ledge". It is empty for a crash, and for a finding that comes from no invariant.
	Circumstance string
	// Size is how far past the limit it got, in Unit, which is the same for all findings of a rule and kind. A finding
	// with no Unit has no size.
	Size float64
	Unit string

	// These say where it first went wrong.
	Node   string
	Role   Role
	Entity string
	Tick   int64
	Time   time.Duration
	Pos    geom.Vec3
	// Field, Want and Got give the value at fault, if there is one.
	Field, Want, Got string

	// Cause says why, and Then what came of it, where those are known.
	Cause, Then string
	// Command shows the finding again.
	Command string
}

// At returns the finding, placed at a row.
func (f Finding) At(r *Row) Finding {
	f.Node, f.Role, f.Entity, f.Tick, f.Time, f.Pos = r.Node, r.Role, r.Entity, r.Tick, r.Time, r.Pos
	return f
}

// Family is the same for findings of one rule, kind and role, such as "speed-cap/too-far/authority".
func (f Finding) Family() string {
	family := f.Rule
	for _, part := range []string{f.Kind, string(f.Role)} {
		if part != "" {
			family += "/" + strings.ReplaceAll(part, " ", "-")
		}
	}
	return family
}

// Signature is the same for findings of one family, circumstance and band of size, wherever and whenever they happen,
// such as "speed-cap/too-far/authority/ground+wall/small". For a finding with no size it is the family.
func (f Finding) Signature() string {
	if f.Unit == "" {
		return f.Family()
	}
	signature := f.Family()
	if f.Circumstance != "" {
		signature += "/" + strings.ReplaceAll(f.Circumstance, " ", "+")
	}
	return signature + "/" + f.Band()
}

// Severity is the size on one scale for all units, on which a centimetre weighs as much as a hundredth of a second. A
// finding with no size, such as a crash, is infinitely severe.
func (f Finding) Severity() float64 {
	switch f.Unit {
	case "":
		return math.Inf(1)
	case "s":
		return f.Size * 100
	}
	return f.Size
}

// Band names the severity coarsely: "tiny" under 1, "small" under 10, "medium" under 100, and "large" beyond.
func (f Finding) Band() string {
	switch severity := f.Severity(); {
	case severity < 1:
		return "tiny"
	case severity < 10:
		return "small"
	case severity < 100:
		return "medium"
	}
	return "large"
}

// Covers reports whether a known finding accounts for another: one of its family and circumstance that is at most twice
// its size, or in its band where that has an end. A known finding with no size covers its whole family.
func (f Finding) Covers(other Finding) bool {
	switch {
	case f.Rule != other.Rule || f.Kind != other.Kind || f.Role != other.Role:
		return false
	case f.Unit == "":
		return true
	case f.Circumstance != other.Circumstance:
		return false
	}
	return other.Size <= 2*f.Size || other.Severity() < 100 && other.Band() == f.Band()
}

// String gives the finding in one line.
func (f Finding) String() string {
	s := fmt.Sprintf("%s: %s, at tick %d (%.3f s) on %s", f.Rule, f.Message, f.Tick, f.Time.Seconds(), f.Node)
	if f.Entity != "" {
		s += fmt.Sprintf(", %s %q", f.Role, f.Entity)
	}
	if f.Field != "" {
		s += fmt.Sprintf(": %s want %s got %s", f.Field, f.Want, f.Got)
	}
	return s
}
