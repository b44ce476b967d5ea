package gen

import (
	"slices"
	"time"

	"github.com/retick/retick/sim"
)

// clock gives a node a frame rate, uneven frames or hitches. All hitches are over by the given time.
func (d *dice) clock(rates []float64, calm time.Duration) sim.Clock {
	var clock sim.Clock
	switch {
	case d.percent(10):
		for range d.count(2, 4) {
			clock.Frames = append(clock.Frames, d.millis(16, 1, 4, 8, 9, 17, 33, 35, 50, 100))
		}
	case d.percent(45):
		clock.Hz = pick(d, rates...)
	}
	return d.hitch(clock, calm)
}

func (d *dice) hitch(clock sim.Clock, calm time.Duration) sim.Clock {
	if d.percent(12) {
		length := min(d.millis(100, 50, 124, 126, 200, 249, 251, 400, 700), calm)
		clock.Hitches = []sim.Hitch{{Time: d.moment(0, calm-length), Duration: length}}
	}
	return clock
}

var (
	serverRates = []float64{30, 20, 30, 64, 120, 10}
	clientRates = []float64{30, 20, 10, 25, 59, 61, 75, 120, 144, 144, 240, 30, 20, 7, 500, 1000}
)

// link makes a connection whose faults have all ended by the given time.
func (d *dice) link(calm time.Duration) sim.Link {
	up := d.channel(calm)
	if d.percent(35) {
		return sim.Link{Up: up, Down: d.channel(calm)}
	}
	down := up
	down.Outages = slices.Clone(up.Outages)
	return sim.Link{Up: up, Down: down}
}

func (d *dice) channel(calm time.Duration) sim.Channel {
	c := sim.Channel{Delay: d.millis(50, 0, 5, 20, 30, 80, 100, 150, 250)}
	if d.percent(45) {
		c.Jitter = min(c.Delay, d.millis(10, 2, 30, 50, 100))
	}
	if d.percent(40) {
		c.Loss = pick(d, 0.05, 0.01, 0.2, 0.5)
	}
	if d.percent(20) {
		c.Duplicate = pick(d, 0.1, 0.5, 1)
	}
	if d.percent(10) {
		c.Damage = pick(d, 0.05, 0.3)
	}
	if c.Loss+c.Duplicate+c.Damage > 0 {
		c.Heal = calm
	}
	if d.percent(35) {
		length := min(d.millis(100, 20, 50, 200, 240, 260, 400, 600, 1000, 2200), calm)
		// An outage that lasts to the very end takes the last update with it.
		from := pick(d, d.moment(0, calm-length), d.moment(0, calm-length), calm-length)
		c.Outages = []sim.Span{{From: from, To: from + length}}
	}
	return c
}

// nearWrap returns a start from which counters of moves, or of microseconds, wrap during the match.
func (d *dice) nearWrap(within time.Duration) uint32 {
	const shortWrap = 1 << 16
	back := uint32(pick(d, d.count(1, 10), d.count(1, 100), 1000*d.count(1, int(within.Milliseconds()))))
	return pick(d, 0, 0, 0, 1<<31, uint32(shortWrap)) - back
}
