package shrink

import (
	"sort"
	"time"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// sample is what a restart needs of a row.
type sample struct {
	time           time.Duration
	pos, vel, spin geom.Vec3
	yaw            float64
}

// view is one entity in one role.
type view struct {
	entity string
	role   sim.Role
}

// history is where everything was, for a stretch of a match.
type history map[view][]sample

// watch runs the best scenario without rules, and keeps what happened in a span of it.
func (s *shrinker) watch(span sim.Span, roles ...sim.Role) history {
	h := history{}
	sc := edit.Clone(s.Scenario)
	sc.Duration = min(sc.Duration, span.To)
	s.work -= cost(sc)
	// A run that ends early, as one with a crash does, still tells of its start.
	_ = replay.Run(s.ctx, s.game, sc, replay.Options{}, recorder.SinkFunc(func(e *recorder.Entry) error {
		for i := range e.Rows {
			for _, role := range roles {
				if row := &e.Rows[i]; row.Role == role && row.Time >= span.From && row.Pos.IsFinite() {
					v := view{row.Entity, role}
					h[v] = append(h[v], sample{row.Time, row.Pos, row.Vel, row.Spin, row.Rot.Yaw()})
				}
			}
		}
		return nil
	}))
	return h
}

// at returns the entity's latest sample by a time, in the role asked for or else on the server.
func (h history) at(v view, t time.Duration) (sample, bool) {
	samples, ok := h[v]
	if !ok {
		samples = h[view{v.entity, sim.Authority}]
	}
	i := sort.Search(len(samples), func(i int) bool { return samples[i].time > t })
	if i == 0 {
		return sample{}, false
	}
	return samples[i-1], true
}

// stillAt reports whether the entity stood still through the beat before a time.
func (h history) stillAt(v view, t time.Duration) bool {
	before, ok := h.at(v, t-beat)
	now, _ := h.at(v, t)
	return ok && now.pos == before.pos && now.vel == geom.Vec3{}
}
