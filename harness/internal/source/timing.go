package source

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/sim"
)

// timing gathers the parts of a scenario that come too late or too early to have an effect.
type timing struct {
	end      time.Duration
	warnings []string
}

// neverHappens names what a scenario asks for at a time when the match, or the player, is not there.
func neverHappens(sc *sim.Scenario) []string {
	t := &timing{end: sc.Duration}
	t.events(sc)
	for _, e := range sc.Expects {
		if e.To != nil && *e.To > sc.Duration {
			t.late(*e.To, "the window of an expectation of %q ends", e.Entity)
		}
	}
	t.hitches(sim.ServerName, sc.Server.Hitches)
	for _, p := range sc.Players {
		t.player(p)
	}
	for _, b := range sc.Bodies {
		if len(b.Forces) > 0 {
			t.late(b.Forces[0].Time, "the first force on %q comes", b.Name)
		}
	}
	return t.warnings
}

// late adds a warning if a time is at or past the end.
func (t *timing) late(at time.Duration, format string, args ...any) bool {
	if at >= t.end {
		t.warnings = append(t.warnings, fmt.Sprintf("%s at %v s, past the end of the match at %v s",
			fmt.Sprintf(format, args...), finding.Seconds(at), finding.Seconds(t.end)))
	}
	return at >= t.end
}

// events names only the first that is late, and the first of each player that isn't there: there may be millions.
func (t *timing) events(sc *sim.Scenario) {
	named := map[string]bool{}
	for _, e := range sc.Events {
		if e.Time >= t.end && t.late(e.Time, "the %s event of %q comes", e.Kind, e.Entity) {
			return
		}
		if p := sc.Player(e.Entity); p != nil && !named[p.Name] && (e.Time < p.Join || p.Leave != 0 && e.Time > p.Leave) {
			named[p.Name] = true
			t.warnings = append(t.warnings, fmt.Sprintf("the %s event of %q comes at %v s, when that player is not in the match", e.Kind, p.Name, finding.Seconds(e.Time)))
		}
	}
}

func (t *timing) hitches(node string, hitches []sim.Hitch) {
	if len(hitches) > 0 {
		t.late(hitches[len(hitches)-1].Time, "a hitch of %q comes", node)
	}
}

func (t *timing) player(p sim.Player) {
	if t.late(p.Join, "%q joins", p.Name) {
		return
	}
	t.hitches(p.Name, p.Hitches)
	for _, outage := range slices.Concat(p.Link.Up.Outages, p.Link.Down.Outages) {
		if t.late(outage.From, "an outage of %q starts", p.Name) {
			break
		}
	}
	// Input that merely outlasts the match is usual: a long file is played for as long as is needed.
	first := slices.IndexFunc(p.Script, func(c sim.Cue) bool { return c.Time > 0 || c.Input.Forward != 0 || c.Input.Right != 0 || c.Input.Jump })
	if first < 0 || t.late(p.Script[first].Time, "the first input of %q comes", p.Name) {
		return
	}
	if at := p.Script[first].Time; at >= cmp.Or(p.Leave, t.end) {
		t.warnings = append(t.warnings, fmt.Sprintf("the first input of %q comes at %v s, after it has left", p.Name, finding.Seconds(at)))
	}
}

// lastTick is how far short of the end of a match its last row may fall.
const lastTick = 100 * time.Millisecond

// unjudgedWindows names the expectations whose windows a log or a recording doesn't cover.
func (s *Source) unjudgedWindows() (warnings []string) {
	if s.cutExpects > 0 {
		warnings = append(warnings, "not checked, since the recording doesn't cover the whole window: "+finding.Count(s.cutExpects, "expectation"))
	}
	for _, e := range s.Scenario.Expects {
		if s.logs != nil && e.To != nil && *e.To > s.logs.end+lastTick {
			return append(warnings, fmt.Sprintf("the log ends at %.3f s, and the window of an expectation of %q at %v s", s.logs.end.Seconds(), e.Entity, finding.Seconds(*e.To)))
		}
	}
	return warnings
}
