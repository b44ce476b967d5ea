package props

import (
	"math"
	"strings"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

const finiteName = "finite"

// finiteRule checks every number in a row. A panic, or a tick that never ends, is a finding even if the rule is waived.
//
// Kinds: not finite, panic, crash, runaway loop.
var finiteRule = Rule{
	Name: finiteName,
	Doc:  "no NaN, infinity, panic or runaway loop",
	Settings: []sim.Setting{
		{Name: "extra", Switch: true, Default: 1, Doc: "also judge the game's own fields; turn it off if one is infinite on purpose"},
	},
	watch: watchFinite,
}

func watchFinite(rr *ruleRun, t *track) watcher {
	extra := rr.values["extra"] != 0
	return func() {
		rr.judged++
		if extra && !allFinite(t.row.Extra) {
			rr.fail(t.row, notFinite(t.row))
		}
	}
}

// isFinite checks the fields that rules compute with. Anything finite times zero is zero, and anything else is NaN.
func isFinite(r *sim.Row) bool {
	in := &r.Input
	sum := r.Pos.Add(r.Vel).Add(r.Shown).Add(r.Spin)
	for _, p := range r.Via {
		sum = sum.Add(p)
	}
	if r.Correction != nil {
		sum = sum.Add(r.Correction.Error)
	}
	rest := r.Rot.X + r.Rot.Y + r.Rot.Z + r.Rot.W + r.Height + r.Cap + r.ErrorTime + in.Forward + in.Right + in.Yaw + in.Pitch
	return !math.IsNaN((sum.X+sum.Y+sum.Z+rest)*0) && allFinite(rowfield.AppendAdded(nil, r))
}

func allFinite(fields sim.Fields) bool {
	for i := range fields {
		if math.IsNaN(fields[i].Number * 0) {
			return false
		}
	}
	return true
}

func notFinite(row *sim.Row) sim.Finding {
	f := sim.Finding{Kind: "not finite", Message: "a number is not finite, or too large to add to"}
	for _, field := range rowfield.Append(nil, row) {
		if math.IsNaN(field.Number * 0) {
			f.Message, f.Field, f.Want, f.Got = field.Name+" is not finite", field.Name, "a finite number", field.Value()
			break
		}
	}
	return f
}

func crashed(crash *replay.Crash) sim.Finding {
	switch {
	case crash.Process && crash.Hang:
		return sim.Finding{Kind: "runaway loop", Message: crash.Message, Cause: crash.Stack}
	case crash.Process:
		return sim.Finding{Kind: "crash", Message: crash.Message, Cause: crash.Stack}
	case crash.Hang:
		return sim.Finding{Kind: "runaway loop", Message: "the tick never ended", Cause: culprit(crash.Stack)}
	}
	return sim.Finding{Kind: "panic", Message: "panic: " + crash.Message, Cause: culprit(crash.Stack)}
}

// culprit returns the function and line that panicked: the first frame under the panic that isn't the runtime's.
func culprit(stack string) string {
	_, below, _ := strings.Cut(stack, "\npanic(")
	lines := strings.Split(below, "\n")
	for i := 2; i+1 < len(lines); i += 2 {
		if call := lines[i]; !strings.HasPrefix(call, "runtime.") {
			place, _, _ := strings.Cut(strings.TrimSpace(lines[i+1]), " +0x")
			return "in " + call[:max(0, strings.LastIndexByte(call, '('))] + ", " + place
		}
	}
	return ""
}
