package shrink_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/internal/memo"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/props/shrink"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/pawn"
	"github.com/retick/retick/sim/scenario"
)

// BenchmarkLongRecording does what the shrink command does, to five minutes of three players on 60,810 triangles. The
// planted fault is that the game loses the walls that no pawn comes near before the last half minute.
func BenchmarkLongRecording(b *testing.B) {
	const match = "../../../shared/cases/real/pandora-match.toml"
	if _, err := os.Stat(match); err != nil {
		b.Skip("no ../shared beside the repository")
	}
	sc, err := scenario.Load(match, game)
	check(b, err)
	// The recorded input is shorter than the match: let the longest run to its end.
	script := sc.Player("driving").Script
	for i := range script {
		script[i].Time += 95 * time.Second
	}
	faulty, path := gameWithout(wallsMetAfter(b, sc, 270*time.Second)), filepath.Join(b.TempDir(), "match.rtk")
	w, err := rtk.Create(path, replay.NewHeader(faulty, sc), rtk.Options{})
	check(b, err)
	defer w.Close()
	check(b, replay.Run(b.Context(), faulty, sc, replay.Options{Keyframes: 2 * time.Second}, w))
	check(b, w.Commit())

	for b.Loop() {
		file, err := rtk.Open(path)
		check(b, err)
		long, err := replay.ScenarioOf(b.Context(), faulty, file)
		check(b, err)
		check(b, file.Close())
		report, err := props.Run(b.Context(), faulty, long, props.Options{})
		if check(b, err); report.Passed() {
			b.Fatal("the planted fault gives no finding")
		}
		found := shrink.First(report.Findings)
		small, err := shrink.Finding(b.Context(), faulty, long, found, shrink.Options{})
		check(b, err)
		if again := firstFinding(b, faulty, small.Scenario); again.Rule != found.Rule || len(small.Scenario.Level.Meshes) > 0 {
			b.Fatalf("%v became %v", found, again)
		}
		b.Logf("%v\n%s", found, text(b, small.Scenario))
		b.ReportMetric(float64(len(small.Scenario.Players)), "players")
		b.ReportMetric(small.Scenario.Duration.Seconds(), "seconds")
		b.ReportMetric(float64(len(small.Scenario.Level.Polygons)), "polygons")
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wallsMetAfter(tb testing.TB, sc *sim.Scenario, late time.Duration) map[geom.Triangle]bool {
	walls, site := map[geom.Triangle]bool{}, oracle.Of(sc.Level).Site()
	check(tb, replay.Run(tb.Context(), game, sc, replay.Options{}, recorder.SinkFunc(func(e *recorder.Entry) error {
		for _, row := range e.Rows {
			for _, c := range site.AppendContacts(nil, oracle.Pawn(sim.Shape{Radius: 34, Height: 176}, row.Pos, 0), 20) {
				if _, met := walls[c.Face.Triangle]; !met {
					walls[c.Face.Triangle] = row.Time > late && math.Abs(c.Face.Up.Z) < 0.1
				}
			}
		}
		return nil
	})))
	return walls
}

func gameWithout(lost map[geom.Triangle]bool) *sim.Game {
	mover := pawn.Mover()
	newWorld := mover.NewWorld
	var levels memo.Cache[sim.Level, *sim.Level]
	mover.NewWorld = func(level *sim.Level, settings sim.Settings) (*pawn.World, error) {
		return newWorld(levels.Get(level, func() *sim.Level {
			var all []geom.Triangle
			for _, face := range level.Faces() {
				all = append(all, face.Triangle)
			}
			return &sim.Level{Meshes: []sim.Mesh{{Triangles: slices.DeleteFunc(all, func(t geom.Triangle) bool { return lost[t] })}}}
		}), settings)
	}
	return netcode.NewGame(mover)
}
