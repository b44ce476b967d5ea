package motion

import (
	"math"
	"time"
)

// innerClock follows a game that takes any dt, but moves only in whole ticks of its own and saves up the rest.
type innerClock struct {
	tick time.Duration
	// idle is the time since a row last ran one, and retimed the latest row's copy.
	idle    time.Duration
	retimed Tick
	// unsure says that the latest row may as well have run a tick more or less.
	unsure bool
}

// retime returns the row with the time that the game really ran. That is its dt, rounded down or up to whole ticks, and
// the distance tells which.
func (c *innerClock) retime(t *Tick) *Tick {
	if c.unsure = false; c.tick == 0 || t.Before == nil || t.Dt == 0 {
		return t
	}
	before, row, seconds := t.Before, t.Row, c.tick.Seconds()
	miss := func(ticks time.Duration) float64 {
		n := float64(ticks)
		return before.Pos.AddScaled(before.Vel.Add(row.Vel), n*seconds/2).AddScaled(row.Vel.Sub(before.Vel), seconds/4).Dist(row.Pos)
	}
	const rounding = time.Microsecond
	least, most := (t.Dt-rounding)/c.tick, (t.Dt+rounding)/c.tick+1
	if c.idle += t.Dt; row.Pos != before.Pos || row.Vel != before.Vel || c.idle > c.tick+rounding {
		least = max(least, 1)
	}
	ticks := least
	for ticks > 0 && ticks < most && miss(ticks+1) < miss(ticks) {
		ticks++
	}
	if ticks > 0 {
		const clearly = 4
		near := clearly*miss(ticks) - placeRounding
		c.idle, c.unsure = 0, ticks > least && miss(ticks-1) < near || ticks < most && miss(ticks+1) < near
	}
	c.retimed = *t
	c.retimed.Dt = ticks * c.tick
	return &c.retimed
}

// movesIn returns how many moves or inner ticks a row ran.
func (c *innerClock) movesIn(t *Tick) float64 {
	if c.tick == 0 {
		return float64(max(1, t.Row.Ran))
	}
	return math.Round(float64(t.Dt) / float64(c.tick))
}
