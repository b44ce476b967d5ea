package body

import "time"

// clock is a client's estimate of the server's time.
//
// A packet's stamps give its delay plus or minus the offset between the clocks. The quickest packets each way were
// held up least by jitter and queues, so the offset is taken from those, as if the link were as fast up as down.
type clock struct {
	// Offset is the server's time less the client's.
	Offset    time.Duration
	RoundTrip time.Duration
	// Up and Down are the least differences of stamps seen, once Samples is above zero.
	Up, Down time.Duration
	Samples  int64
}

// age lets the quickest packets be forgotten, as fast as two clocks may drift apart.
func (c *clock) age(dt time.Duration) {
	const drift = 1000 // one part in
	c.Up, c.Down = c.Up+dt/drift, c.Down+dt/drift
}

// sample takes the times at which a ping left, was answered by the server, and came back.
func (c *clock) sample(left, answered, back time.Duration) {
	const memory = 8 // samples of the round trip
	up, down := answered-left, back-answered
	if c.Samples == 0 {
		c.Up, c.Down = up, down
	}
	c.Samples++
	c.Up, c.Down = min(c.Up, up), min(c.Down, down)
	c.Offset = (c.Up - c.Down) / 2
	c.RoundTrip += (max(up+down, 0) - c.RoundTrip) / time.Duration(min(c.Samples, memory))
}

// pingInterval is short until there are enough samples for some to have been quick.
func (c *clock) pingInterval() time.Duration {
	if c.Samples < 16 {
		return 30 * time.Millisecond
	}
	return 250 * time.Millisecond
}
