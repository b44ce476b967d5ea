package netcode_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/wire"
)

func watcher(keys string) string { return "[[player]]\nname = 'b'\nat = [0, 500, 0]\n" + keys + "\n" }

func TestAProxyNeverGoesBackOnAReorderingLink(t *testing.T) {
	m := play(t, toyGame(), runner(5, "")+watcher("link = {delay_ms = 150, jitter_ms = 140, duplicate = 0.3, damage = 0.2}"))
	rows := m.of("b", "a")
	if len(rows) < 250 || !slices.IsSortedFunc(rows, func(a, b sim.Row) int { return int(a.Pos.X*100) - int(b.Pos.X*100) }) {
		t.Errorf("%d rows, or out of order", len(rows))
	}
}

func TestAJumpIsShownClosingOverATenthOfASecond(t *testing.T) {
	m := play(t, toyGame(), runner(3, "")+watcher("")+"[server]\nsnapshot_hz = 2")
	rows := m.of("b", "a")
	snap := slices.IndexFunc(rows, func(r sim.Row) bool { return r.Cut && r.Time.Seconds() > 1 })
	for i, row := range rows[snap : snap+8] {
		// Half a second at 100 cm/s is a jump of 50 cm, closed in six ticks.
		near(t, fmt.Sprint("lag in tick ", i), row.Pos.X-row.Seen().X, 50*float64(max(5-i, 0))/6, 0.01)
	}
}

func TestTeleportsAndLongJumpsAreNotSmoothed(t *testing.T) {
	still := "seconds = 3\n[[player]]\nname = 'a'\nat = [0, 2990, 0]\n"
	for _, text := range []string{still + watcher("") + teleport, runner(3, "") + watcher("") + "[tuning]\nmax_speed = 8000"} {
		for _, row := range play(t, toyGame(), text).of("b", "a") {
			if row.Time.Seconds() > 0.5 && row.Has.All(sim.HasShown) {
				t.Fatalf("smoothed at %v in\n%s", row.Time, text)
			}
		}
	}
}

func TestAProxyStopsAcceleratingWithoutSnapshots(t *testing.T) {
	mover := toy.Mover()
	mover.Pose = func(_ toy.World, p *toy.Puck) sim.Pose { return sim.Pose{Pos: p.Pos, Accel: geom.V(500, 0, 0)} }
	mover.Proxy = func(_ toy.World, p *sim.Pose, m *sim.Move) { p.Vel = p.Vel.AddScaled(p.Accel, m.Dt.Seconds()) }
	m := play(t, netcode.NewGame(mover), runner(3, "")+watcher("link = {outages = [[1, 3]]}"))
	near(t, "speed", m.last("b").Vel.X, 500*0.5, 0.01)
}

func TestPlayersComeAndGoInACrowdOfManyPackets(t *testing.T) {
	text, name := "seconds = 1\n", func(i int) string { return fmt.Sprintf("%02d%s", i, strings.Repeat("-", 50)) }
	for i := range 40 {
		text += fmt.Sprintf("[[player]]\nname = %q\nat = [%d, 0, 0]\nobserves = false\n", name(i), 100*i)
		text += []string{"", "leave = 0.5\n", "join = 0.5\n"}[i%3]
	}
	m := play(t, toyGame(), text+watcher(""))
	for i := range 40 {
		rows := m.of("b", name(i))
		from, to := []float64{0, 0, 0.5}[i%3], []float64{1, 0.5, 1}[i%3]
		near(t, "first seen", rows[0].Time.Seconds(), from, 0.02)
		near(t, "ticks seen", float64(len(rows)), (to-from)*60, 0)
		near(t, "x", rows[0].Pos.X, float64(100*i), 0)
	}
	if largest := slices.Max(m.sent["server"]); largest > wire.MaxPacket || len(m.of(name(0), "b")) > 0 {
		t.Errorf("the largest packet has %d bytes, or a blind player saw another", largest)
	}
}
