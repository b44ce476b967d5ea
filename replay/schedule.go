package replay

import (
	"cmp"
	"math"
	"time"

	"github.com/retick/retick/sim"
)

const defaultHz = 60

// schedule gives a node's frames.
type schedule struct {
	clock sim.Clock
	rate  float64
	// frame is the next to run, and index its place on the grid of Hz, which hitches skip along.
	frame sim.Frame
	index int64
}

func newSchedule(clock sim.Clock, tickHz, rate float64, from time.Duration) schedule {
	clock.Hz = cmp.Or(clock.Hz, tickHz, defaultHz)
	s := schedule{clock: clock, rate: cmp.Or(rate, 1)}
	if len(clock.Frames) == 0 {
		from = s.gridAtOrAfter(from)
	}
	s.frame = sim.Frame{Tick: -1, End: from}
	s.advance()
	return s
}

func (s *schedule) advance() {
	f := sim.Frame{Tick: s.frame.Tick + 1, Start: s.frame.End}
	f.End = f.Start + 1
	for ; len(s.clock.Hitches) > 0 && s.clock.Hitches[0].Time <= f.Start; s.clock.Hitches = s.clock.Hitches[1:] {
		f.End = max(f.End, f.Start+s.clock.Hitches[0].Duration)
	}
	if frames := s.clock.Frames; len(frames) > 0 {
		f.End = max(f.End, f.Start+frames[f.Tick%int64(len(frames))])
	} else {
		f.End = s.gridAtOrAfter(f.End)
	}
	f.Dt = s.claimed(f.End) - s.claimed(f.Start)
	s.frame = f
}

func (s *schedule) gridAtOrAfter(t time.Duration) time.Duration {
	for s.grid() < t {
		s.index++
	}
	return s.grid()
}

func (s *schedule) grid() time.Duration {
	if hz := s.clock.Hz; hz != math.Trunc(hz) {
		return time.Duration(float64(s.index*1e9) / hz)
	}
	return time.Duration(s.index * 1e9 / int64(s.clock.Hz))
}

func (s *schedule) claimed(t time.Duration) time.Duration {
	return time.Duration(math.Round(float64(t) * s.rate))
}
