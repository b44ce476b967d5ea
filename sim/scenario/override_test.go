package scenario

import (
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/link"
)

func TestOverrideChangesOnlyItsKeyInACopy(t *testing.T) {
	average, _ := link.Preset("average")
	for sets, change := range map[string]func(*sim.Scenario){
		"seconds=0.5":                      func(sc *sim.Scenario) { sc.Duration = 500 * ms },
		"seed=18446744073709551614":        func(sc *sim.Scenario) { sc.Seed-- },
		"server.snapshot_hz = 5":           func(sc *sim.Scenario) { sc.Server.SnapshotHz = 5 },
		"server.hz=20":                     func(sc *sim.Scenario) { sc.Server.Hz, sc.Server.Frames = 20, nil },
		"tuning.max_slice=pvp":             func(sc *sim.Scenario) { sc.Tuning["max_slice"] = 0.0085 },
		"tuning.air.dash=false":            func(sc *sim.Scenario) { sc.Tuning["air.dash"] = 0 },
		"player.b.link=average":            func(sc *sim.Scenario) { sc.Players[1].Link = average },
		"player.d.link={}":                 func(sc *sim.Scenario) { sc.Players[3].Link = sim.Link{} },
		"player.d.link.up.delay_ms=7":      func(sc *sim.Scenario) { sc.Players[3].Link.Up.Delay = 7 * ms },
		"player.</script><b>.static=false": func(sc *sim.Scenario) { sc.Players[0].Static = false },
		"body.ball.friction=1":             func(sc *sim.Scenario) { sc.Bodies[0].Friction = new(1.0) },
		"body.*.sync=aged":                 func(sc *sim.Scenario) { sc.Bodies[0].Sync, sc.Bodies[1].Sync = "aged", "aged" },
		"tolerance.pos.z=2":                func(sc *sim.Scenario) { sc.Tolerances["pos.z"] = 2 },
		"rules.rest.waive=not now":         func(sc *sim.Scenario) { sc.Rules["rest"] = sim.RuleOptions{Waive: "not now"} },
		"rules.no-penetration.tolerance=2": func(sc *sim.Scenario) { sc.Rules["no-penetration"].Values["tolerance"] = 2 },
		"player.b.leave=1;player.b.join=2;player.b.leave=3": func(sc *sim.Scenario) {
			sc.Players[1].Join, sc.Players[1].Leave = 2000*ms, 3000*ms
		},
		"player.d.link.loss=1": func(sc *sim.Scenario) { sc.Players[3].Link.Up.Loss, sc.Players[3].Link.Down.Loss = 1, 1 },
	} {
		t.Run(sets, func(t *testing.T) {
			original, want := loadEverything(t), loadEverything(t)
			change(want)
			got, err := Override(original, fullGame(), strings.Split(sets, ";")...)
			if err != nil {
				t.Fatal(err)
			}
			wantSame(t, got, want, ignorePlaces)
			wantSame(t, original, loadEverything(t))
			if got.Level != original.Level {
				t.Error("the level was copied, so what was built from it is lost")
			}
		})
	}
}

func TestOverrideOfEverything(t *testing.T) {
	sc := mustParse(t, onePlayer+"[[player]]\nname = 'a.b=c'\n[rules.rest]\n[tolerance]\n'pos.z' = 0",
		"player.*.hz=30", "player.a.b=c.hz=40", "body.*.sync=aged", "rules.*.tolerance=1", "tolerance.*=0.5")
	wantSame(t, []float64{sc.Players[0].Hz, sc.Players[1].Hz}, []float64{30, 40})
	wantSame(t, sc.Rules, map[string]sim.RuleOptions{"rest": {Values: sim.Settings{"tolerance": 1}}})
	wantSame(t, []float64{sc.Tolerances["vel"], sc.Tolerances["pos.z"], sc.Tolerances["mode"]}, []float64{0.5, 0.5, 0})
}

func TestBadOverrides(t *testing.T) {
	for set, want := range map[string]string{
		"seconds":              "must be KEY=VALUE, such as seconds=10",
		"max_speed=5":          "write a setting as tuning.max_speed",
		"tunning.max_speed=5":  `unknown key "tunning"; the nearest is "tuning"`,
		"tuning.max_sped=5":    `tuning: unknown key "max_sped"; the nearest is "max_speed"`,
		"tuning.max_speed=":    `tuning.max_speed: must be a number, not ""`,
		"tuning.max_speed=nan": "tuning.max_speed: must be from 1 to 10000, not nan",
		"player.bb.hz=5":       `unknown player "bb"; the nearest is "b"`,
		"player.b=5":           "must be player.NAME.KEY=VALUE",
		"player=[]":            "player: must be player.NAME.KEY=VALUE",
		"player.b.name=c":      `player[2].name: "c" is already the name of a player`,
		"box=[]":               "box: can only be changed in the file",
	} {
		_, err := Override(loadEverything(t), fullGame(), "seed=2", set, "seed=3")
		wantError(t, err, "--set "+set+": "+want)
	}
}
