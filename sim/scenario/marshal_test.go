package scenario

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func saved(t *testing.T, path string, sc *sim.Scenario) string {
	t.Helper()
	if err := Save(path, sc, fullGame()); err != nil {
		t.Fatal(err)
	}
	again, err := Load(path, fullGame())
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, again, sc, ignorePlaces)
	data, _ := os.ReadFile(path)
	return string(data)
}

// inCopyOfTestdata works in a folder that holds testdata and an empty out.
func inCopyOfTestdata(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	writeFile(t, "out/.keep", "")
}

func TestSaveWritesWhatAPersonWould(t *testing.T) {
	inCopyOfTestdata(t)
	original, _ := os.ReadFile("testdata/everything.toml")
	wantSame(t, saved(t, "testdata/again.toml", loadEverything(t)), strings.ReplaceAll(string(original), "\r", ""))
}

func TestSaveRefersOnlyToFilesThatHoldTheData(t *testing.T) {
	inCopyOfTestdata(t)
	sc := loadEverything(t)
	text := saved(t, "out/s.toml", sc)
	wantSame(t, strings.Count(text, `"../testdata/`), 3)

	sc.Level.Meshes[0].Triangles[0][0].X++
	if err := os.Remove("testdata/cell.up"); err != nil {
		t.Fatal(err)
	}
	wantSame(t, strings.Count(saved(t, "out/s.toml", sc), `"../testdata/`), 1)
}

func TestPathsAreRelativeToWhereALinkedFolderReallyIs(t *testing.T) {
	inCopyOfTestdata(t)
	writeFile(t, "out/deep/.keep", "")
	if err := os.Symlink("out/deep", "link"); err != nil {
		t.Skip(err)
	}
	wantSame(t, strings.Count(saved(t, "link/s.toml", loadEverything(t)), `"../../testdata/`), 3)
}

func TestMarshalNeedsNoOtherFile(t *testing.T) {
	sc := loadEverything(t)
	t.Chdir(t.TempDir())
	wantRoundTrip(t, sc)
}

func TestMarshalRefusesWhatWouldNotLoad(t *testing.T) {
	_, err := Marshal(&sim.Scenario{Level: &sim.Level{}}, fullGame())
	wantError(t, err, "seconds: must be more than 0")
}

func TestRoundTrip(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // the same cases on every run, unless others are asked for
	}
	rapid.Check(t, func(t *rapid.T) { wantRoundTrip(t, draw{t}.scenario()) })
}

// draw makes scenarios whose numbers use every bit. It knows the contract, and nothing of the keys.
type draw struct{ *rapid.T }

func (d draw) number(least, most float64) float64 {
	return rapid.Float64Range(least, most).Draw(d.T, "number")
}

func (d draw) flag() bool { return rapid.Bool().Draw(d.T, "flag") }

func (d draw) time(least, most time.Duration) time.Duration {
	return time.Duration(rapid.Int64Range(int64(least), int64(most)).Draw(d.T, "time"))
}

func (d draw) vector(most float64) geom.Vec3 {
	return geom.V(d.number(-most, most), d.number(-most, most), d.number(-most, most))
}

func (d draw) text() string { return rapid.StringMatching(`[ -~é世]{0,9}`).Draw(d.T, "text") }

func maybe[T any](d draw, x T) (zero T) {
	if d.flag() {
		return x
	}
	return zero
}

// inOrder makes up to four items at rising times.
func inOrder[T any](d draw, at func(time.Duration) T) []T {
	var items []T
	for t := time.Duration(0); len(items) < 4 && d.flag(); {
		t += d.time(0, 24*time.Hour)
		items = append(items, at(t))
	}
	return items
}

func (d draw) scenario() *sim.Scenario {
	a, b, body := d.player("a"+d.text()), d.player("b"+d.text()), d.body("c"+d.text())
	return &sim.Scenario{
		About:        strings.Join(inOrder(d, func(time.Duration) string { return d.text() }), "\n"),
		Duration:     d.time(1, time.Minute),
		Seed:         rapid.Uint64().Draw(d.T, "seed"),
		CounterStart: rapid.Uint32().Draw(d.T, "counter"),
		Server:       sim.Server{Clock: d.clock(), SnapshotHz: maybe(d, d.number(1, 100))},
		Tuning:       maybe(d, sim.Settings{"max_slice": d.number(0.001, 1), "air.dash": maybe(d, 1.0)}),
		Level:        d.level(),
		Players:      []sim.Player{a, b},
		Bodies:       []sim.Body{body},
		Events:       inOrder(d, func(t time.Duration) sim.Event { return d.event(t, a.Name) }),
		Checks: sim.Checks{
			Expects: []sim.Expect{{
				Entity: a.Name, Node: maybe(d, a.Name), To: maybe(d, new(d.time(0, maxTime))),
				X: maybe(d, &sim.Range{Min: d.number(-1e300, 0), Max: d.number(0, 1e300)}),
			}},
			Rules: map[string]sim.RuleOptions{
				"r" + d.text(): {Waive: maybe(d, "w\n"+d.text()), Values: maybe(d, sim.Settings{"k" + d.text(): d.number(-1e20, 1e20)})},
			},
			Tolerances: maybe(d, map[string]float64{"extra." + d.text(): d.number(0, 1), "extra": 0}),
		},
	}
}

func (d draw) clock() sim.Clock {
	return sim.Clock{
		Hz:      maybe(d, d.number(1, 1000)),
		Frames:  inOrder(d, func(time.Duration) time.Duration { return d.time(time.Microsecond, time.Minute) }),
		Hitches: inOrder(d, func(t time.Duration) sim.Hitch { return sim.Hitch{Time: t, Duration: d.time(0, time.Hour)} }),
	}
}

func (d draw) level() *sim.Level {
	triangle := geom.Triangle{d.vector(1e8), d.vector(1e8), d.vector(1)}
	corner := d.vector(1e7)
	return &sim.Level{
		Meshes:   maybe(d, []sim.Mesh{{Triangles: slices.Repeat([]geom.Triangle{triangle}, 2)}}),
		Polygons: maybe(d, []sim.Polygon{{Points: triangle[:]}}),
		Boxes: maybe(d, []sim.Box{{
			Name: maybe(d, "d"+d.text()), Kind: maybe(d, sim.TriggerBox), NoStepUp: d.flag(), Spin: d.number(-360, 360),
			Bounds: geom.Bounds{Min: corner, Max: corner.Max(d.vector(1e7))},
			Path:   inOrder(d, func(t time.Duration) sim.Waypoint { return sim.Waypoint{Time: t, Offset: d.vector(1e7)} }),
		}}),
	}
}

func (d draw) player(name string) sim.Player {
	up := d.channel()
	down := up
	if d.flag() {
		down = d.channel()
	}
	return sim.Player{
		Name: name, At: d.vector(1e8), Clock: d.clock(), ClockRate: maybe(d, d.number(0.5, 2)), Join: d.time(0, maxTime),
		Blind: d.flag(), PassesWorld: d.flag(), Link: sim.Link{Up: up, Down: down},
		Script: inOrder(d, func(t time.Duration) sim.Cue {
			return sim.Cue{Time: t, Input: sim.Input{
				Forward: maybe(d, d.number(-1, 1)), Right: -maybe(d, 1.0), Yaw: d.number(-1e9, 1e9), Jump: d.flag(),
				Extra: sim.Fields{sim.Flag("sprint", d.flag()), sim.Number("gear", maybe(d, -1.0))},
			}}
		}),
	}
}

func (d draw) channel() sim.Channel {
	trace := &sim.LinkTrace{Period: maxPeriod, Probes: inOrder(d, func(t time.Duration) sim.Probe {
		return sim.Probe{Time: t, RoundTrip: d.time(0, 24*time.Hour), Lost: d.flag()}
	})}
	if trace.Probes == nil {
		trace.Slots = slices.Repeat([]int32{rapid.Int32Min(0).Draw(d.T, "slot")}, 30)
	}
	return sim.Channel{
		Delay: maybe(d, d.time(0, time.Minute)), Loss: maybe(d, d.number(0, 1)), Trace: maybe(d, trace),
		Outages: inOrder(d, func(t time.Duration) sim.Span { return sim.Span{From: t, To: t + d.time(0, time.Hour)} }),
	}
}

func (d draw) body(name string) sim.Body {
	return sim.Body{
		Name: name, Sphere: d.number(1, 100), Velocity: d.vector(1e5), Friction: maybe(d, new(d.number(0, 1))),
		Forces: inOrder(d, func(t time.Duration) sim.Force { return sim.Force{Time: t, Torque: maybe(d, d.vector(1e13))} }),
	}
}

func (d draw) event(t time.Duration, entity string) sim.Event {
	e := rapid.SampledFrom([]sim.Event{
		{Kind: sim.Teleport, Vector: maybe(d, d.vector(1e8))},
		{Kind: sim.Fly, Value: maybe(d, 1.0)},
		{Kind: sim.Buff, Buff: sim.Boost{Acceleration: maybe(d, 1.0), Speed: d.number(0, 9), Duration: d.time(0, time.Hour)}},
		{Kind: "stun", Vector: maybe(d, d.vector(9)), Value: maybe(d, d.number(-9, 9))},
	}).Draw(d.T, "event")
	e.Time, e.Entity = t, entity
	return e
}
