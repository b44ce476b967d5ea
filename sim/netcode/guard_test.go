package netcode_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/retick/retick/sim"
)

func TestAFastClockGainsOnlyTheAllowance(t *testing.T) {
	for _, rate := range []float64{1.1, 2, 5} {
		m := play(t, toyGame(), runner(5, fmt.Sprintf("clock_rate = %v", rate)))
		for _, r := range m.of("server", "a") {
			if granted := r.Extra.Number("Seconds"); granted > r.Time.Seconds()*1.001+0.25 {
				t.Fatalf("at rate %v, %v s were granted by %v", rate, granted, r.Time)
			}
		}
		last := m.last("server")
		near(t, "time granted", last.Extra.Number("Seconds"), 5.2, 0.06)
		near(t, "moves run or dropped", last.Extra.Number("Steps")+float64(last.Dropped), float64(last.Move), 0)
	}
}

func TestDriftHitchesAndShortSilencesDropNothing(t *testing.T) {
	for _, keys := range []string{
		"clock_rate = 1.0009",
		"clock_rate = 0.5",
		"hitches = [{time = 1, seconds = 1}]",
		"link = {delay_ms = 40, outages = [[1, 1.23], [1.3, 1.53], [1.6, 1.83]]}",
		"[server]\nhitches = [{time = 1, seconds = 1}]",
		"[server]\nhz = 10",
	} {
		if last := play(t, toyGame(), runner(4, keys)).last("server"); last.Dropped != 0 || last.Move < 170 {
			t.Errorf("with %s, %d of %d moves were dropped", keys, last.Dropped, last.Move)
		}
	}
}

func TestASilentPlayerIsSteppedWithNoInputAndGainsNoTime(t *testing.T) {
	for _, end := range []float64{1.5, 2, 6} {
		m := play(t, toyGame(), runner(9, fmt.Sprintf("link = {delay_ms = 40, jitter_ms = 10, outages = [[1, %v]]}", end)))
		idle := func(r sim.Row) bool { return slices.Contains(r.Events, sim.Notice{Kind: sim.Idle}) }
		rows := m.of("server", "a")
		first := rows[slices.IndexFunc(rows, idle)]
		near(t, "when the server steps in", first.Time.Seconds(), 1.04+0.25, 0.04)
		near(t, "its input", first.Input.Forward, 0, 0)

		last := m.last("server")
		near(t, "time stepped", last.Extra.Number("Seconds"), 9-0.05, 0.04)
		near(t, "moves dropped", float64(last.Dropped), (end-1-0.25)*60, 3)
		near(t, "corrections", float64(m.corrections("a")), 1, 0)
		if settled := m.at("server", "a", end+0.2); settled.Dropped != last.Dropped {
			t.Errorf("%d more moves were dropped on a healthy link", last.Dropped-settled.Dropped)
		}
	}
}

func TestAClientKeepsTwoSecondsOfMoves(t *testing.T) {
	m := play(t, toyGame(), runner(3, "link = {loss = 1}"))
	near(t, "moves given up", float64(m.last("a").Dropped), 60, 1)
}

func TestAClientWhoseClockFellBehindIsForgiven(t *testing.T) {
	m := play(t, toyGame(), runner(7, "clock_rate = 0.2\nlink = {outages = [[1, 5]]}"))
	if before, after := m.at("server", "a", 5.5), m.last("server"); before.Dropped != after.Dropped || after.Ran != 1 {
		t.Errorf("still dropping moves: %d, then %d", before.Dropped, after.Dropped)
	}
}
