package view

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/reference"
)

func inspect(t testing.TB, path string) *Page {
	t.Helper()
	game := reference.Game()
	src, err := (&source.Opener{Game: game}).OpenScenario(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { src.Close() })
	page, err := Inspect(t.Context(), src, nil, job.ViewOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func write(t testing.TB, p *Page) ([]byte, *job.Page) {
	t.Helper()
	var page bytes.Buffer
	summary, err := p.Write(t.Context(), &page)
	if err != nil {
		t.Fatal(err)
	}
	return page.Bytes(), summary
}

// pageOfRows shows n rows, a hundredth of a second apart, that fill changes from those of a pawn at rest.
func pageOfRows(n int, fill func(i int, row *sim.Row)) *Page {
	play := func(_ context.Context, _ replay.Options, sink recorder.Sink) error {
		for i := range n {
			row := sim.Row{Node: "server", Entity: "a", Role: sim.Authority, Tick: int64(i), Time: time.Duration(i) * 10 * time.Millisecond}
			fill(i, &row)
			if err := sink.Write(&recorder.Entry{Node: row.Node, Rows: []sim.Row{row}}); err != nil {
				return err
			}
		}
		return nil
	}
	return &Page{Title: "rows", Game: reference.Game(), Runs: []Run{{Name: "rows", Part: Main, Play: play}}}
}

// byTick returns a field of a page's first track.
func byTick(t *testing.T, page []byte, field string) map[int]float64 {
	t.Helper()
	columns, rows := readManifest(t, page).Tracks[0].Columns, readPart(t, page, "rows")
	read := func(name string) map[int]float64 {
		return decode(rows, columns[slices.IndexFunc(columns, func(c *column) bool { return c.Name == name })])
	}
	ticks, values := read("tick"), map[int]float64{}
	for row, value := range read(field) {
		values[int(ticks[row])] = value
	}
	return values
}

func noise(i int) float64 { return 1e4 * math.Sin(float64(i*i)) }

func TestALongRunIsThinnedAwayFromFindings(t *testing.T) {
	const rows, faulty, landing, limit = 40_000, 20_000, 777, 30_000
	p := pageOfRows(rows, func(i int, row *sim.Row) {
		row.Pos, row.Has, row.Mode = geom.V(noise(i), noise(i+rows), 0), sim.HasMode, sim.OnGround(i >= landing)
	})
	p.Findings = finding.Of("rows", "", sim.Finding{Rule: "r", Node: "server", Entity: "a", Time: faulty * 10 * time.Millisecond})
	p.budget = &budget{exactRows: 1000, raw: 200_000, packed: limit}
	page, summary := write(t, p)

	if size := len(compress(readPart(t, page, "rows"))); size > limit || size < limit/4 {
		t.Errorf("the rows take %d bytes, of %d allowed", size, limit)
	}
	if notes := readManifest(t, page).Notes; len(notes) != 1 || !strings.HasPrefix(notes[0], "Thinned to one tick in") {
		t.Errorf("the page says %q", notes)
	}
	xs := byTick(t, page, "pos.x")
	if summary.Rows != rows || int(summary.Kept) != len(xs) {
		t.Errorf("%+v, with %d rows on the page", summary, len(xs))
	}
	for tick := faulty - 100; tick <= faulty+100; tick++ {
		if xs[tick] != noise(tick) {
			t.Fatalf("tick %d, within a second of the finding, has x %v and not %v", tick, xs[tick], noise(tick))
		}
	}
	for tick, x := range xs {
		if math.Abs(x-noise(tick)) > 0.0051 {
			t.Fatalf("tick %d has x %v and not %v", tick, x, noise(tick))
		}
	}
	if got := marks(byTick(t, page, "marks")[landing]); got != markMode {
		t.Errorf("the landing has the marks %b", got)
	}
}

func TestManyFindingsNarrowWhatIsKeptWhole(t *testing.T) {
	p := pageOfRows(20_000, func(i int, row *sim.Row) { row.Pos.X = noise(i) })
	for i := range 100 {
		p.Findings = append(p.Findings, finding.Of("rows", "", sim.Finding{Node: "server", Time: time.Duration(2*i) * time.Second})...)
	}
	p.budget = &budget{raw: 1 << 20, packed: 30_000}
	page, _ := write(t, p)
	for xs, tick := byTick(t, page, "pos.x"), 0; tick < 20_000; tick += 200 {
		if xs[tick] != noise(tick) {
			t.Fatalf("the finding at tick %d has lost its row", tick)
		}
	}
}

func TestEndlessNamesAreCutOff(t *testing.T) {
	page, summary := write(t, pageOfRows(3*maxTracks, func(i int, row *sim.Row) {
		if row.Extra = (sim.Fields{sim.Number(fmt.Sprint("field", i), 1)}); i%2 == 1 {
			row.Entity = fmt.Sprint("entity", i)
		}
	}))
	if m := readManifest(t, page); len(m.Tracks) != maxTracks || len(m.Tracks[0].Columns) != maxColumns || len(summary.Notes) != 2 {
		t.Errorf("%d tracks, %d columns, notes %q", len(m.Tracks), len(m.Tracks[0].Columns), summary.Notes)
	}
}

func TestLinksAreMeasured(t *testing.T) {
	page, _ := write(t, inspect(t, "testdata/outage.toml"))
	links := readManifest(t, page).Links
	if len(links) != 2 {
		t.Fatalf("%d links", len(links))
	}
	const delay, tick = 100, 1000.0 / 60 // ms
	for _, l := range links {
		if len(l.Outages) != 1 || math.Abs(l.Outages[0][0]-0.5) > 0.06 || math.Abs(l.Outages[0][1]-1) > 0.06 {
			t.Errorf("from %s: outages %v, want one from 0.5 s to 1 s", l.From, l.Outages)
		}
		for i, bucket := range l.Buckets {
			at, sent, lost, took := l.Start+(float64(i)+0.5)*l.Width, bucket[0], bucket[1], bucket[2]
			if out := 0.55 < at && at < 0.95; out && lost != sent || (at < 0.45 || at > 1.05) && lost > 0 {
				t.Errorf("from %s at %.2f s: %v of %v lost", l.From, at, lost, sent)
			}
			if lost < sent && (took < delay-0.1 || took > delay+tick+0.1) {
				t.Errorf("from %s at %.2f s: took %v ms", l.From, at, took)
			}
		}
	}
}

func TestSweepsAreThoseOfTheTick(t *testing.T) {
	page, _ := write(t, inspect(t, "testdata/outage.toml"))
	hits := 0
	for _, steps := range readManifest(t, page).Steps {
		for _, line := range steps.Lines {
			if s := line.Sweep; s != nil && s.Shape == "wall" {
				if hits++; s.Normal != (point{-1, 0, 0}) || s.Point[0] != 700 {
					t.Fatalf("tick %d on %s: %+v, and the wall faces -X at 700", steps.Tick, steps.Node, s)
				}
			}
		}
	}
	if hits == 0 {
		t.Error("no sweep meets the wall")
	}
}

func TestAPageIsTheSameEachTime(t *testing.T) {
	first, _ := write(t, inspect(t, "testdata/outage.toml"))
	if second, _ := write(t, inspect(t, "testdata/outage.toml")); !bytes.Equal(first, second) {
		t.Error("two pages of one match differ")
	}
}

const longMatch = "../../../../shared/cases/real/pandora-match.toml"

func inspectLongMatch(t testing.TB) *Page {
	t.Helper()
	if _, err := os.Stat(longMatch); err != nil {
		t.Skip("the five-minute match is not here: ", err)
	}
	return inspect(t, longMatch)
}

func TestFiveMinutesFitWithEveryTick(t *testing.T) {
	if _, summary := write(t, inspectLongMatch(t)); summary.Bytes >= 15e6 || summary.Kept != summary.Rows {
		t.Errorf("%+v", summary)
	}
}
