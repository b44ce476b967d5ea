package scenario

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/link"
)

const (
	ms        = time.Millisecond
	onePlayer = "seconds = 1\n[[player]]\nname = 'a'\n"
)

func badFiles(tb testing.TB) []txtar.File {
	tb.Helper()
	archive, err := txtar.ParseFile("testdata/bad.txtar")
	if err != nil {
		tb.Fatal(err)
	}
	return archive.Files
}

func TestBadFiles(t *testing.T) {
	files := badFiles(t)
	t.Chdir(t.TempDir())
	for _, f := range files {
		writeFile(t, f.Name, string(f.Data))
	}
	for _, f := range files {
		if filepath.Ext(f.Name) != ".toml" {
			continue
		}
		game := fullGame()
		if strings.HasPrefix(f.Name, "voxel-") {
			game = voxelGame()
		}
		_, want, _ := strings.Cut(string(f.Data), "# error ")
		_, err := Load(f.Name, game)
		wantError(t, err, f.Name+strings.TrimSpace(want))
	}
}

// A field that is added to the contract needs a key, or saved scenarios would silently lose it.
func TestEveryFieldHasAKey(t *testing.T) {
	set := map[string]bool{}
	markSetFields(reflect.ValueOf(loadEverything(t)), set)
	for field, isSet := range set {
		if field == "Scenario.CallsOnly" || field == "Scenario.MoverLevel" { // only recordings have them
			continue
		}
		if strings.HasSuffix(field, ".Notes") || slices.Contains([]string{"Mesh.Engine", "Mesh.Include", "Mesh.Exclude", "Mesh.Encoding"}, field) {
			continue // they are about a file, which a mesh that is written out lacks; see files_test.go
		}
		if !isSet && field != "Field.Text" && field != "Field.IsText" { // inputs are numbers
			t.Errorf("no key of everything.toml sets %s", field)
		}
	}
}

func markSetFields(v reflect.Value, set map[string]bool) {
	switch v.Kind() {
	case reflect.Pointer:
		markSetFields(v.Elem(), set)
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			markSetFields(item, set)
		}
	case reflect.Struct:
		for field, item := range v.Fields() {
			name := v.Type().Name() + "." + field.Name
			set[name] = set[name] || !item.IsZero()
			markSetFields(item, set)
		}
	}
}

func TestDefaults(t *testing.T) {
	wantSame(t, mustParse(t, "seconds = 2"), &sim.Scenario{Duration: 2 * time.Second, Seed: 1, Level: &sim.Level{}})
}

func TestMeshesAreReadInTheirSpace(t *testing.T) {
	meshes := loadEverything(t).Level.Meshes
	wantSame(t, meshes[0].Triangles[0][2], geom.V(0, -200, 100))
	wantSame(t, meshes[1].Triangles[0].Bounds(), geom.Bounds{Min: geom.V(0, -2.5, 0), Max: geom.V(2.5, 0, 5)})
}

func TestTimesRoundToTheNearestNanosecond(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"1.1": 1100 * ms, "0.0000000014": 1, "0.0000000016": 2, "604799.999999999": maxTime - 1,
		"2": 2 * time.Second, "+2.0": 2 * time.Second, "25e-3": 25 * ms, "1_000": 1000 * time.Second, "0x10": 16 * time.Second,
	} {
		wantSame(t, mustParse(t, "seconds = "+text).Duration, want)
	}
}

func TestIntegersAndFloatsAreInterchangeable(t *testing.T) {
	wantSame(t,
		mustParse(t, "seconds = 1.0\nseed = 1e3\ntuning = {rotation_bits = 16.0, max_speed = 1_000.0}"),
		mustParse(t, "seconds = 1\nseed = 1000\ntuning = {rotation_bits = 0x10, max_speed = 1000}"))
}

var wantedScript = []sim.Cue{
	{Time: 0, Input: sim.Input{Forward: 0.5, Extra: sim.Fields{sim.Number("sprint", 0), sim.Number("gear", 1)}}},
	{Time: 1500 * ms, Input: sim.Input{Forward: 0.5, Jump: true, Extra: sim.Fields{sim.Number("sprint", 1), sim.Number("gear", 1)}}},
	{Time: 2000 * ms, Input: sim.Input{Jump: true, Extra: sim.Fields{sim.Number("sprint", 1), sim.Number("gear", -1)}}},
}

func TestScriptEntriesChangeOnlyWhatTheyName(t *testing.T) {
	sc := mustParse(t, onePlayer+`script = [
		{time = 0, forward = 0.5}, {time = 1.5, jump = true, sprint = true}, {time = 2, forward = 0, gear = "reverse"}]`)
	wantSame(t, sc.Players[0].Script, wantedScript)
}

func utf16(ascii string) string {
	out := []byte{0xff, 0xfe}
	for _, r := range ascii {
		out = binary.LittleEndian.AppendUint16(out, uint16(r))
	}
	return string(out)
}

func TestInputFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "time,forward,jump,sprint,gear\n0,0.5,0,0,1\n1,0.5,0,0,1\n1.5,0.5,1,1,1\n2,0,1,1,-1\n"
	for name, text := range map[string]string{
		"clean":       clean,
		"powershell":  utf16(strings.ReplaceAll(clean, "\n", "\r\n")),
		"spreadsheet": "\ufeffMy run\n\nGear; Time ;Forward;JUMP;Sprint;\n1;0;0,5;FALSE;FALSE;\n;;;;;\n1;1,5;0,5;TRUE;TRUE;\n-1;2;0;TRUE;TRUE;",
		"remarks":     "frame,time,forward,jump,sprint,gear,Notes\n0,0,0.5,0,0,1,\n90,1.5,0.5,1,1,1,3\n120,2,0,1,1,-1,backs up\n",
		"sparse":      "time,forward,jump,sprint,gear\n0,0.5\n1.5,,1,1,\n2,0,,,reverse\n",
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			writeFile(t, filepath.Join(dir, "in", "run.csv"), text)
			sc, err := Parse(filepath.Join(dir, "s.toml"), []byte(onePlayer+`input = 'in\run.csv'`), fullGame())
			if err != nil {
				t.Fatal(err)
			}
			wantSame(t, sc.Players[0].Script, wantedScript)
		})
	}
}

func TestScenariosAsPeopleSaveThem(t *testing.T) {
	const clean = "# Two\n# lines\n\n# not this\n" + onePlayer
	want := mustParse(t, clean)
	wantSame(t, want.About, "Two\nlines")
	for _, text := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), utf16(clean), "\n" + clean} {
		wantSame(t, mustParse(t, text), want)
	}
}

func TestDirectionsReplaceSharedLinkKeys(t *testing.T) {
	want, _ := link.Preset("bad")
	want.Up.Delay, want.Down.Delay, want.Down.Loss = 5*ms, 20*ms, 0
	sc := mustParse(t, onePlayer+`link = {up = {delay_ms = 5}, delay_ms = 20, down = {loss = 0}, preset = "bad"}`)
	wantSame(t, sc.Players[0].Link, want)
}

func TestBothDirectionsShareATrace(t *testing.T) {
	l := mustParse(t, onePlayer+`link = {trace = "testdata/cell.up"}`).Players[0].Link
	if l.Up.Trace == nil || l.Up.Trace != l.Down.Trace {
		t.Errorf("up has %p and down %p", l.Up.Trace, l.Down.Trace)
	}
}

func TestEventsAreSortedStably(t *testing.T) {
	sc := mustParse(t, "event = [{time = 2, entity = 'a', fly = true}, {time = 1, entity = 'a', weapon_penalty = 0.5},"+
		"{time = 1, entity = 'a', buff = {seconds = 1}}]\n"+onePlayer)
	wantSame(t, sc.Events, []sim.Event{
		{Time: time.Second, Entity: "a", Kind: sim.WeaponPenalty, Value: 0.5},
		{Time: time.Second, Entity: "a", Kind: sim.Buff, Buff: sim.Boost{Acceleration: 1, Speed: 1, Duration: time.Second}},
		{Time: 2 * time.Second, Entity: "a", Kind: sim.Fly, Value: 1},
	})
}

func TestLargeMatchesAreWithinTheLimits(t *testing.T) {
	text := "seconds = 3600\n"
	for i := range 64 {
		text += fmt.Sprintf("[[player]]\nname = 'p%d'\nhz = 240\n", i)
	}
	wantSame(t, len(mustParse(t, text).Players), 64)
}

func TestMissingFilesAreNamedWithTheLineThatAsksForThem(t *testing.T) {
	for _, text := range []string{"input = 'gone'", "link = {trace = 'gone'}", "[[mesh]]\nfile = 'gone.obj'"} {
		text = onePlayer + text
		_, err := Parse("s.toml", []byte(text), fullGame())
		place := fmt.Sprintf("s.toml:%d: ", strings.Count(text, "\n")+1)
		if !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), "gone") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestFilesAreLimitedInSizeBeforeTheyAreRead(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "huge.csv", "")
	if err := os.Truncate("huge.csv", maxLoadedBytes+1); err != nil {
		t.Skip(err)
	}
	_, err := Parse("s.toml", []byte(onePlayer+"input = 'huge.csv'"), fullGame())
	wantError(t, err, "s.toml:4: player.input: huge.csv: the scenario's files are larger than 1 GiB in all")
}

func TestMatchKeyUnderAHeader(t *testing.T) {
	for table, header := range map[string]string{"player": "[[player]]\nname = 'a'", "server": "[server]\nhz = 30", "tuning": "\n[tuning]"} {
		_, err := Parse("s.toml", []byte("seconds = 1\n"+header+"\nseed = 2"), fullGame())
		wantError(t, err, "s.toml:4: "+table+`: unknown key "seed"; the match's own seed must come before the first [header]`)
	}
}

func TestLoadChecks(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "c.toml", "[[expect]]\nentity = 'b'\nnode = 'server'\n[rules.rest]\nwaive = 'why'\n[tolerance]\npos.z = 1")
	checks, err := LoadChecks("c.toml", nil)
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, checks, sim.Checks{
		Expects:    []sim.Expect{{Entity: "b", Line: 1}},
		Rules:      map[string]sim.RuleOptions{"rest": {Waive: "why", Line: 4}},
		Tolerances: map[string]float64{"pos.z": 1},
	})

	_, err = LoadChecks("c.toml", mustParse(t, onePlayer))
	wantError(t, err, `c.toml:2: expect.entity: unknown entity "b"; the nearest is "a"`)
	writeFile(t, "c.toml", "[[event]]")
	_, err = LoadChecks("c.toml", nil)
	wantError(t, err, `c.toml:1: unknown key "event"; the nearest is "expect"`)
	writeFile(t, "c.toml", "margin = 1")
	_, err = LoadChecks("c.toml", nil)
	wantError(t, err, `c.toml:1: unknown key "margin"; the keys here are known_failure, expect, rules, waive, tolerance`)
}
