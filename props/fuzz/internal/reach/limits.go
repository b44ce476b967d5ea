package reach

import (
	"time"

	"github.com/retick/retick/sim"
)

// gauge is a quantity that a rule holds to a limit. Each band of it near that limit is a feature of its own, so that a
// search keeps the matches that come closer.
type gauge int

const (
	speedGauge gauge = iota
	fallGauge
	jumpGauge
	stepGauge
	// strideGauge is the way made in one step against the pawn's radius, past which it could skip a thin wall.
	strideGauge
	correctionGauge
	gauges
)

// gaugeNotes has the note for each gauge in each band but the first, which is far below the limit.
var gaugeNotes = func() (notes [gauges][len(bandStarts) + 1]string) {
	for g, name := range [gauges]string{"speed", "fall", "jump", "step", "stride", "correction"} {
		for band, word := range [...]string{"near", "at", "past", "far-past"} {
			notes[g][band+1] = name + "-" + word + "-limit"
		}
	}
	return notes
}()

// bandStarts are shares of the limit.
var bandStarts = [...]float64{0.8, 0.98, 1.02, 2}

// read notes a gauge's band. With no limit, there is nothing to be near.
func (m *Meter) read(t *track, g gauge, value, limit float64, at time.Duration) {
	band := 0
	for limit > 0 && band < len(bandStarts) && value >= bandStarts[band]*limit {
		band++
	}
	if now := (situation{t.now.mode, t.now.facts, gaugeNotes[g][band]}); band > 0 && now != t.readings[g] {
		t.readings[g] = now
		m.visit(t, now, at)
	}
}

// readPawn reads the gauges of a row that has been entered, given the one before.
func (m *Meter) readPawn(t *track, before, row *sim.Row) {
	if row.Cut || row.Dt <= 0 || t.teleported == row.Time {
		return
	}
	traits, delta, seconds := &m.traits, row.Pos.Sub(before.Pos), row.Dt.Seconds()
	m.read(t, speedGauge, delta.Flat().Len()/seconds, traits.MaxSpeed, row.Time)
	m.read(t, fallGauge, -delta.Z/seconds, traits.TerminalSpeed, row.Time)
	// A wall cuts the stride short, so the speed that it came with counts too.
	m.read(t, strideGauge, max(delta.Len(), before.Vel.Len()*seconds)/float64(max(row.Ran, 1)), traits.Shape.Radius, row.Time)
	switch {
	case t.now.mode == sim.Walking && t.now.facts.has(stepUp):
		m.read(t, stepGauge, t.highestHold()-t.floorZ, traits.MaxStep, row.Time)
	case t.now.mode == sim.Walking:
		t.floorZ = row.Pos.Z
	case t.now.mode == sim.Falling && t.jumped == t.leftGround && t.jumped != never && traits.Gravity > 0:
		m.read(t, jumpGauge, row.Pos.Z-t.floorZ, traits.JumpSpeed*traits.JumpSpeed/(2*traits.Gravity), row.Time)
	}
}
