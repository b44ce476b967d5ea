package link

import (
	"slices"
	"time"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
)

// maxInterval is the longest believable time between two probes. More than that is a clock being set.
const maxInterval = time.Hour

// trace gives each probe its time: when it was sent, counted from the first.
func (l *pingLog) trace(file string) (*sim.LinkTrace, error) {
	if !slices.ContainsFunc(l.pings, func(p ping) bool { return p.answered }) {
		return nil, textfile.Errorf(file, 1, "none of the %d pings was answered", len(l.pings))
	}
	trace := &sim.LinkTrace{File: file, Probes: make([]sim.Probe, len(l.pings))}
	for i, gap := range l.gaps() {
		trace.Probes[i] = sim.Probe{Time: trace.Period, RoundTrip: l.pings[i].roundTrip, Lost: !l.pings[i].answered}
		trace.Period += gap
	}
	return trace, nil
}

// gaps returns the time from each probe to the next. Probes with no stamp are spread evenly between those with one, and
// where there is nothing to go by, they come at the log's mean interval.
func (l *pingLog) gaps() []time.Duration {
	gaps := make([]time.Duration, len(l.pings))
	var measured, count time.Duration
	last := -1
	for i, p := range l.pings {
		if !p.stamped {
			continue
		}
		if last >= 0 {
			span, steps := p.sent-l.pings[last].sent, time.Duration(i-last)
			if span >= steps && span/steps <= maxInterval {
				spread(gaps[last:i], span)
				measured, count = measured+span, count+steps
			}
		}
		last = i
	}
	usual := time.Second
	if count > 0 {
		usual = measured / count
	} else if l.stated > 0 && l.stated <= maxInterval {
		usual = l.stated
	}
	for i, gap := range gaps {
		if gap == 0 {
			gaps[i] = usual
		}
	}
	return gaps
}

func spread(gaps []time.Duration, span time.Duration) {
	for i := range gaps {
		gaps[i] = span / time.Duration(len(gaps)-i)
		span -= gaps[i]
	}
}
