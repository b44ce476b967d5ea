//go:build long

package view

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/harness/internal/browsertest"
	"github.com/retick/retick/harness/internal/compare"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

// What a pixel is, by its colour.
const (
	isFloor     = "g > r + 6 && g > b + 2 && g < 140"
	isAuthority = "b > 150 && b > r + 60 && b > g + 25"
	isFault     = "r > 170 && g < 110 && b < 130"
	isVisited   = "g > 150 && g > r + 60"
	isUnvisited = "b > 200 && r > 140 && r > g + 15"
	isCause     = "r > 240 && g > 145 && g < 175 && b > 90 && b < 125"
	isAllowed   = "r == 0xe8 && g == 0xed && b == 0xf5"
	isSkipped   = "r == 0x6b && g == 0x7a && b == 0x92"
	isWhite     = "r > 250 && g > 250 && b > 250"
)

func TestLongChromium(t *testing.T) { testAll(t, browsertest.Chromium(t)) }

func TestLongFirefox(t *testing.T) { testAll(t, browsertest.Firefox(t)) }

// testAll has one browser for all its cases, since starting that takes longer than any of them.
func testAll(t *testing.T, b *browsertest.Browser) {
	for _, c := range []struct {
		name  string
		width int
		run   func(*testing.T, *browsertest.Browser)
	}{
		{"every correction", 800, testEveryCorrection},
		{"keyboard alone", 800, testKeyboardAlone},
		{"a log that agrees", 800, testAgreeingLog},
		{"odd names and numbers", 800, testOddValues},
		{"storeys", 800, testStoreys},
		{"moving boxes", 800, testMovingBoxes},
		{"causes", 1440, testCauses},
		{"expected", 1440, testExpected},
		{"ghosts", 1440, testGhosts},
		{"variants", 1440, testVariants},
		{"a crowd", 800, testCrowd},
		{"the mouse", 1440, testMouse},
	} {
		t.Run(c.name, func(t *testing.T) {
			b.Resize(t, c.width, min(c.width, 900))
			c.run(t, b)
			b.Fits(t, "button, select, aside, #lanes, #key, #marks")
			b.Screenshot(t, "end")
		})
	}
}

func needsWebGL(t *testing.T, b *browsertest.Browser) {
	t.Helper()
	if strings.Contains(b.Texts(t, "#notes")[0], "no WebGL2") {
		t.Skip("this browser can't draw the scene here")
	}
}

func sourceOf(t testing.TB, game *sim.Game, text string) *source.Source {
	t.Helper()
	sc, err := scenario.Parse("made.toml", []byte(text), game)
	if err != nil {
		t.Fatal(err)
	}
	return (&source.Opener{Game: game}).FromScenario("made.toml", sc)
}

func pageOf(t testing.TB, src, ghost *source.Source) *Page {
	t.Helper()
	p, err := Inspect(t.Context(), src, ghost, job.ViewOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func open(t *testing.T, name string, sets ...string) *source.Source {
	t.Helper()
	src, err := (&source.Opener{Game: reference.Game(), Sets: sets}).Open(t.Context(), name, job.OpenOptions{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { src.Close() })
	return src
}

func testKeyboardAlone(t *testing.T, b *browsertest.Browser) {
	show(t, b, inspect(t, "testdata/outage.toml"), "")
	b.Screenshot(t, "start")
	// The expectation's window starts at 2 s, which is the end of tick 119 at 60 Hz.
	b.Shows(t, "#clock", "tick 119 · 2.000 s")
	b.Shows(t, "#verdict", "FAIL", "1 broken")
	b.Shows(t, "#findings", "y is not as expected")
	b.Shows(t, "#inspector", "pos.z 2.15", "input.forward 1", "mode walking")
	b.Shows(t, "#steps", "hit floor, normal 0 0 1")
	b.Press(t, browsertest.Left+browsertest.Left)
	b.Await(t, `location.hash === "#tick=117&entity=a&node=server"`)
	b.Press(t, browsertest.Down)
	b.Shows(t, `#copies [aria-pressed="true"]`, "autonomous")

	// The list is drawn anew when a copy is hidden, and the focus must stay on its box.
	b.TabTo(t, "#copies input")
	for _, shown := range []bool{false, true} {
		b.Press(t, " ")
		if browsertest.Evaluate[bool](t, b, `document.activeElement.checked`) != shown {
			t.Errorf("Space didn't make the server's copy shown: %v", shown)
		}
	}
	b.TabTo(t, "#corrections button")
	b.Press(t, browsertest.Enter)
	b.Shows(t, `#inspector [data-field="correction"]`, "correction 1")
	b.Press(t, "v")
	b.Shows(t, "dialog[open]", "expect failed", "no-penetration passed")
	b.Screenshot(t, "rules")
	b.Press(t, browsertest.Escape+"?")
	b.Shows(t, "dialog[open]", "zoom the scene")
	b.Press(t, browsertest.Escape+"n3")
	b.Shows(t, "#clock", "tick 119")
	b.Shows(t, `#tools [aria-pressed="true"]`, "Side")

	browsertest.Evaluate[string](t, b, `document.activeElement.blur() ?? (location.hash = "#tick=30&entity=a&node=a")`)
	b.Await(t, `document.getElementById("clock").textContent.startsWith("tick 30 ")`)
	b.Press(t, "1"+browsertest.End+browsertest.Left+" ")
	b.Await(t, `document.getElementById("clock").textContent.startsWith("tick 149 ")`)
}

func testAgreeingLog(t *testing.T, b *browsertest.Browser) {
	show(t, b, pageOf(t, open(t, "testdata/run-and-stop.toml"), open(t, "testdata/run-and-stop.csv")), "")
	b.Shows(t, "#verdict", "ok", "agrees with testdata/run-and-stop.csv in 240 rows")
	b.Shows(t, "#findings", "NO FINDINGS")
}

func testOddValues(t *testing.T, b *browsertest.Browser) {
	const name = `</script><b id="x">&amp;</title>`
	p := pageOfRows(3, func(i int, row *sim.Row) {
		row.Node, row.Entity, row.Mode, row.Has, row.Extra = name, name, name, sim.HasMode, sim.Fields{sim.Text(name, name)}
		row.Pos = []geom.Vec3{{}, {X: math.NaN(), Y: math.Inf(1), Z: -1e300}, {X: 1}}[i]
	})
	p.Title, p.Notes, p.corrections = name, []string{name}, []correction{{Correction: job.Correction{Reason: name}, Entity: name}}
	p.Findings = finding.Of(name, name, sim.Finding{Rule: name, Message: name, Node: name, Entity: name, Tick: 1, Time: 1e7, Cause: name})
	show(t, b, p, Fragment(p.Findings[0].Finding))
	for _, selector := range []string{"#title", "#notes", "#findings", "#corrections", "#copies", "#inspector"} {
		b.Shows(t, selector, name)
	}
	b.Shows(t, "#inspector", "pos.x NaN", "pos.y Infinity", "pos.z -1e+300")
	if title := browsertest.Evaluate[string](t, b, `document.getElementById("x") ? "markup" : document.title`); !strings.HasPrefix(title, name) {
		t.Errorf("the title is %q", title)
	}
}

func testStoreys(t *testing.T, b *browsertest.Browser) {
	src := open(t, "testdata/terrace.toml")
	found, err := fuzz.Run(t.Context(), src.Game(), fuzz.Options{Audit: src.Scenario, Cases: 4, Only: []string{"no-hole"}, NoShrink: true})
	if err != nil {
		t.Fatal(err)
	}
	found.Audit.Failures = []fuzz.Failure{{Rule: "no-hole", Signature: "no-hole/fell", Pos: geom.V(-400, 0, 0), Count: 3}}
	p := &Page{Title: "audit", Game: src.Game(), Scenario: src.Scenario, Audit: found.Audit}
	show(t, b, p, "")
	b.Screenshot(t, "start")
	b.Shows(t, "#findings", "Storey 2, from z = 25", "none of", "no-hole/fell at [-400, 0, 0], in 3 cases")
	needsWebGL(t, b)
	// From above, the terrace at x > 200 is on the right.
	b.Press(t, "2")
	onTheTerrace := func(test string) int { return b.Pixels(t, "#scene", "x > 0.6 && "+test) }
	if unvisited, visited := onTheTerrace(isUnvisited), onTheTerrace(isVisited); unvisited < 2000 || visited > 0 {
		t.Errorf("the terrace has %d unvisited pixels and %d visited", unvisited, visited)
	}
	b.Press(t, "UU")
	b.Shows(t, `#findings [aria-pressed="true"]`, "Storey 1")
	if unvisited := onTheTerrace(isUnvisited); unvisited > 0 {
		t.Errorf("cut away, the terrace still has %d pixels", unvisited)
	}

	// A storey right over another hides it, until it is cut away.
	p.Scenario, p.Audit = nil, &fuzz.Audit{Square: 200, Visited: []geom.Vec3{{}, {X: 200}}, Unvisited: []geom.Vec3{{Z: 400}, {X: 200, Z: 400}}}
	show(t, b, p, "")
	below := b.Pixels(t, "#scene", isUnvisited)
	b.Press(t, "u")
	if above := b.Pixels(t, "#scene", isUnvisited); below > 0 || above < 500 {
		t.Errorf("the upper storey has %d pixels at first, and %d when it is asked for", below, above)
	}
}

// testMovingBoxes looks down on a pawn that stands on a post, between a plank that turns a quarter in a second and a block
// that crosses from the left to the right.
func testMovingBoxes(t *testing.T, b *browsertest.Browser) {
	show(t, b, pageOf(t, sourceOf(t, reference.Game(), `seconds = 1.2
		box = [
			{min = [-20, -20, -20], max = [20, 20, 0]},
			{min = [-180, -10, -60], max = [180, 10, -40], spin = 90},
			{min = [-170, 90, -30], max = [-110, 150, -10], path = [{time = 0, offset = [0, 0, 0]}, {time = 1, offset = [280, 0, 0]}, {time = 2, offset = [0, 0, 0]}]},
		]
		player = [{name = "a", at = [0, 0, 2.15]}]`), nil), "#tick=0&entity=a")
	needsWebGL(t, b)
	covered := func() (places []string) {
		for _, place := range [][2]string{
			{"plank across", "x > 0.7 && Math.abs(y - 0.5) < 0.02"}, {"plank along", "y > 0.7 && Math.abs(x - 0.5) < 0.02"},
			{"block left", "y < 0.35 && x < 0.4"}, {"block right", "y < 0.35 && x > 0.6"},
		} {
			if b.Pixels(t, "#scene", place[1]+" && "+isFloor) > 100 {
				places = append(places, place[0])
			}
		}
		return places
	}
	b.Press(t, "2")
	if got := covered(); !slices.Equal(got, []string{"plank across", "block left"}) {
		t.Errorf("at the start there is %q", got)
	}
	b.Press(t, browsertest.End+strings.Repeat(browsertest.Left, 12))
	b.Shows(t, "#clock", "1.000 s")
	if got := covered(); !slices.Equal(got, []string{"plank along", "block right"}) {
		t.Errorf("after a second there is %q", got)
	}
}

// testCauses has a knock at 0.5 s, and the uplink down from 1.5 to 2.2 s while the player turns. The plots show all 3 s,
// from 168 pixels to 132 short of their right edge.
func testCauses(t *testing.T, b *browsertest.Browser) {
	show(t, b, pageOf(t, sourceOf(t, reference.Game(), `seconds = 3
		box = [{min = [-5000, -5000, -20], max = [5000, 5000, 0]}]
		event = [{time = 0.5, entity = "a", impulse = [0, 600, 200]}]
		[[player]]
		name = "a"
		at = [0, 0, 2.15]
		script = [{time = 0, forward = 1}, {time = 1.6, yaw = 120}]
		link = {delay_ms = 50, up = {outages = [[1.5, 2.2]]}}`), nil), "")
	marked := func(from, to float64, rows string) int {
		return b.Pixels(t, "#plots", fmt.Sprintf("(x * width - 168) / (width - 300) * 3 > %v && (x * width - 168) / (width - 300) * 3 < %v && %s && %s", from, to, rows, isCause))
	}
	const inTheTimeline, inTheLinks = "Math.abs(y * height - 50) < 1", "y > 0.7"
	b.Press(t, "c")
	b.Shows(t, `#corrections [aria-pressed="true"]`, "a server event: impulse")
	if at, later := marked(0.5, 0.55, inTheTimeline), marked(1.4, 2.4, inTheLinks); at == 0 || later > 0 {
		t.Errorf("the impulse has %d pixels, and the packets that have nothing to do with it %d", at, later)
	}
	b.Press(t, "c")
	b.Shows(t, `#corrections [aria-pressed="true"]`, "moves lost")
	if moves, packets := marked(1.9, 2.2, inTheTimeline), marked(1.5, 2.2, inTheLinks); moves < 50 || packets < 500 {
		t.Errorf("the lost moves have %d pixels, and their packets %d", moves, packets)
	}
}

// testExpected has a game whose gravity is half as much again as it declares.
func testExpected(t *testing.T, b *browsertest.Browser) {
	game := *reference.Game()
	game.Traits = func(s sim.Settings) sim.Traits {
		traits := reference.Game().Traits(s)
		traits.Gravity /= 1.5
		return traits
	}
	p := pageOf(t, sourceOf(t, &game, `seconds = 2
		box = [{min = [-500, -300, -220], max = [2000, 300, -200]}, {min = [-500, -300, -200], max = [200, 300, 0]}]
		event = [{time = 1.6, entity = "a", teleport = [0, 0, 2.15]}]
		player = [{name = "a", at = [0, 0, 2.15], script = [{time = 0, forward = 1}], link = {delay_ms = 30}}]`), nil)
	i := slices.IndexFunc(p.Findings, func(f finding.Finding) bool { return f.Kind == "gravity" && f.Role == sim.Autonomous })
	if i < 0 {
		t.Fatalf("the findings are %v", p.Findings)
	}
	show(t, b, p, Fragment(p.Findings[i].Finding))
	b.Screenshot(t, "start")
	b.Shows(t, `#findings [aria-pressed="true"]`, "gravity", "past the limit")
	b.Shows(t, "#key", "expected")
	if arc, band, skipped := b.Pixels(t, "#overlay", isWhite), b.Pixels(t, "#plots", isAllowed), b.Pixels(t, "#plots", isSkipped); arc < 100 || band < 20 || skipped == 0 {
		t.Errorf("the arc has %d pixels, the band %d, and the rows passed over %d", arc, band, skipped)
	}
	b.Press(t, "cLLLL")
	b.Shows(t, "#inspector .skipped", "Passed over by", "a correction set the position")
	if arc := b.Pixels(t, "#overlay", isWhite); arc > 0 {
		t.Errorf("away from the finding, the arc still has %d pixels", arc)
	}
}

// toldApart demands that each of the legend's lines whose name has a word differs from all others, in colour and in shape.
func toldApart(t *testing.T, b *browsertest.Browser, word string, want int) {
	t.Helper()
	type line struct{ Name, Colour, Shape string }
	lines := browsertest.Evaluate[[]line](t, b, `[...document.querySelectorAll("#copies canvas")].map((canvas) => {
		const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
		const solid = data.findIndex((alpha, i) => i % 4 === 3 && alpha === 255);
		return {name: canvas.parentElement.textContent, colour: data.slice(solid - 3, solid).join(), shape: data.filter((_, i) => i % 4 === 3).join()};
	})`)
	for i, l := range lines {
		if !strings.Contains(l.Name, word) {
			continue
		}
		want--
		for k, other := range lines {
			if k != i && (other.Colour == l.Colour || other.Shape == l.Shape) {
				t.Errorf("%q and %q look alike: in colour %v", l.Name, other.Name, other.Colour == l.Colour)
			}
		}
		if n := b.Pixels(t, "#plots", fmt.Sprintf("[r, g, b].join() === %q", l.Colour)); n < 30 {
			t.Errorf("the plots have %d pixels in the colour of %q", n, l.Name)
		}
	}
	if want != 0 {
		t.Errorf("the legend lacks %d lines", want)
	}
}

func testGhosts(t *testing.T, b *browsertest.Browser) {
	const match = "testdata/two-corrections.toml"
	show(t, b, pageOf(t, open(t, match, "tuning.max_speed=450"), open(t, match)), "#tick=50&entity=a")
	b.Shows(t, "#verdict", "FAIL", "differs from "+match)
	b.Shows(t, "#copies", "ghost on server", "ghost on a", "ghost on b", "ghost: "+match)
	toldApart(t, b, "ghost", 3)
}

func testVariants(t *testing.T, b *browsertest.Browser) {
	overlay := func(src *source.Source, options job.CompareOptions) *Page {
		compared, err := compare.Source(t.Context(), src, options)
		if err != nil {
			t.Fatal(err)
		}
		return Overlay(src.Game(), src.Name, compared.Variants)
	}
	// A setting that moves the server's pawn must show the server's copy of each variant.
	show(t, b, overlay(open(t, "testdata/two-corrections.toml"), job.CompareOptions{Sweep: "tuning.max_speed=400,600"}), "")
	b.Shows(t, "#copies", "400 on server", "600 on server")
	b.Screenshot(t, "sweep")

	car := open(t, "../../../corpus/bodies/unreal-weaving-vehicle.toml", "seconds=2")
	show(t, b, overlay(car, job.CompareOptions{Strategies: []string{"unreal", "aged", "snap"}}), "")
	b.Shows(t, "#findings", "heading worst deg", "penetration cm")
	toldApart(t, b, "on driver", 3)
}

// testMouse walks a pawn of radius 34 into the wall at x = 700, beside a ghost that is one bit off at first.
func testMouse(t *testing.T, b *browsertest.Browser) {
	p := pageOfRows(20, func(i int, row *sim.Row) { row.Pos = geom.V(656+2*float64(i), 0, 2.15) })
	ghost := pageOfRows(20, func(_ int, row *sim.Row) { row.Pos = geom.V(math.Nextafter(656, 700), 0, 2.15) }).Runs[0]
	ghost.Part = Ghost
	p.Scenario, p.Runs = inspect(t, "testdata/outage.toml").Scenario, append(p.Runs, ghost)
	show(t, b, p, "#tick=15&entity=a")
	needsWebGL(t, b)
	red := b.Pixels(t, "#scene", isFault)
	if floor, pawn := b.Pixels(t, "#scene", isFloor), b.Pixels(t, "#scene", isAuthority); red < 1000 || floor < 20_000 || pawn < 2000 {
		t.Errorf("20 cm inside the wall, %d pixels show a fault, %d the floor and %d the pawn", red, floor, pawn)
	}
	// A turn of 400 doubles the range, which leaves about a quarter of the area.
	browsertest.Evaluate[bool](t, b, `document.elementFromPoint(300, 300).dispatchEvent(new WheelEvent("wheel", {deltaY: 400, bubbles: true}))`)
	if far := b.Pixels(t, "#scene", isFault); far < red/8 || far > red/2 {
		t.Errorf("from twice as far, %d pixels show the fault, and before %d did", far, red)
	}
	b.Drag(t, 2, [2]int{220, 300}, [2]int{1030, 300})
	if left := b.Pixels(t, "#scene", isFault); left > 0 {
		t.Errorf("panned by more than half the scene, %d pixels still show the fault", left)
	}
	b.Press(t, "f")
	if b.Pixels(t, "#scene", isFault) == 0 {
		t.Error("following the pawn doesn't bring it back")
	}
	start := [2]int{164, browsertest.Evaluate[int](t, b, `Math.round(document.getElementById("cursor").getBoundingClientRect().top) + 38`)}
	b.Drag(t, 0, start, start)
	if red := b.Pixels(t, "#scene", isFault); red > 0 {
		t.Errorf("clear of the wall, %d pixels show a fault", red)
	}
	b.Shows(t, "#inspector .differs", "pos.x 656 656.0000000000001")
	if n := len(b.Texts(t, ".differs")); n != 1 {
		t.Errorf("%d fields are marked, and one differs", n)
	}
}

// testCrowd has so many copies that the page opens without most of the proxies.
func testCrowd(t *testing.T, b *browsertest.Browser) {
	p := pageOf(t, sourceOf(t, reference.Game(), strings.Replace(sixteenPlayers(), "seconds = 60", "seconds = 0.6", 1)), nil)
	show(t, b, p, "")
	b.Press(t, "e")
	b.Await(t, `document.querySelectorAll("#copies button").length === 17`)
	show(t, b, p, "#tick=30&entity=p5&node=p9")
	b.Shows(t, `#copies [aria-pressed="true"]`, "p9", "simulated")
	b.Shows(t, "#inspector", "pos.z")
}

// sixteenPlayers run and jump about a walled field for a minute, on links that lose 2% of their packets.
func sixteenPlayers() string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString(`seconds = 60
		box = [{min = [-3000, -3000, -20], max = [3000, 3000, 0]},
			{min = [-3050, -3050, 0], max = [-3000, 3050, 400]}, {min = [3000, -3050, 0], max = [3050, 3050, 400]},
			{min = [-3000, -3050, 0], max = [3000, -3000, 400]}, {min = [-3000, 3000, 0], max = [3000, 3050, 400]}]
	`)
	for i := range 16 {
		fmt.Fprintf(&text, "[[player]]\nname = 'p%d'\nat = [%d, %d, 2.15]\nlink = {delay_ms = %d, jitter_ms = 8, loss = 0.02}\nscript = [", i, i%4*600-900, i/4*600-900, 20+5*i)
		for half := range 120 {
			fmt.Fprintf(&text, "{time = %g, forward = 1, yaw = %d, jump = %t},", float64(half)/2, random.IntN(360), random.IntN(5) == 0)
		}
		text.WriteString("]\n")
	}
	return text.String()
}

// BenchmarkOpen reports the time from the start of navigation until the first frame of a one-minute match of 16 players is
// drawn, in a Chromium that has shown a page before.
func BenchmarkOpen(b *testing.B) {
	// Reading a pixel waits for the drawing to end.
	const drawn = `{
		const gl = document.getElementById("scene").getContext("webgl2");
		gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
		return performance.now();
	}`
	tab, path := browsertest.Chromium(b), filepath.Join(b.TempDir(), "page.html")
	if _, err := pageOf(b, sourceOf(b, reference.Game(), sixteenPlayers()), nil).Save(b.Context(), path); err != nil {
		b.Fatal(err)
	}
	show(b, tab, inspect(b, "testdata/outage.toml"), "")
	total := 0.0
	for b.Loop() {
		tab.Open(b, path, "")
		total += browsertest.Evaluate[float64](b, tab, drawn)
	}
	b.ReportMetric(total/float64(b.N), "ms/open")
}
