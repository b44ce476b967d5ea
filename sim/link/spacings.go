package link

import (
	"math"
	"slices"
	"time"

	"github.com/retick/retick/sim/geom"
)

// spacings count the pairs of packets at each distance, with less weight for those far apart.
type spacings struct {
	weights [reach * binsPerGap]float64
	// noise is what the strength of any period would vary by, were the packets sent at random.
	total, noise float64
}

func spacingsOf(times []time.Duration, bin time.Duration) *spacings {
	var s spacings
	for i, from := range times {
		for _, to := range times[i+1 : min(i+4*reach, len(times))] {
			at := (to - from + bin/2) / bin
			if at >= reach*binsPerGap {
				break
			}
			weight := 1 - float64(float64(at)/(reach*binsPerGap))
			s.weights[at], s.total, s.noise = s.weights[at]+weight, s.total+weight, s.noise+float64(weight*weight)
		}
	}
	s.noise = math.Sqrt(s.noise / 2)
	return &s
}

// strength is near the total if all distances are multiples of the period, and near zero if they have nothing to do with it.
func (s *spacings) strength(period float64) (sum float64) {
	// Each cosine follows from the two before it.
	_, step := geom.SinCos(360 / period)
	before, cos := step, 1.0
	for _, weight := range s.weights {
		sum += float64(weight * cos)
		before, cos = cos, float64(2*step*cos)-before
	}
	return sum
}

// beat returns the period, in bins. Every fraction of the true one fits too, so it takes the longest that fits well.
func (s *spacings) beat() (period float64, found bool) {
	const shortest, longest, step, fineSteps = 2 * binsPerGap / 5, 2 * binsPerGap, 1.001, 20
	var periods, strengths []float64
	for p := float64(longest); p > shortest; p /= step {
		periods, strengths = append(periods, p), append(strengths, s.strength(p))
	}
	enough := max(slices.Max(strengths)/3, float64(4.5*s.noise))
	at := slices.IndexFunc(strengths, func(strength float64) bool { return strength >= enough })
	if at < 0 {
		return binsPerGap, false
	}
	for at+1 < len(strengths) && strengths[at+1] > strengths[at] {
		at++
	}
	best := math.Inf(-1)
	for i := -fineSteps; i <= fineSteps; i++ {
		p := periods[at] + float64(periods[at]*float64(i)*((step-1)/fineSteps))
		if strength := s.strength(p); strength > best {
			period, best = p, strength
		}
	}
	return period, true
}
