package profile

import (
	"fmt"
	"slices"

	"github.com/retick/retick/sim"
)

// Suspect is something that no game is likely to mean.
type Suspect struct {
	// Kind is a few fixed words, and Message says what was seen.
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

func (b *bench) suspect(kind, format string, args ...any) {
	if !slices.ContainsFunc(b.suspects, func(s Suspect) bool { return s.Kind == kind }) {
		b.suspects = append(b.suspects, Suspect{kind, fmt.Sprintf(format, args...)})
	}
}

// reportedAs has, for the suspects that a game might mean after all, the finding that the rules make of the same thing.
var reportedAs = map[string]sim.Finding{
	"walks on air":         {Rule: "grounded", Circumstance: "ground ledge"},
	"fast diagonals":       {Rule: "speed-cap", Circumstance: "ground"},
	"pitch inverted":       {Rule: "response", Circumstance: "water"},
	"lopsided":             {Rule: "response", Circumstance: "ground"},
	"sticky wall":          {Rule: "response", Circumstance: "ground wall"},
	"late jump":            {Rule: "jump", Circumstance: "ground"},
	"jump in the air":      {Rule: "jump", Circumstance: "air"},
	"jump lost on landing": {Rule: "jump", Circumstance: "ground after-landing"},
	"climbs steep faces":   {Rule: "climb-limit", Circumstance: "air ground steep"},
}

// Waives reports whether one of the profile's waivers says that a suspect is by design: it is for the rule that would
// report it, in the same circumstance.
func (p *Profile) Waives(s Suspect) bool {
	f, known := reportedAs[s.Kind]
	return known && slices.ContainsFunc(p.Waivers, func(w sim.Waiver) bool { return sim.Waiver{Rule: w.Rule, When: w.When}.Covers(f) })
}
