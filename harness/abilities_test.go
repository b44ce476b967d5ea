package harness_test

import (
	"slices"
	"testing"

	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/body"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/scenario"
)

type caster struct {
	Pos, Vel geom.Vec3
	Spent    bool
}

// casterGame has pawns that use an ability once, at the jump key, and give a notice of the kind, if there is one.
func casterGame(ability func(*caster), kind sim.EventKind) *sim.Game {
	return netcode.NewGame(sim.Mover[struct{}, caster]{
		Name: "caster",
		Traits: func(sim.Settings) sim.Traits {
			return sim.Traits{Shape: sim.Shape{Radius: 30, Height: 100}, MaxSpeed: 100}
		},
		NewWorld: func(*sim.Level, sim.Settings) (struct{}, error) { return struct{}{}, nil },
		Spawn:    func(_ struct{}, p *sim.Player) caster { return caster{Pos: p.At} },
		Pose:     func(_ struct{}, c *caster) sim.Pose { return sim.Pose{Pos: c.Pos, Vel: c.Vel} },
		Step: func(_ struct{}, c *caster, m *sim.Move) {
			if m.Input.Jump && !c.Spent {
				c.Spent = true
				if ability(c); kind != "" {
					m.Notices = append(m.Notices, sim.Notice{Kind: kind})
				}
			}
			c.Pos = c.Pos.AddScaled(c.Vel, m.Dt.Seconds())
		},
	})
}

const besideAWall = `
seconds = 1.5
box = [{min = [100, -9000, -9000], max = [120, 9000, 9000]}]
player = [{name = "a", at = [0, 0, 1], link = "average", script = [{time = 0.5, jump = true}]}, {name = "b", at = [-400, 0, 1]}]
`

func judgeCaster(t *testing.T, game *sim.Game, also ...recorder.Sink) []sim.Finding {
	t.Helper()
	sc, err := scenario.Parse("wall.toml", []byte(besideAWall), game)
	if err != nil {
		t.Fatal(err)
	}
	report, err := props.Run(t.Context(), game, sc, props.Options{}, also...)
	if err != nil {
		t.Fatal(err)
	}
	return report.Findings
}

func blink(c *caster) { c.Pos.X += 300 }

func TestANoticeExcusesAnAbility(t *testing.T) {
	for _, c := range []struct {
		kind    sim.EventKind
		ability func(*caster)
		breaks  string
	}{
		{sim.Impulse, func(c *caster) { c.Vel.Y = 900 }, "speed-cap"},
		{sim.Teleport, blink, "no-tunnelling"},
	} {
		if found := judgeCaster(t, casterGame(c.ability, "")); !slices.ContainsFunc(found, func(f sim.Finding) bool { return f.Rule == c.breaks }) {
			t.Errorf("with no notice of the %s, want a finding of %s, got %v", c.kind, c.breaks, found)
		}
		if found := judgeCaster(t, casterGame(c.ability, c.kind)); len(found) > 0 {
			t.Errorf("with a notice of the %s: %v", c.kind, found)
		}
	}
}

func TestAProxyIsNotShownOnItsWayThroughATeleport(t *testing.T) {
	arrived := false
	judgeCaster(t, casterGame(blink, sim.Teleport), recorder.SinkFunc(func(e *recorder.Entry) error {
		for _, row := range e.Rows {
			if x := row.Seen().X; row.Role == sim.Simulated && row.Entity == "a" && x != 0 {
				if arrived = true; x != 300 {
					t.Errorf("shown at x = %v", x)
				}
			}
		}
		return nil
	}))
	if !arrived {
		t.Error("the proxy never moved")
	}
}

func TestBodiesTakeEventsThatTheMoverDoesNot(t *testing.T) {
	game := body.With(casterGame(blink, ""))
	const text = `
seconds = 0.5
body = [{name = "ball", sphere = 10, gravity = false, linear_damping = 0}]
event = [{time = 0, entity = "ball", teleport = [0, 0, 500]}, {time = 0.1, entity = "ball", impulse = [70, 0, 0]}]
expect = [{entity = "ball", from = 0.3, z = [499, 501], x = [10, 30]}]
`
	sc, err := scenario.Parse("ball.toml", []byte(text), game)
	if err != nil {
		t.Fatal(err)
	}
	if report, err := props.Run(t.Context(), game, sc, props.Options{}); err != nil || !report.Passed() {
		t.Errorf("%+v, %v", report, err)
	}
}
