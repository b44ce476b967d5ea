package shrink

import (
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/sim"
)

// beat is a whole number of ticks at most frame rates, so cutting by beats leaves the frames where they were.
const beat = 50 * time.Millisecond

// cutEnd ends the match soon after the finding. Some rules need a little more than that to be sure.
func (s *shrinker) cutEnd() {
	const tenth = 100 * time.Millisecond
	soonest := max(tenth, (s.Finding.Time + tenth - 1).Truncate(tenth))
	for _, more := range []time.Duration{0, tenth, 3 * tenth, time.Second, 3 * time.Second} {
		end := soonest + more
		if end >= s.Scenario.Duration || s.try(func(c *sim.Scenario) { edit.End(c, end) }) {
			return
		}
	}
}

// skipTime cuts stretches out of the match, long ones first.
func (s *shrinker) skipTime() {
	const mostPieces = 32
	for length := (s.Scenario.Duration / 2).Truncate(beat); length >= max(beat, s.Scenario.Duration/mostPieces); length = (length / 2).Truncate(beat) {
		for from := time.Duration(0); from+length < s.Scenario.Duration && !s.spent(); {
			if s.changesAfter(from) && s.try(func(c *sim.Scenario) { edit.Skip(c, sim.Span{From: from, To: from + length}) }) {
				continue
			}
			from += length
		}
	}
}

// changesAfter reports whether the scenario asks for anything after a time. If not, skipping only cuts the end.
func (s *shrinker) changesAfter(t time.Duration) bool {
	changes := false
	visitTimes(edit.Clone(s.Scenario), func(at *time.Duration) { changes = changes || *at > t })
	return changes
}

// visitTimes calls f with each moment that a clone names, other than its end.
func visitTimes(sc *sim.Scenario, f func(*time.Duration)) {
	hitches := func(clock *sim.Clock) {
		for i := range clock.Hitches {
			f(&clock.Hitches[i].Time)
		}
	}
	hitches(&sc.Server.Clock)
	for i := range sc.Players {
		p := &sc.Players[i]
		f(&p.Join)
		f(&p.Leave)
		hitches(&p.Clock)
		for k := range p.Script {
			f(&p.Script[k].Time)
		}
		for _, c := range edit.Channels(p) {
			f(&c.Heal)
			for k := range c.Outages {
				f(&c.Outages[k].From)
				f(&c.Outages[k].To)
			}
		}
	}
	for i := range sc.Events {
		f(&sc.Events[i].Time)
	}
	for _, b := range sc.Bodies {
		for k := range b.Forces {
			f(&b.Forces[k].Time)
		}
	}
	for i := range sc.Expects {
		f(&sc.Expects[i].From)
	}
}
