package netcode

// matchClock is a client's estimate of the match time at which the server will run its present move. It is kept as an
// offset from the client's own clock, in microseconds.
type matchClock struct {
	// Offset slews toward Aim, which follows Estimate only when that has clearly moved, so that jitter doesn't shake
	// the moving boxes.
	Offset, Aim, Estimate int64
	Synced                bool
}

const (
	// Each sample moves the estimate by a share of its error, and by no more than sampleReach: one stale packet then
	// counts for little.
	sampleShare = 8
	sampleReach = 2_000
	// deadBand is how far the estimate may wander before the aim follows.
	deadBand = 8_000
	// The offset changes by at most one part in slewShare of the time that passes.
	slewShare = 8
	// jumpBeyond is a first error too large to slew away: the two clocks did not start together.
	jumpBeyond = 500_000
)

// sample takes the offset that would have been right for one move.
func (c *matchClock) sample(offset int64) {
	if !c.Synced {
		c.Synced, c.Aim, c.Estimate = true, offset, offset
		if abs(offset-c.Offset) > jumpBeyond {
			c.Offset = offset
		}
		return
	}
	c.Estimate += clamp((offset-c.Estimate)/sampleShare, sampleReach)
	if abs(c.Estimate-c.Aim) > deadBand {
		c.Aim = c.Estimate
	}
}

func (c *matchClock) advance(elapsed int64) { c.Offset += clamp(c.Aim-c.Offset, elapsed/slewShare) }

func abs(n int64) int64 { return max(n, -n) }

func clamp(n, limit int64) int64 { return max(-limit, min(limit, n)) }
