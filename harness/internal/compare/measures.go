package compare

import (
	"math"
	"slices"
	"time"

	"github.com/retick/retick/harness/job"
)

// Measures say how well the clients' copies followed the server.
type Measures = job.Measures

// The lags that are tried run from a lead of a quarter of a second to a lag of one.
const (
	lagStep        = 10 * time.Millisecond
	leads, lagsMax = 25, 100
)

func lagAt(i int) time.Duration { return time.Duration(i-leads) * lagStep }

// spread is the RMS and the largest of some sizes.
type spread struct {
	count          int64
	squares, worst float64
}

func (s *spread) add(size float64) { s.merge(spread{1, float64(size * size), size}) }

func (s *spread) merge(t spread) {
	s.count, s.squares, s.worst = s.count+t.count, s.squares+t.squares, max(s.worst, t.worst)
}

func (s *spread) rms() float64 { return math.Sqrt(s.squares / float64(max(s.count, 1))) }

// tally is what measures are made from, for one copy or for many.
type tally struct {
	samples, hardSnaps                               int64
	position, heading, positionJitter, headingJitter spread
	// lagged is the sum of squared errors against the server's path, delayed by each lag.
	lagged  [leads + lagsMax + 1]float64
	deepest float64
	// rested counts the copies of what ended at rest, and converged those of them that came to agree.
	rested, converged int
	converging        time.Duration
}

func (t *tally) add(u *tally) {
	t.samples, t.hardSnaps = t.samples+u.samples, t.hardSnaps+u.hardSnaps
	t.position.merge(u.position)
	t.heading.merge(u.heading)
	t.positionJitter.merge(u.positionJitter)
	t.headingJitter.merge(u.headingJitter)
	for i := range t.lagged {
		t.lagged[i] += u.lagged[i]
	}
	t.deepest, t.converging = max(t.deepest, u.deepest), max(t.converging, u.converging)
	t.rested, t.converged = t.rested+u.rested, t.converged+u.converged
}

func (t *tally) measures() Measures {
	m := Measures{
		PositionRMS: t.position.rms(), PositionWorst: t.position.worst,
		HeadingRMS: t.heading.rms(), HeadingWorst: t.heading.worst,
		PositionJitter: t.positionJitter.rms(), HeadingJitter: t.headingJitter.rms(),
		Lag: t.lag(), HardSnaps: t.hardSnaps, Penetration: t.deepest,
	}
	if t.rested > 0 {
		if m.Converged = new(t.converged == t.rested); *m.Converged {
			m.Converge = new(t.converging.Seconds())
		}
	}
	return m
}

// lag returns the bottom of the parabola through the best lag tried and its neighbours. There is none if that is at an
// end of the range, or if no lag is clearly better than another, as when nothing moves.
func (t *tally) lag() *float64 {
	const clearly = 2
	least := slices.Min(t.lagged[:])
	best := slices.Index(t.lagged[:], least)
	if best <= 0 || best == len(t.lagged)-1 || slices.Max(t.lagged[:]) <= clearly*least {
		return nil
	}
	before, after := t.lagged[best-1]-least, t.lagged[best+1]-least
	return new(lagAt(best).Seconds() + lagStep.Seconds()*(before-after)/(2*(before+after)))
}
