package view

import (
	"math"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/retick/retick/harness/internal/compare"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// What a pixel is, by its colour.
const (
	isFloor     = "g > r + 6 && g > b + 2 && g < 140"
	isAuthority = "b > 150 && b > r + 60 && b > g + 25"
	isFault     = "r > 170 && g < 110 && b < 130"
	isVisited   = "g > 150 && g > r + 60"
)

// TestInABrowser starts one browser for all its cases, since that takes longer than any of them.
func TestInABrowser(t *testing.T) {
	b := startBrowser(t)
	for _, c := range []struct {
		name string
		run  func(*testing.T, *browser)
	}{
		{"a finding", testFinding},
		{"a penetration and a ghost", testPenetration},
		{"odd names and numbers", testOddValues},
		{"a comparison", testComparison},
		{"an audit", testAudit},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(t, b) })
	}
}

func testFinding(t *testing.T, b *browser) {
	b.open(t, inspect(t, "testdata/outage.toml"), "")
	// The expectation's window starts at 2 s, which is the end of tick 119 at 60 Hz.
	b.shows(t, "#clock", "tick 119 · 2.000 s")
	b.shows(t, "#findings", "y is not as expected")
	b.shows(t, "#inspector", "pos.z 2.15", "input.forward 1", "mode walking")
	b.shows(t, "#steps", "hit floor, normal 0 0 1")
	if floor, pawn := b.pixels(t, "scene", isFloor), b.pixels(t, "scene", isAuthority); floor < 50_000 || pawn < 2000 {
		t.Errorf("the scene has %d pixels of floor and %d of the pawn", floor, pawn)
	}
	if line := b.pixels(t, "plots", isAuthority); line < 500 {
		t.Errorf("the plots have %d pixels of the server's lines", line)
	}

	b.do(t, chromedp.KeyEvent(kb.ArrowLeft+kb.ArrowLeft))
	b.shows(t, "#clock", "tick 117")
	b.await(t, `location.hash === "#tick=117&entity=a&node=server"`)

	timeline := evaluate[float64](t, b, `document.getElementById("cursor").getBoundingClientRect().top + 38`)
	b.do(t, chromedp.MouseClickXY(164, timeline))
	b.shows(t, "#clock", "tick 0")
	b.do(t, chromedp.KeyEvent("c"))
	b.shows(t, `#inspector [data-field="correction"]`, "correction")
	b.shows(t, `#copies [aria-pressed="true"]`, "autonomous")
	b.do(t, chromedp.KeyEvent("n3"))
	b.shows(t, "#clock", "tick 119")

	evaluate[string](t, b, `location.hash = "#tick=30&entity=a&node=a"`)
	b.await(t, `document.getElementById("clock").textContent.startsWith("tick 30 ")`)
	b.do(t, chromedp.KeyEvent(kb.End+kb.ArrowLeft+" "))
	b.await(t, `document.getElementById("clock").textContent.startsWith("tick 149 ")`)
}

// testPenetration walks a pawn of radius 34 into the wall at x = 700, beside a ghost that is one bit off at first.
func testPenetration(t *testing.T, b *browser) {
	p := pageOfRows(20, func(i int, row *sim.Row) { row.Pos = geom.V(656+2*float64(i), 0, 2.15) })
	ghost := pageOfRows(20, func(_ int, row *sim.Row) { row.Pos = geom.V(math.Nextafter(656, 700), 0, 2.15) }).Runs[0]
	ghost.Part = Ghost
	p.Scenario, p.Runs = inspect(t, "testdata/outage.toml").Scenario, append(p.Runs, ghost)
	b.open(t, p, "#tick=15&entity=a")
	red := b.pixels(t, "scene", isFault)
	if red < 1000 {
		t.Errorf("20 cm inside the wall, %d pixels show a fault", red)
	}
	// A turn of 400 doubles the range, which leaves about a quarter of the area.
	evaluate[bool](t, b, `document.elementFromPoint(300, 300).dispatchEvent(new WheelEvent("wheel", {deltaY: 400, bubbles: true}))`)
	if far := b.pixels(t, "scene", isFault); far < red/8 || far > red/2 {
		t.Errorf("from twice as far, %d pixels show the fault, and before %d did", far, red)
	}
	held := func(p *input.DispatchMouseEventParams) { p.Button, p.Buttons = input.MouseButtonRight, 2 }
	b.do(t, chromedp.MouseEvent(chromedp.MousePressed, 220, 300, held), chromedp.MouseEvent(chromedp.MouseMoved, 1030, 300, held),
		chromedp.MouseEvent(chromedp.MouseReleased, 1030, 300, held))
	if left := b.pixels(t, "scene", isFault); left > 0 {
		t.Errorf("panned by more than half the scene, %d pixels still show the fault", left)
	}
	b.do(t, chromedp.KeyEvent("f"))
	if b.pixels(t, "scene", isFault) == 0 {
		t.Error("following the pawn doesn't bring it back")
	}
	b.do(t, chromedp.KeyEvent(kb.Home))
	if red := b.pixels(t, "scene", isFault); red > 0 {
		t.Errorf("clear of the wall, %d pixels show a fault", red)
	}
	b.shows(t, "#inspector .differs", "pos.x 656 656.0000000000001")
	if n := evaluate[int](t, b, `document.querySelectorAll(".differs").length`); n != 1 {
		t.Errorf("%d fields are marked, and one differs", n)
	}
}

func testOddValues(t *testing.T, b *browser) {
	const name = `</script><b id="x">&amp;</title>`
	p := pageOfRows(3, func(i int, row *sim.Row) {
		row.Node, row.Entity, row.Mode, row.Has, row.Extra = name, name, name, sim.HasMode, sim.Fields{sim.Text(name, name)}
		row.Pos = []geom.Vec3{{}, {X: math.NaN(), Y: math.Inf(1), Z: -1e300}, {X: 1}}[i]
	})
	p.Title, p.Notes = name, []string{name}
	p.Findings = finding.Of(name, name, sim.Finding{Rule: name, Message: name, Node: name, Entity: name, Tick: 1, Time: 1e7, Cause: name})
	b.open(t, p, "")
	for _, selector := range []string{"#title", "#notes", "#findings", "#copies", "#inspector"} {
		b.shows(t, selector, name)
	}
	b.shows(t, "#inspector", "pos.x NaN", "pos.y Infinity", "pos.z -1e+300")
	if title := evaluate[string](t, b, `document.getElementById("x") ? "markup" : document.title`); !strings.HasPrefix(title, name) {
		t.Errorf("the title is %q", title)
	}
}

func testComparison(t *testing.T, b *browser) {
	p := inspect(t, "../../../corpus/bodies/unreal-weaving-vehicle.toml", "seconds=1")
	src := (&source.Opener{Game: p.Game}).FromScenario("car", p.Scenario)
	compared, err := compare.Source(t.Context(), src, job.CompareOptions{Strategies: []string{"unreal", "aged"}})
	if err != nil {
		t.Fatal(err)
	}
	b.open(t, Overlay(p.Game, "car", compared.Variants), "")
	b.shows(t, "#copies", "unreal on driver", "aged on driver", "server")
	b.shows(t, "#findings", "heading worst deg", "penetration cm")
	for variant, colour := range map[string]string{"unreal": "r > 200 && g > 130 && b < 100", "aged": isVisited + " && b < 190"} {
		if n := b.pixels(t, "plots", colour); n < 200 {
			t.Errorf("the plots have %d pixels in the colour of %s", n, variant)
		}
	}
}

func testAudit(t *testing.T, b *browser) {
	p := inspect(t, "testdata/outage.toml")
	p.Runs, p.Findings, p.Audit = nil, nil, &fuzz.Audit{
		Square: 200, Visited: []geom.Vec3{{}, {X: 200}, {X: 400}}, Unvisited: []geom.Vec3{{Y: 200}},
		Failures: []fuzz.Failure{{Rule: "no-hole", Signature: "no-hole/fell", Pos: geom.V(400, 0, 0), Count: 3}},
	}
	b.open(t, p, "")
	b.shows(t, "#findings", "75.0%", "no-hole/fell at [400, 0, 0], in 3 cases")
	if visited, failed := b.pixels(t, "scene", isVisited), b.pixels(t, "overlay", isFault); visited < 5000 || failed < 50 {
		t.Errorf("%d pixels of visited floor, and %d of the failure", visited, failed)
	}
	b.do(t, chromedp.KeyEvent("n"))
	b.shows(t, `#findings [aria-pressed="true"]`, "no-hole/fell")
}

// BenchmarkOpen reports the time from the start of navigation until the first frame is drawn, and the CPU time that each
// kind of the browser's processes took for it. The first page also pays for the browser's own start.
func BenchmarkOpen(b *testing.B) {
	tab, pages := startBrowser(b), []*Page{inspect(b, "testdata/outage.toml"), inspectLongMatch(b)}
	// Reading a pixel waits for the drawing to end.
	const drawn = `{
		const gl = document.getElementById("scene").getContext("webgl2");
		gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
		return performance.now();
	}`
	for i, name := range []string{"first", "five-minutes"} {
		b.Run(name, func(b *testing.B) {
			before := tab.cpuSeconds(b)
			tab.open(b, pages[i], "")
			b.ReportMetric(evaluate[float64](b, tab, drawn), "wall-ms")
			for kind, after := range tab.cpuSeconds(b) {
				b.ReportMetric(1000*(after-before[kind]), kind+"-cpu-ms")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
