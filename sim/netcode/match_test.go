package netcode_test

import (
	"math"
	"testing"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/scenario"
)

// match is all that came out of a run.
type match struct {
	rows []sim.Row
	// sent is the size of each packet, by sender, and sends the ticks in which it sent any.
	sent  map[string][]int
	sends map[string]int
}

func toyGame() *sim.Game { return netcode.NewGame(toy.Mover()) }

func tryPlay(t *testing.T, game *sim.Game, text string) (*match, error) {
	t.Helper()
	sc, err := scenario.Parse("match.toml", []byte(text), game)
	if err != nil {
		t.Fatal(err)
	}
	m := &match{sent: map[string][]int{}, sends: map[string]int{}}
	return m, replay.Run(t.Context(), game, sc, replay.Options{}, recorder.SinkFunc(func(e *recorder.Entry) error {
		m.rows = append(m.rows, e.Rows...)
		for _, p := range e.Sent {
			m.sent[e.Node] = append(m.sent[e.Node], len(p.Data))
		}
		m.sends[e.Node] += min(len(e.Sent), 1)
		return nil
	}))
}

func play(t *testing.T, game *sim.Game, text string) *match {
	t.Helper()
	m, err := tryPlay(t, game, text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func (m *match) of(node, entity string) (rows []sim.Row) {
	for _, r := range m.rows {
		if r.Node == node && r.Entity == entity {
			rows = append(rows, r)
		}
	}
	return rows
}

// last returns the last row of player a on a node.
func (m *match) last(node string) sim.Row {
	rows := m.of(node, "a")
	return rows[len(rows)-1]
}

// at returns the first row at or after a time.
func (m *match) at(node, entity string, seconds float64) sim.Row {
	for _, r := range m.of(node, entity) {
		if r.Time.Seconds() >= seconds {
			return r
		}
	}
	panic("no such row")
}

func (m *match) corrections(node string) (n int) {
	for _, r := range m.of(node, "a") {
		if r.Correction != nil {
			n++
		}
	}
	return n
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, within)
	}
}
