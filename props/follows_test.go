package props_test

import (
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// redrawn replaces what client "b" shows of "a" by the server's row of some ticks before, with no marks of snapshots.
func redrawn(lag func(tick int64, size float64) int64) func(float64) func(*sim.Row) {
	return func(size float64) func(*sim.Row) {
		var past []sim.Row
		return func(row *sim.Row) {
			if row.Entity == "a" && row.Node == server {
				past = append(past, *row)
			} else if row.Entity == "a" && row.Node == "b" {
				was := past[max(0, min(int64(len(past))-1, row.Tick-lag(row.Tick, size)))]
				*row = sim.Row{Node: "b", Tick: row.Tick, Time: row.Time, Entity: "a", Role: sim.Simulated, Pos: was.Pos}
			}
		}
	}
}

func proxies(replica sim.Replica) func(float64, *sim.Traits) {
	return func(_ float64, traits *sim.Traits) { traits.Proxies = replica }
}

func TestProxyFollows(t *testing.T) {
	still, running := field(0.5)+player(stand)+watcher, field(1.5)+player(run)+watcher
	teleported := field(0.5) + player(stand) + event(0.2, "teleport = [200, 0, 2.15]") + watcher
	steadily := func(_ int64, ticks float64) int64 { return int64(ticks) }
	buffered := proxies(sim.Replica{Method: sim.Interpolates, Delay: 100 * time.Millisecond})
	tryEdges(t, "proxy-follows", []edge{
		// At rest it has the tolerance of 1 cm and a wire step.
		{name: "aside", scenario: still, kind: "off the path", inside: 1, past: 1.02, plant: during("b", 20, 20, func(r *sim.Row, y float64) { moved(r, 0, y) })},
		{name: "turned", scenario: still, kind: "heading", inside: 2.1, past: 2.12, plant: during("b", 20, 20, func(r *sim.Row, yaw float64) { r.Rot = geom.YawQuat(yaw) })},
		{name: "shorter", scenario: still, kind: "height", inside: 1, past: 1.1, plant: during("b", 20, 20, func(r *sim.Row, h float64) { r.Height -= h })},
		{name: "capped", scenario: still, kind: "cap", inside: 1, past: 1.1, plant: during("b", 20, 20, func(r *sim.Row, v float64) { r.Cap -= v })},
		{
			name: "with a velocity", scenario: still, kind: "velocity", inside: 1, past: 1.1, declare: proxies(sim.Replica{Method: sim.Simulates}),
			plant: during("b", 20, 20, func(r *sim.Row, v float64) { r.Vel.X = v }),
		},
		{name: "flying", scenario: still, kind: "mode", past: 1, plant: whenever(on("b", 20, 20, func(r *sim.Row) { r.Mode = sim.Flying }))},
		{name: "never shown", scenario: still, kind: "missing", past: 1, plant: whenever(on("b", 9, end, func(r *sim.Row) { r.Entity = "a2" }))},
		{name: "lost for a tick", scenario: still, kind: "flicker", past: 1, plant: whenever(on("b", 20, 20, func(r *sim.Row) { r.Entity = "a2" }))},
		{
			name: "shown after it left", scenario: still, kind: "ghost", inside: 28, past: 15,
			plant: func(tick float64) func(*sim.Row) {
				return on(server, int64(tick), end, func(r *sim.Row) { r.Entity = "a2" })
			},
		},
		{
			name: "a snapshot in the wrong place", scenario: running, kind: "wrong snapshot", inside: 0.009, past: 0.012,
			plant: during("b", 60, end, func(r *sim.Row, y float64) { moved(r, 0, y) }),
		},
		// The frame, a snapshot interval and a tick of the server make five ticks.
		{name: "behind", scenario: running, kind: "off the path", inside: 5, past: 7, plant: redrawn(steadily), declare: proxies(sim.Replica{Method: sim.Holds})},
		// While it runs steadily, its delay is known: the buffer's six ticks, and those five.
		{name: "later than its buffer", scenario: running, kind: "too late", inside: 11, past: 12, plant: redrawn(steadily), declare: buffered},
		// A buffer of 0.1 s and the snapshot before add eleven.
		{name: "behind its buffer", scenario: field(0.45) + player(run) + watcher, kind: "off the path", inside: 16, past: 18, plant: redrawn(steadily), declare: buffered},
		// The link's 0.1 s adds six.
		{
			name: "behind its link", scenario: running + "link = {delay_ms = 100}\n", kind: "off the path", inside: 11, past: 13,
			plant: redrawn(steadily), declare: proxies(sim.Replica{Method: sim.Holds}),
		},
		{
			name: "a stall that a buffer should hide", scenario: running, kind: "stutter", inside: 0, past: 1, declare: buffered,
			plant: redrawn(func(tick int64, ticks float64) int64 { return 6 + int64(ticks)*max(0, min(1, tick-80)) }),
		},
		// It runs at 572 cm/s, so 40 cm take it 70 ms.
		{
			name: "run on from an empty buffer", scenario: running + "link = {outages = [[1, 1.5]]}\n", kind: "off the path", inside: 75, past: 60,
			plant: func(float64) func(*sim.Row) {
				redraw := redrawn(steadily)(6)
				return func(r *sim.Row) { redraw(r); on("b", 85, 85, shift(0, 40, 0))(r) }
			},
			declare: func(ms float64, traits *sim.Traits) {
				traits.Proxies = sim.Replica{Method: sim.Interpolates, Delay: 100 * time.Millisecond, Overrun: time.Duration(ms) * time.Millisecond}
			},
		},
		{
			name: "across a teleport", scenario: teleported, kind: "teleport smoothed", inside: 1, past: 1.1, declare: buffered,
			plant: during("b", 13, 13, func(r *sim.Row, x float64) { r.Pos.X = x }),
		},
		{
			name: "across a teleport that is longer than it may glide", scenario: teleported, kind: "teleport smoothed", inside: 201, past: 199,
			plant: during("b", 13, 13, func(r *sim.Row, _ float64) { r.Pos.X = 100 }),
			declare: func(cm float64, traits *sim.Traits) {
				traits.Proxies = sim.Replica{Method: sim.Interpolates, SnapDistance: cm}
			},
		},
		{
			name: "still for some frames of each twenty", scenario: running, kind: "stutter", inside: 3, past: 10, declare: proxies(sim.Replica{}),
			plant: redrawn(func(tick int64, frames float64) int64 {
				if tick%20 <= int64(frames) {
					return tick % 20
				}
				return 0
			}),
		},
	})
}

func TestProxySmoothing(t *testing.T) {
	// The proxy runs past the place where the pawn turns, so the next snapshot pulls it back.
	turning := "server = {snapshot_hz = 5}\n" + field(1.2) + player(run+", {time = 0.62, forward = -1}") + watcher
	scaled := during("b", 0, end, func(r *sim.Row, k float64) {
		r.Has, r.Shown = r.Has|sim.HasShown, r.Pos.AddScaled(r.Seen().Sub(r.Pos), k)
	})
	teleported := field(0.5) + player(stand) + event(0.2, "teleport = [200, 0, 2.15]") + watcher
	falling := "seconds = 0.5\n" + box(-900, 1000, -20, 900, 3000, 0) + player(stand) + watcher
	tryEdges(t, "proxy-follows", []edge{
		{name: "the wrong way", scenario: turning, kind: "bad smoothing", inside: 1, past: -1, plant: scaled},
		{name: "too much", scenario: turning, kind: "bad smoothing", inside: 1.19, past: 1.22, plant: scaled},
		// A sixth of the smoothing time has passed, and it may have closed three times that share.
		{name: "too little", scenario: turning, kind: "not smoothed", inside: 0.61, past: 0.58, plant: scaled},
		{
			name: "for too long", scenario: turning, kind: "slow smoothing", inside: 43, past: 41,
			declare: func(ms float64, traits *sim.Traits) { traits.Proxies.Smoothing = time.Duration(ms) * time.Millisecond },
		},
		{
			name: "from too far", scenario: turning, kind: "smoothed too far", inside: 200, past: 20,
			declare: func(cm float64, traits *sim.Traits) { traits.Proxies.SnapDistance = cm },
		},
		{
			name: "along a teleport", scenario: teleported, kind: "teleport smoothed", inside: 0, past: 150,
			plant: during("b", 12, 12, func(r *sim.Row, x float64) { r.Has, r.Shown = r.Has|sim.HasShown, r.Pos.Sub(geom.V(x, 0, 0)) }),
		},
		{
			name: "at another gravity", scenario: falling, kind: "gravity", inside: 800, past: 770,
			declare: func(g float64, traits *sim.Traits) { traits.Gravity, traits.Proxies.Steering = g, sim.Steering{} },
		},
	})
}

func TestABodysCopyFollows(t *testing.T) {
	gliding := func(sync string) string {
		return field(1.2) + "[[body]]\nname = \"a\"\nsphere = 20\nat = [0, 0, 500]\nvelocity = [600, 0, 0]\ngravity = false\n" +
			"linear_damping = 0\nsync = \"" + sync + "\"\n" + watcher + "link = {delay_ms = 100}\n"
	}
	aside := during("b", 60, 60, func(r *sim.Row, y float64) { moved(r, 0, y) })
	tryEdges(t, "proxy-follows", []edge{
		// The tolerance and the wire step make 2 cm.
		{name: "snap", scenario: gliding("snap"), kind: "off the path", inside: 1.9, past: 2.1, plant: aside},
		{name: "interpolate", scenario: gliding("interpolate"), kind: "off the path", inside: 1.9, past: 2.1, plant: aside},
		{
			name: "extrapolate", scenario: gliding("extrapolate"), kind: "off its velocity", inside: 1, past: 1.2,
			plant: during("b", 61, 61, func(r *sim.Row, y float64) { moved(r, 0, y) }),
		},
		// The link's delay is 60 cm of its path, which a forecast must make up.
		{
			name: "aged", scenario: gliding("aged"), kind: "behind its forecast", inside: 25, past: 60,
			plant: during("b", 60, 60, func(r *sim.Row, x float64) { moved(r, -x, 0) }),
		},
	})
}

func TestWhatIsBesideAnEntityWidensConvergenceByItsWidth(t *testing.T) {
	beside := field(1) + player(stand) + playerAt("b", 0, 68.2, 2.15, stand)
	tryEdges(t, "convergence", []edge{
		{name: "a pawn", scenario: beside, kind: "position", inside: 68, past: 68.1, plant: during("b", 50, end, func(r *sim.Row, x float64) { moved(r, x, 0) })},
	})
}
