package finding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// Waiver is a waiver's JSON form, with the keys that a scenario gives it.
type Waiver struct {
	Rule   string   `json:"rule"`
	Kind   string   `json:"kind,omitempty"`
	Role   sim.Role `json:"role,omitempty"`
	When   []string `json:"when,omitempty"`
	UpTo   float64  `json:"up_to,omitempty"`
	Reason string   `json:"reason,omitempty"`
}

func waiverOf(w sim.Waiver) Waiver { return Waiver{w.Rule, w.Kind, w.Role, w.When, w.UpTo, w.Reason} }

// WaiverUse is what a waiver covered in one match.
type WaiverUse struct {
	Waiver
	Line int `json:"line,omitempty"`
	// Shared says that it holds for other matches too, as a profile's does.
	Shared bool `json:"shared,omitempty"`
	// Rows counts the rows at fault that it covered, and Largest is the greatest size among them.
	Rows    int64   `json:"rows"`
	Largest float64 `json:"largest,omitempty"`
}

// waivable is true of the findings of invariants, crashes apart. Only those have a circumstance, and a difference between
// two builds.
func (f Finding) waivable() bool { return f.Circumstance != "" && f.Rule != "diff" }

// WaiverText returns the narrowest waiver that covers the finding, or "" if it can't be waived.
func (f Finding) WaiverText() string {
	if !f.waivable() {
		return ""
	}
	return waiverText(f.sharedWaiver())
}

// sharedWaiver is the narrowest waiver that also covers the finding's copy: a client predicts with the server's code, so a
// fault of one shows in the other.
func (f Finding) sharedWaiver() sim.Waiver {
	w := f.Waiver()
	if w.Role == sim.Authority || w.Role == sim.Autonomous {
		w.Role = ""
	}
	return w
}

// waiverText gives a waiver as a table to paste into a scenario or a profile.
func waiverText(w sim.Waiver) string {
	w.Reason = "TODO: say why it is by design, and paste this into profile.toml or the scenario"
	return strings.TrimSpace(string(scenario.MarshalWaivers([]sim.Waiver{w}))) + "\n"
}

// Waived has a line for each waiver that covered something.
func (rs Rules) Waived() (lines []string) {
	for _, r := range rs {
		for _, w := range r.Waivers {
			if w.Rows == 0 {
				continue
			}
			covered := Count(w.Rows, "row")
			if w.Largest > 0 {
				covered += " of size up to " + Size(w.Largest, "")
			}
			lines = append(lines, fmt.Sprintf("%s in %s: %s", r.Rule, covered, w.Reason))
		}
	}
	return lines
}

// UnusedWaivers has a line for each waiver, shared or not, whose rule ran and that covered nothing in any of the matches.
func UnusedWaivers(shared bool, matches ...Rules) []string {
	var lines, used []string
	for _, r := range slices.Concat(matches...) {
		for _, w := range r.Waivers {
			switch line := w.unused(); {
			case w.Shared != shared || r.Status == props.Off:
			case w.Rows > 0:
				used = append(used, line)
			case !slices.Contains(lines, line):
				lines = append(lines, line)
			}
		}
	}
	return slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(used, line) })
}

func (w WaiverUse) unused() string {
	name := "the waiver of " + w.Rule
	if w.Shared {
		name = "the profile's waiver of " + w.Rule
	}
	if w.Line > 0 {
		name += fmt.Sprint(" at line ", w.Line)
	}
	return fmt.Sprintf("%s covered nothing: %s", name, w.Reason)
}
