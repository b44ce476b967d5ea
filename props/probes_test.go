package props_test

import (
	"math"
	"testing"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/pawn"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

const probeWalk = `
seconds = 2
box = [{name = "floor", min = [-3000, -3000, -20], max = [3000, 3000, 0]}]
player = [{name = "a", at = [0, 0, 2.15], script = [{time = 0, forward = 1}]}]
`

// limping returns the reference game, in which pawns get no input in moves for which when is true.
func limping(when func(sim.Pose) bool) *sim.Game {
	mover := pawn.Mover()
	step := mover.Step
	mover.Step = func(w *pawn.World, s *pawn.State, m *sim.Move) {
		if when(mover.Pose(w, s)) {
			m.Input.Forward = 0
		}
		step(w, s, m)
	}
	return netcode.NewGame(mover)
}

// deafAtWrap returns the reference game, in which the server hears nothing if its counters start high.
func deafAtWrap() *sim.Game {
	game := *reference.Game()
	newNode := game.NewNode
	game.NewNode = func(config sim.NodeConfig) (sim.Node, error) {
		node, err := newNode(config)
		if config.Name == sim.ServerName && config.Scenario.CounterStart > 1<<31 {
			node = deafNode{node}
		}
		return node, err
	}
	return &game
}

type deafNode struct{ sim.Node }

func (deafNode) Receive(sim.Packet) {}

func probe(t *testing.T, game *sim.Game, rule, text string) props.Status {
	t.Helper()
	sc, err := scenario.Parse("probe.toml", []byte(text), game)
	if err != nil {
		t.Fatal(err)
	}
	report, err := props.Run(t.Context(), game, sc, props.Options{Only: []string{rule}})
	if err != nil {
		t.Fatal(err)
	}
	for _, outcome := range report.Outcomes {
		if outcome.Rule == rule {
			return outcome.Status
		}
	}
	return ""
}

func TestEquivalencesFireOnlyOnAFault(t *testing.T) {
	for rule, faulty := range map[string]*sim.Game{
		"same-recut":   limping(func(p sim.Pose) bool { return p.Base != "floor" }),
		"same-moved":   limping(func(p sim.Pose) bool { return p.Pos.X < -100 }),
		"same-wrapped": deafAtWrap(),
	} {
		if got := probe(t, faulty, rule, probeWalk); got != props.Failed {
			t.Errorf("%s on a fault: %s", rule, got)
		}
		if got := probe(t, reference.Game(), rule, probeWalk); got != props.Passed {
			t.Errorf("%s on the reference game: %s", rule, got)
		}
	}
}

// This game's outcome hangs on the last bits of where its pawn starts, so moving the scene does change it, as a nudge would.
func TestEquivalenceForgivesChaos(t *testing.T) {
	chaotic := limping(func(p sim.Pose) bool { return math.Float64bits(p.Pos.Y)%3 == 1 })
	const text = `
seconds = 1
box = [{min = [-3000, -3000, -20], max = [3000, 3000, 0]}]
player = [{name = "a", at = [0, 0.1, 2.15], script = [{time = 0, forward = 1, yaw = 30}]}]
`
	if got := probe(t, chaotic, "same-moved", text); got != props.Passed {
		t.Errorf("got %s", got)
	}
}

func TestHoleNeedsAFallPastTheLevel(t *testing.T) {
	const ledge = `
seconds = 3
player = [{name = "a", at = [0, 0, 2.15], script = [{time = 0, forward = 1}]}]
box = [{min = [-100, -100, -20], max = [100, 100, 0]}`
	for text, want := range map[string]props.Status{
		ledge + "]": props.Failed,
		ledge + ", {min = [-100, -100, -1020], max = [3000, 100, -1000]}]": props.Passed,
	} {
		if got := probe(t, reference.Game(), "no-hole", text); got != want {
			t.Errorf("got %s, want %s, for%s", got, want, text)
		}
	}
}
