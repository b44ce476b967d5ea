package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// Remarks says what a pass on these sources doesn't cover. Of a log it knows only once that has been read. A nil source
// is passed over.
func Remarks(sources ...*Source) job.Remarks {
	sources = slices.DeleteFunc(slices.Clone(sources), func(s *Source) bool { return s == nil })
	r := unusedSets(sources)
	for _, s := range sources {
		log := s.logRemarks()
		r.Warnings, r.Notes = AppendNew(r.Warnings, slices.Concat(log.Unjudged, log.Doubts, losses(s.Summary))), AppendNew(r.Notes, log.Notes)
		if s.Kind == Scenario {
			r.Warnings = AppendNew(r.Warnings, neverHappens(s.Scenario))
		}
		if warnings := s.Game().Warnings; warnings != nil {
			r.Warnings = AppendNew(r.Warnings, warnings())
		}
		r.Notes = AppendNew(r.Notes, fileNotes(s.Scenario))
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

// unusedSets names the overrides that change nothing in any of the sources.
func unusedSets(sources []*Source) (r job.Remarks) {
	played := slices.ContainsFunc(sources, (*Source).Played)
	judged := slices.ContainsFunc(sources, func(s *Source) bool { return s.Scenario != nil })
	hasBody := slices.ContainsFunc(sources, func(s *Source) bool { return s.Scenario != nil && len(s.Scenario.Bodies) > 0 })
	for _, set := range sources[0].Sets() {
		switch table, _, _ := strings.Cut(set, "."); {
		case strings.HasPrefix(set, "body.*.") && !hasBody:
			r.Warnings = append(r.Warnings, "--set "+set+NoBody)
		case played:
		case !judged || !slices.Contains([]string{"tuning", "rules", "tolerance"}, table):
			r.Warnings = append(r.Warnings, "--set "+set+" has no effect, since the rows are read and not played")
		case table == "tuning" && sources[0].Kind == Recording:
			r.Notes = []string{"the rows are as recorded: --set changes only the limits that they are judged by, unless they are replayed"}
		}
	}
	return r
}

// NoBody ends the warning for an override of every body in a match that has none.
const NoBody = " matches nothing, since there is no body"
