package view

import (
	"time"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// marks are what the timeline shows of a row. data.js has the same bits.
type marks uint8

const (
	markCorrection marks = 1 << iota
	markSnap
	markMode
)

// marker finds the marks in one track's rows, and holds them until a row is kept.
type marker struct {
	pending marks

	started   bool
	time      time.Duration
	seen, vel geom.Vec3
	mode      sim.Mode
}

// see reports whether the row has a mark.
func (m *marker) see(row *sim.Row) bool {
	var found marks
	switch {
	case row.Correction != nil && row.Role != sim.Authority:
		found = markCorrection
	case m.started && m.snapped(row):
		found = markSnap
	}
	if m.started && row.Mode != m.mode {
		found |= markMode
	}
	*m = marker{m.pending | found, true, row.Time, row.Seen(), row.Vel, row.Mode}
	return found != 0
}

// snapped reports whether the entity was set down away from where it was heading: far away, unless it says that it
// snapped.
func (m *marker) snapped(row *sim.Row) bool {
	const visible, far = 1, 50 // cm
	jump := row.Seen().Dist(m.seen.AddScaled(m.vel, (row.Time - m.time).Seconds()))
	return row.Sync == "hard-snapped" && jump > visible || row.Cut && jump > far
}

func (m *marker) take() (taken marks) {
	taken, m.pending = m.pending, 0
	return taken
}

// depthGauge returns nil where there is no level or no shape to measure with.
func depthGauge(sc *sim.Scenario, shape sim.Shape, entity string) func(*sim.Row) float64 {
	if sc == nil || shape.Radius == 0 {
		return nil
	}
	if player := sc.Player(entity); player != nil && player.PassesWorld {
		return nil
	}
	return props.DepthGauge(sc, shape, entity)
}

// appendDepth adds how deep a row is in the level, if that could be seen, and the direction that leads out.
func appendDepth(fields sim.Fields, gauge func(*sim.Row) float64, row *sim.Row) sim.Fields {
	const visible, nudge, farthest = 0.5, 0.1, 1e9 // cm
	if inRange := row.Seen().Len() < farthest; gauge == nil || !inRange {
		return fields
	}
	depth := gauge(row)
	if depth < visible {
		return fields
	}
	moved := *row
	moved.Has |= sim.HasShown
	gain := func(x, y, z float64) float64 {
		moved.Shown = row.Seen().AddScaled(geom.V(x, y, z), nudge)
		return depth - gauge(&moved)
	}
	out := geom.V(gain(1, 0, 0), gain(0, 1, 0), gain(0, 0, 1)).Unit()
	return append(fields, sim.Number("depth", depth), sim.Number("out.x", out.X), sim.Number("out.y", out.Y), sim.Number("out.z", out.Z))
}
