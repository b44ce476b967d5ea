package diff

import (
	"cmp"
	"slices"
	"time"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// growth follows how far apart the two sides get.
type growth struct {
	largest *job.Gap
	// first is the first row whose position differs. Its entity is sampled, next when due.
	first   *sim.Row
	due     time.Duration
	samples []job.Sample
	peak    job.Sample
}

// add takes a pair of rows, and whether their positions differ and the rows are beyond the tolerances.
func (g *growth) add(want, got *sim.Row, differs bool) {
	const firstInterval, mostSamples, farthest = 100 * time.Millisecond, 7, 1e300
	if !differs && g.first == nil {
		return
	}
	now := job.Sample{Time: float64(got.Time) / 1e9, Distance: want.Pos.Dist(got.Pos)}
	if !(now.Distance <= farthest) {
		now.Distance = farthest
	}
	if differs && (g.largest == nil || now.Distance > g.largest.Distance) {
		g.largest = &job.Gap{
			Node: got.Node, Entity: got.Entity, Role: got.Role, Tick: got.Tick, Time: now.Time, Distance: now.Distance,
			Want: finding.Point(want.Pos), Got: finding.Point(got.Pos),
		}
	}
	if g.first == nil {
		g.first, g.due = new(*got), got.Time
	}
	if g.first.Node != got.Node || g.first.Entity != got.Entity {
		return
	}
	if differs && now.Distance > g.peak.Distance {
		g.peak = now
	}
	healed := len(g.samples) > 0 && g.samples[len(g.samples)-1].Distance == 0
	if got.Time >= g.due && len(g.samples) < mostSamples && !healed {
		g.samples = append(g.samples, now)
		g.due = g.first.Time + max(firstInterval, 2*(g.due-g.first.Time))
	}
}

// addEntries takes a tick as it was recorded and as it is now. A lean recording has no rows.
func (g *growth) addEntries(recorded, got *recorder.Entry) {
	for i := range min(len(recorded.Rows), len(got.Rows)) {
		if want, row := &recorded.Rows[i], &got.Rows[i]; want.Entity == row.Entity {
			g.add(want, row, want.Pos != row.Pos)
		}
	}
}

// line returns the samples with the peak among them, since that may fall between two or after the last.
func (g *growth) line() []job.Sample {
	if g.first == nil || slices.Contains(g.samples, g.peak) {
		return g.samples
	}
	line := append(slices.Clone(g.samples), g.peak)
	slices.SortStableFunc(line, func(a, b job.Sample) int { return cmp.Compare(a.Time, b.Time) })
	return line
}
