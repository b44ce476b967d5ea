package golden

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// walk is a pawn that goes a third of a centimetre in each tick of 10 ms, on the server and on its client.
func walk(ticks int) []sim.Row {
	var rows []sim.Row
	for tick := range int64(ticks) {
		row := sim.Row{
			Node: "server", Tick: tick, Time: time.Duration(tick+1) * 10 * time.Millisecond, Entity: "a", Role: sim.Authority,
			Has: sim.HasMode, Pos: geom.V(float64(tick)/3, 0, 2.15), Mode: sim.Walking,
		}
		rows = append(rows, row)
		row.Node, row.Role = "a", sim.Autonomous
		rows = append(rows, row)
	}
	return rows
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t testing.TB, path string, rows []sim.Row, options Options) Result {
	t.Helper()
	check, err := NewCheck(path, options)
	must(t, err)
	defer check.Close()
	for i := range rows {
		must(t, check.WriteRow(&rows[i]))
	}
	result, err := check.Finish()
	must(t, err)
	if options.Update {
		must(t, check.Approve())
	}
	return result
}

func approved(t testing.TB, rows []sim.Row) string {
	path := filepath.Join(t.TempDir(), "golden", "case.golden")
	run(t, path, rows, Options{Update: true})
	return path
}

// text returns what a golden says, compressed or not.
func text(t testing.TB, path string) string {
	data, err := os.ReadFile(Path(path))
	must(t, err)
	if Path(path) != path {
		data, err = zstd.DecodeTo(nil, data)
		must(t, err)
	}
	return string(data)
}

func write(t testing.TB, path, text string) { must(t, os.WriteFile(path, []byte(text), 0o666)) }

func readAll(t testing.TB, path string) (rows []sim.Row) {
	for row, err := range Read(path) {
		must(t, err)
		rows = append(rows, *row)
	}
	return rows
}

func sameRows(t *testing.T, got, want []sim.Row) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d rows, want %d", len(got), len(want))
	}
	for i := range want {
		if !got[i].Equal(&want[i]) {
			t.Fatalf("row %d is\n%+v, want\n%+v", i, got[i], want[i])
		}
	}
}

func TestTextHasABlockForEachSubjectAndChangedFieldsOnly(t *testing.T) {
	rows := walk(3)
	rows[4].Pos, rows[5].Pos, rows[5].Mode = rows[2].Pos, rows[2].Pos, sim.Falling
	const want = `retick golden 1

node=server entity=a role=authority
0 0.01 pos.x=0 pos.y=0 pos.z=2.15 mode=walking base="" cut=0 events="" via=""
1 0.02 pos.x=0.3333333333333333
2 0.03

node=a entity=a role=autonomous
0 0.01 pos.x=0 pos.y=0 pos.z=2.15 mode=walking base="" cut=0 events="" via=""
1 0.02 pos.x=0.3333333333333333
2 0.03 mode=falling

end
`
	if got := text(t, approved(t, rows)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// awkward uses every field, with values and names that a text format could get wrong, and fields that come and go.
func awkward() []sim.Row {
	const all = sim.HasSync<<1 - 1
	full := sim.Row{
		Node: "né \"x\"\n", Entity: "12", Role: sim.Simulated, Has: all,
		Pos: geom.V(math.Copysign(0, -1), 5e-324, math.MaxFloat64), Vel: geom.V(math.NaN(), math.Inf(1), math.Inf(-1)),
		Rot: geom.Quat{X: 0.1, Y: 0.2, Z: 0.3, W: 1e21}, Mode: "NaN", Base: "a=b c", Shown: geom.V(1, 2, 3), Height: 176, Cap: 600,
		BaseTime: 1, Move: 1 << 40, Ran: 2, Dropped: 3, Dt: time.Second / 60, Spin: geom.V(4, 5, 6), Sync: "-x", ErrorTime: 0.5,
		Input:      sim.Input{Forward: 1, Right: -1, Yaw: 30, Pitch: -5, Jump: true, Walk: true, Extra: sim.Fields{sim.Flag("sprint", true)}},
		Correction: &sim.Correction{Number: 1, Move: 7, Error: geom.V(0, 1e-7, 0)},
		Cut:        true, Via: []geom.Vec3{{X: 1}, {Y: -2.5}}, Events: []sim.Notice{{Kind: sim.Bump, Other: "a;b", Repeat: true}},
		Extra: sim.Fields{sim.Number("list.0", 1), sim.Text("the end", "end"), sim.Text("n", "1")},
	}
	rows := []sim.Row{full, full, full, {Node: full.Node, Entity: full.Entity, Role: full.Role}, full}
	rows[1].Correction, rows[1].Has, rows[1].Shown = nil, all&^sim.HasShown, geom.Vec3{}
	rows[1].Extra = slices.Insert(slices.Clone(full.Extra), 1, sim.Number("list.1", 2))
	rows[2].Extra = sim.Fields{sim.Number("n", 1), sim.Number("list.0", 1)}
	for i := range rows {
		rows[i].Tick, rows[i].Time = int64(i)-1, time.Duration(i-1)*333333333
	}
	return rows
}

func TestAwkwardRowsComeBackWithTheSameBits(t *testing.T) {
	path := approved(t, awkward())
	sameRows(t, readAll(t, path), awkward())
	if result := run(t, path, awkward(), Options{}); result.Finding != nil || result.Rows != 5 {
		t.Errorf("compared %d rows, and found %v", result.Rows, result.Finding)
	}
}

// The files in testdata/format1 are never to be written again.
func TestGoldensOfFormat1AreStillRead(t *testing.T) {
	sameRows(t, readAll(t, "testdata/format1/awkward.golden"), awkward())
	sameRows(t, readAll(t, "testdata/format1/parts.golden"), walk(4))
}

func TestAnyEditedValueFailsAtItsRow(t *testing.T) {
	rows := walk(5)
	path := approved(t, rows)
	lines := strings.Split(text(t, path), "\n")
	for _, block := range []struct {
		node  string
		start int
	}{{"server", 3}, {"a", 10}} {
		for tick := range 5 {
			words := strings.Fields(lines[block.start+tick])
			for i := 1; i < len(words); i++ {
				name, _, _ := strings.Cut(words[i], "=")
				edit := name + "=1"
				switch {
				case i == 1:
					name, edit = "time", "9.5"
				case name == "via":
					edit = "via=1,2,3"
				case slices.Contains([]string{"mode", "base", "events"}, name):
					edit = name + "=other"
				case words[i] == edit:
					edit += ".0000000000000002"
				}
				edited := slices.Clone(lines)
				edited[block.start+tick] = strings.Replace(lines[block.start+tick], " "+words[i], " "+edit, 1)
				write(t, path, strings.Join(edited, "\n"))
				f := run(t, path, rows, Options{}).Finding
				if f == nil || f.Tick != int64(tick) || f.Node != block.node || f.Entity != "a" || f.Field != name {
					t.Errorf("%s in tick %d on %s: found %v", edit, tick, block.node, f)
				}
			}
		}
	}
}

func TestFaultyGoldensFail(t *testing.T) {
	rows := walk(5)
	good := text(t, approved(t, rows))
	replace := func(from, to string) string { return strings.Replace(good, from, to, 1) }
	for _, c := range []struct {
		name, text, kind string
		tick             int64
		cause            string
	}{
		{"empty", "", "empty", 0, ""},
		{"no rows", "retick golden 1\nend\n", "row", 0, ""},
		{"not a golden", "hello\n", "damaged", 0, "case.golden:1"},
		{"a row less", replace("3 0.04 pos.x=1\n", ""), "row", 3, ""},
		{"a row twice", replace("3 0.04 pos.x=1\n", "3 0.04 pos.x=1\n3 0.04\n"), "row", 3, ""},
		{"a row more", replace("\n\nend", "\n5 0.06\nend"), "row", 5, ""},
		{"a block more", replace("\nend", "node=b entity=a role=simulated\n2 0.03\nend"), "row", 2, ""},
		{"a block twice", replace("\nend", "node=a entity=a role=autonomous\n0 0.01\nend"), "pos", 0, ""},
		{"another role", replace("authority", "simulated"), "role", 0, ""},
		{"a tick changed", replace("3 0.04", "77 0.04"), "row", 3, ""},
		{"a bad number", replace("pos.x=1\n", "pos.x=one\n"), "damaged", 3, "case.golden:7"},
		{"an unknown field", replace("pos.x=1\n", "pos.w=1\n"), "damaged", 3, `"pos.w"`},
		{"a row after the end", good + "5 0.06\n", "damaged", 0, "follows the end"},
		{"a merge conflict", replace("3 0.04", "<<<<<<< HEAD\n3 0.04"), "damaged", 0, "case.golden:7: the file has a merge conflict"},
	} {
		path := filepath.Join(t.TempDir(), "case.golden")
		write(t, path, c.text)
		f := run(t, path, rows, Options{}).Finding
		if f == nil || f.Kind != c.kind || f.Tick != c.tick || !strings.Contains(f.Cause, c.cause) {
			t.Errorf("%s: found %+v", c.name, f)
		}
		if run(t, path, rows, Options{Update: true}); text(t, path) != good {
			t.Errorf("%s: an update didn't mend it", c.name)
		}
	}
	if f := run(t, filepath.Join(t.TempDir(), "none.golden"), rows, Options{}).Finding; f == nil || f.Kind != "missing" {
		t.Errorf("with no golden, found %v", f)
	}
}

func TestAGoldenCutOffAnywhereFails(t *testing.T) {
	rows := walk(3)
	path := approved(t, rows)
	plain := []byte(strings.TrimSuffix(text(t, path), "\n"))
	for _, whole := range [][]byte{plain, zstd.EncodeTo(nil, plain)} {
		for n := range whole {
			write(t, path, string(whole[:n]))
			f := run(t, path, rows, Options{}).Finding
			if f == nil || n > len("retick golden 1") && f.Kind != "cut off" {
				t.Fatalf("cut to %d of %d bytes: found %+v", n, len(whole), f)
			}
		}
	}
}

func TestUpdateLeavesAnAcceptedFileAlone(t *testing.T) {
	rows := walk(5)
	path := approved(t, rows)
	saved := "\ufeff" + strings.ReplaceAll(text(t, path), "\n", "\r\n")
	write(t, path, saved)
	rows[4].Pos.Z += 0.01
	if f := run(t, path, rows, Options{Update: true, Tolerances: map[string]float64{"pos": 0.011}}).Finding; f != nil {
		t.Errorf("within the tolerance, with CRLF, found %v", f)
	}
	if text(t, path) != saved {
		t.Error("the file was rewritten")
	}
	for _, tolerances := range []map[string]float64{nil, {"pos": 0.009}, {"pos.x": 1}} {
		if f := run(t, path, rows, Options{Tolerances: tolerances}).Finding; f == nil || f.Field != "pos.z" || f.Tick != 2 {
			t.Errorf("with %v, found %v", tolerances, f)
		}
	}
}

func TestFindingGivesBothValuesAndWhatElseChanged(t *testing.T) {
	rows := walk(5)
	path := approved(t, rows)
	rows[5].Pos.Y, rows[5].Pos.Z, rows[5].Mode = math.Copysign(0, -1), 32.15, sim.Falling
	result := run(t, path, rows, Options{})
	f := result.Finding
	if f == nil || f.Role != sim.Autonomous || f.Field != "pos.y" || f.Want != "0" || f.Got != "-0" {
		t.Fatalf("found %v", f)
	}
	if !strings.HasSuffix(f.Then, ": pos.z, mode") || !result.Healed() || result.Differing != 1 || math.Abs(result.Distance()-30) > 1e-9 {
		t.Errorf("then %q, up to %v", f.Then, result.Distance())
	}
}

// padded is a walk whose every row takes about a kilobyte.
func padded(ticks int) []sim.Row {
	rows := walk(ticks)
	for i := range rows {
		rows[i].Base = strings.Repeat(fmt.Sprintf("b%04d", i), 200)
	}
	return rows
}

func TestLongGoldenIsCompressedInParts(t *testing.T) {
	rows := padded(2500)
	path := approved(t, walk(2))
	run(t, path, rows, Options{Update: true})
	if _, err := os.Stat(path); err == nil || strings.Count(text(t, path), "\nuntil ") != 2 {
		t.Fatal("want only a compressed golden, in three parts")
	}
	sameRows(t, readAll(t, path), rows)
	if result := run(t, path, rows, Options{}); result.Finding != nil || result.Rows != 5000 {
		t.Errorf("compared %d rows, and found %v", result.Rows, result.Finding)
	}
	for _, i := range []int{0, 2501, 4999} {
		changed := slices.Clone(rows)
		changed[i].Pos.Y = 1
		if r := run(t, path, changed, Options{}); r.Differing != 1 || r.Finding.Tick != rows[i].Tick || r.Finding.Node != rows[i].Node {
			t.Errorf("row %d: %d differ, from %v", i, r.Differing, r.Finding)
		}
	}
	if r := run(t, path, rows[:100], Options{}); r.Differing != 4900 || r.Finding.Tick != 50 {
		t.Errorf("after a short run, %d differ, from %v", r.Differing, r.Finding)
	}
	run(t, path, walk(2), Options{Update: true})
	if files, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*")); len(files) != 1 || files[0] != path {
		t.Errorf("a short golden left %v", files)
	}
}

func TestRowsThatAreNotApprovedLeaveNoTrace(t *testing.T) {
	path := approved(t, walk(2))
	before := text(t, path)
	check, err := NewCheck(path, Options{Update: true})
	must(t, err)
	for _, row := range padded(1500) {
		must(t, check.WriteRow(&row))
	}
	must(t, check.Close())
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || text(t, path) != before {
		t.Errorf("the folder has %v", files)
	}
}

func TestRefusals(t *testing.T) {
	path := filepath.Join(t.TempDir(), "case.golden")
	write(t, path, "retick golden 2\nend\n")
	if _, err := NewCheck(path, Options{Update: true}); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("a newer format gave %v", err)
	}

	bomb := append([]byte("retick golden 1\nnode=a entity=a role=a\n"), bytes.Repeat([]byte(strings.Repeat(" ", 999)+"\n"), 40000)...)
	write(t, path, string(zstd.EncodeTo(nil, bomb)))
	if f := run(t, path, walk(1), Options{}).Finding; f == nil || !strings.Contains(f.Cause, "times its size") {
		t.Errorf("a bomb gave %v", f)
	}

	check, err := NewCheck(path, Options{Update: true})
	must(t, err)
	defer check.Close()
	if check.Approve() == nil {
		t.Error("a run of no rows was approved")
	}
}

func TestUpdateWritesThroughNoLink(t *testing.T) {
	elsewhere, link := t.TempDir(), filepath.Join(t.TempDir(), "golden")
	if err := os.Symlink(elsewhere, link); err != nil {
		t.Skip(err)
	}
	err := assert(filepath.Join(link, "case.golden"), walk(1), Options{Update: true})
	if files, _ := os.ReadDir(elsewhere); err == nil || len(files) > 0 {
		t.Errorf("got %v, and wrote %v", err, files)
	}
}

// spy keeps a failure from failing the real test.
type spy struct {
	testing.TB
	message string
}

func (s *spy) Error(args ...any) { s.message = fmt.Sprint(args...) }

func TestAssert(t *testing.T) {
	if Updating() {
		t.Skip("it would approve its own fault")
	}
	t.Chdir(t.TempDir())
	rows := walk(3)
	Assert(t, "walk", rows, Options{Update: true})
	Assert(t, "walk", rows, Options{})
	rows[2].Pos.Z = 3
	s := &spy{TB: t}
	Assert(s, "walk", rows, Options{})
	for _, want := range []string{filepath.Join("testdata", "golden", "walk.golden"), "tick 1", "pos.z want 2.15 got 3", "GOLDIE_UPDATE=1"} {
		if !strings.Contains(s.message, want) {
			t.Errorf("no %q in %q", want, s.message)
		}
	}
}

// FuzzRead checks that no text panics the reader or the matcher, and that rows which can be read survive a round trip.
func FuzzRead(f *testing.F) {
	for _, name := range []string{"awkward.golden", "parts.golden.zst"} {
		data, err := os.ReadFile(filepath.Join("testdata", "format1", name))
		must(f, err)
		f.Add(data)
	}
	f.Add([]byte(text(f, "testdata/format1/parts.golden")))
	open := func(data []byte) (*reader, error) { return newReader("fuzz", bytes.NewReader(data), int64(len(data))) }
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := open(data)
		if err != nil {
			return
		}
		m := matcher{reader: r}
		m.nextPart()
		for _, row := range walk(4) {
			m.add(&row)
		}
		m.finish()

		r, _ = open(data)
		defer r.close()
		var rows []sim.Row
		var e encoder
		if r.each(func(row *sim.Row) bool { rows = append(rows, *row); return e.add(row) == nil }) != nil {
			return
		}
		again := bytes.NewBufferString("retick golden 1\n")
		must(t, e.flush(again, true))
		r, err = open(again.Bytes())
		must(t, err)
		m = matcher{reader: r}
		m.nextPart()
		for i := range rows {
			m.add(&rows[i])
		}
		if found := m.finish().Finding; found != nil {
			t.Fatalf("%+v in\n%s", found, again)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	rows := walk(50000)
	path := approved(b, rows)
	for b.Loop() {
		run(b, path, rows, Options{})
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(rows)), "ns/row")
}
