//go:build long

package report

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/harness/internal/browsertest"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/search"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/view"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

func TestLongChromium(t *testing.T) { testAll(t, browsertest.Chromium(t)) }

func TestLongFirefox(t *testing.T) { testAll(t, browsertest.Firefox(t)) }

func testAll(t *testing.T, b *browsertest.Browser) {
	b.Resize(t, 800, 800)
	for _, c := range []struct {
		name string
		run  func(*testing.T, *browsertest.Browser)
	}{
		{"keyboard alone", testKeyboardAlone}, {"another build", testAnotherBuild}, {"no findings", testNoFindings},
		{"odd names", testOddNames}, {"five hundred", testFiveHundred},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.run(t, b)
			b.Fits(t, "button, select, input, a, img")
			b.Screenshot(t, "end")
		})
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// heavyGame has half as much gravity again as it declares.
func heavyGame() *sim.Game {
	game := *reference.Game()
	game.Traits = func(s sim.Settings) sim.Traits {
		traits := reference.Game().Traits(s)
		traits.Gravity /= 1.5
		return traits
	}
	return &game
}

// fall returns the first thing that the rules find when the heavy game plays the ledge, with its source.
func fall(t testing.TB) (Failure, *source.Source) {
	f := Failure{Finding: finding.Finding{Case: "findings/fall.toml"}, Cases: 12, Scenario: ledge}
	src := must(generated(heavyGame()).Open(t.Context(), f))(t)
	f.Finding.Finding = must(src.Judge(t.Context(), job.JudgeOptions{}))(t).Findings[0]
	f.Worst, f.WorstUnit, f.Command = f.Size, f.Unit, "retick view findings/fall.toml --out report.html"
	return f, src
}

func testKeyboardAlone(t *testing.T, b *browsertest.Browser) {
	f, _ := fall(t)
	j := &Job{Title: "fuzz", Failures: []Failure{f}, Accepted: []Accepted{
		{statusKnown, "rest/shaking/authority", "rest", "in 3 cases"}, {statusWaived, "jump", "jump", "covered 9 rows: double jumps"},
	}}
	for i := range 5 {
		j.Failures = append(j.Failures, failureOf(fmt.Sprint("creep-", i), "rest", 0.5, "cm", 1))
	}
	index := must(write(t, j, generated(heavyGame())))(t)
	b.Open(t, index, "")
	b.Screenshot(t, "start")
	b.Shows(t, "h1", "FAIL")
	b.Shows(t, ".tiles", "2 new findings 1 known 1 waived")
	b.Shows(t, ".group h3", "flight gravity", "cm/s · 12 cases")
	for what, test := range map[string]string{"floor": "g > r + 6 && g > b + 2 && g < 160", "path": "r == 0x62 && b == 0xff", "arc": "r + g + b == 765", "finding": "r == 0xff && g == 0x5c"} {
		if n := b.Pixels(t, ".picture img", test); n < 50 {
			t.Errorf("the picture has %d pixels of the %s", n, what)
		}
	}
	listed := func(want ...string) {
		t.Helper()
		if got := b.Texts(t, "[data-status] code"); !slices.Equal(got, want) {
			t.Errorf("the page lists %q, and not %q", got, want)
		}
	}
	b.Press(t, "/creep")
	listed("creep-0", "creep-1", "creep-2")
	b.TabTo(t, ".more")
	b.Press(t, browsertest.Enter)
	listed("creep-0", "creep-1", "creep-2", "creep-3", "creep-4")

	b.Open(t, index, "#rule=rest")
	b.TabTo(t, `[name="status"]`)
	b.Press(t, browsertest.Down+browsertest.Down)
	b.Await(t, `location.hash === "#status=known&rule=rest"`)
	listed("rest/shaking/authority")
	b.Open(t, index, "#size=small&text=ledge")
	listed("findings/fall.toml")

	testCopying(t, b, f)
	b.Open(t, index, "")
	b.TabTo(t, "a.open")
	b.Press(t, browsertest.Enter)
	b.Await(t, `document.body.dataset.ready && document.getElementById("clock")`)
	b.Shows(t, "#clock", fmt.Sprintf("tick %d ", f.Tick))
	b.Shows(t, `#findings [aria-pressed="true"]`, f.Message, f.Place())
	b.TabTo(t, "header a")
	b.Press(t, browsertest.Enter)
	b.Await(t, `document.body.dataset.ready && document.querySelector(".tiles")`)
}

// testCopying listens in on the clipboard, which a page may write to but not read.
func testCopying(t *testing.T, b *browsertest.Browser, f Failure) {
	browsertest.Evaluate[bool](t, b, `{
		const write = navigator.clipboard.writeText.bind(navigator.clipboard);
		navigator.clipboard.writeText = (text) => write((window.copied = text));
	}`)
	copied := func(what string) string {
		b.TabTo(t, `article [data-copy="`+what+`"]`)
		b.Press(t, browsertest.Enter)
		b.Await(t, `document.querySelector('article [data-copy="`+what+`"]').dataset.label`)
		return browsertest.Evaluate[string](t, b, "window.copied")
	}
	if command, text := copied("command"), copied("scenario"); command != f.Command || text != ledge {
		t.Errorf("copied %q and %q", command, text)
	}
	if waivers := must(scenario.ParseWaivers("copied", []byte(copied("waiver"))))(t); len(waivers) != 1 || !waivers[0].Covers(f.Finding.Finding) || waivers[0].UpTo == 0 {
		t.Errorf("copied the waivers %+v", waivers)
	}
}

func testAnotherBuild(t *testing.T, b *browsertest.Browser) {
	f := failureOf("findings/diff.toml", fuzz.RuleDiff, 30, "cm", 1)
	f.Node, f.Role, f.Entity, f.Time, f.Cause = "server", sim.Authority, "a", 16_666_666, "step 2 differs"
	cases := generated(reference.Game())
	cases.Ghost = func(_ context.Context, src *source.Source) (*source.Source, func(), error) {
		slower, err := scenario.Override(src.Scenario, src.Game(), "tuning.max_speed=300")
		return (&source.Opener{Game: src.Game()}).FromScenario("origin/main", slower), func() {}, err
	}
	b.Open(t, must(write(t, &Job{Failures: []Failure{f}}, cases))(t), "")
	b.TabTo(t, "a.open")
	b.Press(t, browsertest.Enter)
	b.Await(t, `document.body.dataset.ready && document.getElementById("clock")`)
	b.Shows(t, "#copies", "ghost on server", "ghost: origin/main")
	b.Shows(t, "#findings", "1 FINDING", "step 2 differs")
	b.Shows(t, `#inspector [data-field="cap"]`, "600 300")
}

func testNoFindings(t *testing.T, b *browsertest.Browser) {
	j := OfSearch("fuzz", &search.Result{
		Cases: 40, Rows: 9000, Reach: search.Reach{{Group: "modes", State: "walking", Cases: 40}, {Group: "modes", State: "swimming"}},
		Rules: finding.Rules{
			{Rule: "flight", Status: props.Passed, Rows: 1200, PassedOver: []finding.PassedOver{{Reason: "the mode is the game's own", Rows: 7000}}},
			{Rule: "rewind", Status: props.NotChecked, Reason: "nobody shot"},
		},
	})
	b.Open(t, must(write(t, j, Cases{}))(t), "")
	b.Shows(t, "header", "ok retick fuzz", "40 cases, 9,000 rows checked")
	b.Shows(t, ".tiles", "0 new", "1 of 2 rules had rows to judge", "1 of 2 states reached")
	b.Shows(t, "#judged", "flight passed 1,200 7,000", "the mode is the game's own", "rewind not checked 0 0 nobody shot")
	b.Shows(t, "#reached .never", "swimming never")
}

func testOddNames(t *testing.T, b *browsertest.Browser) {
	const name = `</script></pre>"><u>&amp;</title>`
	j := jobOf(1, name)
	j.Failures[0].Scenario = "# " + name + "\n" + ledge
	b.Open(t, must(write(t, j, generated(reference.Game())))(t), "#text=%3Cu%3E&rule=none")
	for _, selector := range []string{"h1", ".again", ".error", "#impact", "h3", ".message", "#known", "#remarks"} {
		b.Shows(t, selector, name)
	}
	if n := len(b.Texts(t, "u")); n > 0 {
		t.Errorf("the name made %d elements", n)
	}
}

// fiveHundred writes a triage page with so many groups, each with a picture and a scenario, and no pages behind them.
func fiveHundred(t testing.TB) string {
	f, src := fall(t)
	picture := must(must(view.Inspect(t.Context(), src, nil, job.ViewOptions{}))(t).Picture(t.Context(), f.Finding.Finding))(t)
	j := &Job{Title: "fuzz"}
	for i := range 500 {
		f.Case, f.Kind, f.Worst = fmt.Sprintf("findings/%03d.toml", i), fmt.Sprint("kind ", i), float64(i)
		j.Failures = append(j.Failures, f)
	}
	groups := groupsOf(j.Failures)
	for i, g := range groups {
		// What follows a PNG's end is ignored, and keeps a browser from decoding them all as one.
		m := g.Members[0]
		m.picture, m.Page, m.Text = fmt.Append(slices.Clip(picture), i), "view.html", strings.Repeat(ledge, 5)
	}
	path := filepath.Join(t.TempDir(), indexName)
	must(0, os.WriteFile(path, []byte(must(triagePage(j, groups, nil))(t)), 0o666))(t)
	return path
}

func testFiveHundred(t *testing.T, b *browsertest.Browser) {
	b.Open(t, fiveHundred(t), "")
	b.Shows(t, "#shown", "500 of 500")
	b.Shows(t, "article", "findings/499.toml")
	b.Press(t, "/findings/12")
	b.Shows(t, "#shown", "10 of 500")
}

// BenchmarkTriage reports how long a page of 500 findings takes to open, and to be drawn again after a change of filter.
func BenchmarkTriage(b *testing.B) {
	const filter = `{
		const start = performance.now(), field = document.querySelector("input");
		field.value = "findings/1";
		field.dispatchEvent(new Event("input", {bubbles: true}));
		await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
		return performance.now() - start;
	}`
	tab, path := browsertest.Chromium(b), fiveHundred(b)
	tab.Open(b, path, "")
	var opening, filtering float64
	for b.Loop() {
		tab.Open(b, path, "")
		opening += browsertest.Evaluate[float64](b, tab, "performance.now()")
		filtering += browsertest.Evaluate[float64](b, tab, filter)
	}
	b.ReportMetric(opening/float64(b.N), "ms/open")
	b.ReportMetric(filtering/float64(b.N), "ms/filter")
}
