package sim

import (
	"fmt"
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
	// such as "after-landing ledge". It is empty on plain ground.
	Circumstance string
	// Size is how far past the limit it is, in Unit, which is the same for all findings of a rule and kind. A finding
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

// Signature is the same for findings of one rule, kind and role, wherever and whenever they happen.
func (f Finding) Signature() string {
	signature := f.Rule
	for _, part := range []string{f.Kind, string(f.Role)} {
		if part != "" {
			signature += "/" + strings.ReplaceAll(part, " ", "-")
		}
	}
	return signature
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
