package sim

import "time"

// Link is a player's connection. The zero value is perfect.
type Link struct {
	// Up carries packets to the server, and Down from it.
	Up, Down Channel
}

// Channel is one direction of a link. Its effects add up.
type Channel struct {
	// Each packet takes Delay, give or take a uniform share of Jitter.
	Delay, Jitter time.Duration
	// Loss, Duplicate and Damage are the chances, 0 to 1, that a packet is lost, comes twice, or has a bit flipped.
	Loss, Duplicate, Damage float64
	// Heal, if not zero, is the time from which those three chances are zero.
	Heal time.Duration
	// Outages drop what is sent during them.
	Outages []Span
	Trace   *LinkTrace
}

// Span is a stretch of time that includes both its ends.
type Span struct {
	From, To time.Duration
}

// Contains reports whether t is in the span.
func (s Span) Contains(t time.Duration) bool { return s.From <= t && t <= s.To }

// LinkTrace is a measured connection: either Probes or Slots. It starts again after Period.
type LinkTrace struct {
	// File is where it came from.
	File   string
	Period time.Duration
	// Probes are a ping log or a packet capture, in order of time.
	Probes []Probe
	// Slots are a Mahimahi trace: the milliseconds at which 1504 bytes may leave the queue.
	Slots []int32
	// Notes tell the user what in the file was not used, or disagrees with the rest of it.
	Notes []string
}

// Probe is one ping or packet. It describes the link from its time until the next probe's.
type Probe struct {
	Time, RoundTrip time.Duration
	Lost            bool
}
