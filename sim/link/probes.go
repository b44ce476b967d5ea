package link

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
)

// maxInterval is the longest believable time between two probes. More than that is a clock being set.
const maxInterval = time.Hour

// started reports whether the file is a ping log: whether it has a reply, or any other line that only ping writes.
func (l *pingLog) started() bool {
	return l.failed || len(l.pings) > 0 || l.run.numbered || slices.ContainsFunc(l.run.pings, isAnswered)
}

// reading gives each probe its time: when it was sent, counted from the first.
func (l *pingLog) reading(file string) (*Reading, error) {
	lines := len(l.pings) + len(l.run.pings)
	if err := l.endRun(nil, 0); err != nil {
		return nil, textfile.At(file, 0, err)
	}
	if !slices.ContainsFunc(l.pings, isAnswered) {
		return nil, textfile.Errorf(file, 1, "none of the %d pings was answered", lines)
	}
	trace := &sim.LinkTrace{File: file, Notes: l.notes, Probes: make([]sim.Probe, len(l.pings))}
	for i, gap := range l.gaps() {
		trace.Probes[i] = sim.Probe{Time: trace.Period, RoundTrip: l.pings[i].roundTrip, Lost: !l.pings[i].answered}
		trace.Period += gap
	}
	r := &Reading{
		Kind: Ping, Up: trace, Down: trace, Notes: l.notes,
		Measured: []string{"each probe's round trip, or its loss"},
		Assumed:  []string{"each direction takes half the round trip, and a lost probe is an outage both ways until the next"},
	}
	switch {
	case count(l.pings, func(p ping) bool { return p.stamped }) > 1:
		r.Measured = append(r.Measured, "when each was sent, by its stamp")
	case l.stated > 0:
		r.Measured = append(r.Measured, "the mean time between probes, by the summary")
	default:
		r.Assumed = append(r.Assumed, "probes are a second apart")
	}
	if slices.ContainsFunc(l.pings, func(p ping) bool { return p.timedOut }) {
		r.Assumed = append(r.Assumed, fmt.Sprintf("Windows waited %v for each probe that timed out; if it was given -w, put that command line in the file", l.wait()))
	}
	return r, nil
}

func (l *pingLog) wait() time.Duration { return max(cmp.Or(l.timeout, windowsTimeout), time.Second) }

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
		if gap == 0 && l.pings[i].timedOut {
			gaps[i] = l.wait()
		} else if gap == 0 {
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
