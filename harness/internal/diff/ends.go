package diff

import (
	"cmp"
	"fmt"
	"time"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// ends tells a log that merely has fewer rows a second from one that stops early. Without it, a game that hung or a file
// that was cut short would agree with anything.
type ends struct {
	byName map[[2]string]*track
	tracks []*track
}

// track is what has been paired of one entity on one node.
type track struct {
	node, entity string
	pairs        int64
	// first and last are the times of its pairs, and gap the longest time between two.
	first, last, gap time.Duration
	// start and end are the times of its rows on either side.
	start, end time.Duration
	// trailing counts the rows since the last pair, and lone is the first of them, on its own side.
	trailing int64
	lone     [2]*sim.Row
}

func (e *ends) add(want, got *sim.Row) {
	row := cmp.Or(got, want)
	t := e.byName[[2]string{row.Node, row.Entity}]
	if t == nil {
		if e.byName == nil {
			e.byName = map[[2]string]*track{}
		}
		t = &track{node: row.Node, entity: row.Entity, start: row.Time}
		e.byName[[2]string{row.Node, row.Entity}], e.tracks = t, append(e.tracks, t)
	}
	if t.end = row.Time; want == nil || got == nil {
		if t.trailing++; t.trailing == 1 {
			t.lone = [2]*sim.Row{want, got}
		}
		return
	}
	if t.pairs++; t.pairs == 1 {
		t.first = row.Time
	} else {
		t.gap = max(t.gap, row.Time-t.last)
	}
	t.last, t.trailing = row.Time, 0
}

// slack is how much longer one side may run than the other: two of the longest gaps between pairs.
func (t *track) slack() time.Duration { return 2*t.gap + logSlack }

// finish gives the comparer the first missing row of each track that one side ends early, and returns the earliest such
// track. A single pair shows no rate, so that is only a warning, as are a late start and a track with no pair at all.
func (e *ends) finish(comparer *replay.Comparer) (cut *track, warnings []string) {
	var unpaired, partial []string
	for _, t := range e.tracks {
		name := fmt.Sprintf("%q on %s", t.entity, t.node)
		switch early := t.end-t.last > t.slack(); {
		case t.pairs == 0:
			unpaired = append(unpaired, name)
		case early && t.pairs > 1:
			if comparer.Add(t.lone[0], t.lone[1]); cut == nil || t.last < cut.last {
				cut = t
			}
		case early || t.first-t.start > t.slack():
			partial = append(partial, fmt.Sprintf("%s only from %.3f to %.3f s", name, t.first.Seconds(), t.last.Seconds()))
		}
	}
	if len(unpaired) > 0 {
		warnings = append(warnings, "not compared, for want of rows on one side: "+finding.Some(unpaired))
	}
	if len(partial) > 0 {
		warnings = append(warnings, "compared "+finding.Some(partial))
	}
	return cut, warnings
}

func (t *track) sequel() string {
	const roundUp = time.Millisecond - 1
	to := finding.Seconds((t.last + roundUp).Truncate(time.Millisecond))
	return fmt.Sprintf("one side ends at %.3f s, and the other has %s, until %.3f s; --to %v compares what both have",
		t.last.Seconds(), finding.Count(t.trailing, "more row"), t.end.Seconds(), to)
}
