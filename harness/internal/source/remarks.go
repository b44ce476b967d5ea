package source

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// Remarks says what a pass on these sources doesn't cover. Of a log it knows only once that has been read. A nil source
// is passed over.
func Remarks(sources ...*Source) (r job.Remarks) {
	for _, s := range sources {
		if s == nil {
			continue
		}
		if warnings := s.Game().Warnings; warnings != nil {
			r.Warnings = AppendNew(r.Warnings, warnings())
		}
		r.Notes = AppendNew(r.Notes, fileNotes(s.Scenario))
		switch {
		case s.Kind == Scenario:
			r.Warnings = AppendNew(r.Warnings, pastTheEnd(s.Scenario))
		case s.Kind == Recording:
			r.Warnings = AppendNew(r.Warnings, losses(s.Summary))
		default:
			log := s.logRemarks()
			r.Warnings, r.Notes = AppendNew(r.Warnings, slices.Concat(log.Unjudged, log.Doubts)), AppendNew(r.Notes, log.Notes)
		}
	}
	return r
}

// AppendNew appends the texts that a list lacks.
func AppendNew(list, more []string) []string {
	for _, text := range more {
		if !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

// Doubtful reports whether the rows look misread, and so must not be approved.
func (s *Source) Doubtful() bool { return len(s.logRemarks().Doubts) > 0 }

// fileNotes says what was not used of a scenario's meshes and traces.
func fileNotes(sc *sim.Scenario) (notes []string) {
	if sc == nil || sc.Level == nil {
		return nil
	}
	add := func(file string, of []string) {
		for _, note := range of {
			notes = append(notes, file+": "+note)
		}
	}
	for _, m := range sc.Level.Meshes {
		add(m.File, m.Notes)
	}
	for _, p := range sc.Players {
		for _, trace := range []*sim.LinkTrace{p.Link.Up.Trace, p.Link.Down.Trace} {
			if trace != nil {
				add(trace.File, trace.Notes)
			}
		}
	}
	return notes
}

// losses says what a recording lacks.
func losses(summary recorder.Summary) (warnings []string) {
	if gaps := summary.Total().Gaps; gaps > 0 {
		warnings = append(warnings, fmt.Sprintf("the recording has %s; it goes on from the next keyframe", finding.Count(gaps, "gap")))
	}
	if summary.Unfinished {
		first := slices.MinFunc(summary.Nodes, func(a, b recorder.NodeSummary) int { return cmp.Compare(a.To, b.To) })
		warnings = append(warnings, fmt.Sprintf("the recording is unfinished: what came after %.3f s on %s is missing", first.To.Seconds(), first.Name))
	}
	return warnings
}

// pastTheEnd names the parts of a scenario that have no effect because the match is over by then.
func pastTheEnd(sc *sim.Scenario) (warnings []string) {
	warn := func(format string, args ...any) {
		warnings = append(warnings, fmt.Sprintf(format, args...)+fmt.Sprintf(", past the end of the match at %v s", finding.Seconds(sc.Duration)))
	}
	if i := slices.IndexFunc(sc.Events, func(e sim.Event) bool { return e.Time >= sc.Duration }); i >= 0 {
		e, more := sc.Events[i], ""
		if later := len(sc.Events) - i - 1; later > 0 {
			more = ", with " + finding.Count(later, "more event")
		}
		warn("the %s event of %q comes at %v s%s", e.Kind, e.Entity, finding.Seconds(e.Time), more)
	}
	for _, e := range sc.Expects {
		if e.To != nil && *e.To > sc.Duration {
			warn("the window of an expectation of %q runs to %v s", e.Entity, finding.Seconds(*e.To))
		}
	}
	for _, p := range sc.Players {
		// Input that merely outlasts the match is usual: a long file is played for as long as is needed.
		first := slices.IndexFunc(p.Script, func(c sim.Cue) bool { return !c.Input.Equal(sim.Input{}) })
		switch {
		case p.Join >= sc.Duration:
			warn("%q joins at %v s", p.Name, finding.Seconds(p.Join))
		case first >= 0 && p.Script[first].Time >= sc.Duration:
			warn("the first input of %q comes at %v s", p.Name, finding.Seconds(p.Script[first].Time))
		}
	}
	return warnings
}
