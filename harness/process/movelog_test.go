package process_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/harness/process"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim/geom"
)

// awkward is a length in metres that doesn't come back from centimetres with the same bits.
const awkward = "1.4000000000000001"

var logHead = `{"move_log":1,"hello":` + strings.Replace(greeting, `"reply":#,`, "", 1) + "}\n" +
	`{"level":{"settings":{"speed":3},"boxes":[{"min":[0,-2,0],"max":[` + awkward + `,-1,1]}]}}` + "\n"

// puckLog is 60 moves of a puck at 3 m/s, of lengths that no clock in nanoseconds holds. The game moves it at the 20th,
// and saves it at the 40th.
func puckLog() string {
	var text strings.Builder
	var x, now float64
	state := func(steps int) string {
		return fmt.Sprintf(`{"pos":[%v,0,0],"vel":[1.5,0,0],"extra":{"steps":%d}}`, x, steps)
	}
	text.WriteString(logHead)
	for i := range 60 {
		switch i {
		case 0, 20:
			x = float64(i)
			fmt.Fprintf(&text, `{"set":"a","state":%s,"pose":%[1]s}`+"\n", state(i))
		case 40:
			fmt.Fprintf(&text, `{"save":"a","state":%s}`+"\n", state(i))
		}
		dt := 1 / float64(31+i)
		x, now = x+float64(1.5*dt), now+dt
		fmt.Fprintf(&text, `{"move":{"pawn":"a","dt":%v,"time":%v,"wish":[0.5,0,0]},"pose":%s}`+"\n", dt, now, state(i+1))
	}
	return text.String()
}

func openLog(t testing.TB, text string) (*process.MoveLog, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "play.moves.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return process.OpenMoveLog(path)
}

func TestAMoveLogReplaysBitForBit(t *testing.T) {
	log, err := openLog(t, puckLog())
	if err != nil {
		t.Fatal(err)
	}
	sent := new(journal)
	game := start(t, process.Options{Log: sent}, "echo").Game()
	for from, want := range map[time.Duration]int{0: 60, time.Second: 7} { // 1/31 + ... + 1/84 is the first sum past 1
		var comparer replay.Comparer
		ticks := 0
		err := replay.Isolated(t.Context(), game, log, replay.Options{From: from}, func(recorded, got *recorder.Entry) error {
			if ticks++; got.Rows[0].Input.Wish().Dist(geom.V(0.5, 0, 0)) > 1e-12 || got.Rows[0].Move != got.Frame.Tick+1 {
				t.Errorf("tick %d has the row %+v", got.Frame.Tick, got.Rows[0])
			}
			comparer.AddEntries(recorded, got)
			return nil
		})
		if difference := comparer.Result(); err != nil || ticks < want || ticks > want+1 || difference.First != nil {
			t.Errorf("from %v: %d ticks, error %v, difference %+v", from, ticks, err, difference)
		}
	}
	if got := strings.Count(sent.String(), `"op":"step"`); got != 60+20 {
		t.Errorf("%d moves were sent, and the second replay should start from the saved state", got)
	}
	if log.Header().Scenario.MoverLevel == "" || !strings.Contains(sent.String(), `"max":[`+awkward) {
		t.Errorf("the level did not come back with its bits: %.600s", sent)
	}
}

func TestAMoveLogThatIsCutShortIsReadToItsLastWholeLine(t *testing.T) {
	text := puckLog()
	for _, c := range []struct {
		name, text string
		ticks      int64
		unfinished bool
	}{
		{"in a line", text[:len(text)-30], 59, true},
		{"and padded", text + "\x00\x00\x00", 60, true},
		{"before its last line feed", text[:len(text)-1], 60, false},
		{"nowhere, as Windows saves it", "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\r\n"), 60, false},
	} {
		log, err := openLog(t, c.text)
		if err != nil || log.Summary().Total().Ticks != c.ticks || log.Summary().Unfinished != c.unfinished {
			t.Errorf("cut %s: %+v, %v", c.name, log, err)
		}
	}
}

func TestPawnsThatMoveTogetherShareATick(t *testing.T) {
	const pose = `"pose":{"pos":[0,0,0],"vel":[0,0,0]}}` + "\n"
	move := func(pawn string) string { return `{"move":{"pawn":"` + pawn + `","dt":0.02},` + pose }
	log, err := openLog(t, logHead+`{"set":"a","state":1,`+pose+move("a")+`{"set":"b","state":1,`+pose+move("b")+
		move("a")+move("b")+`{"leave":"b"}`+"\n"+move("a"))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for entry, err := range log.Scan("server", 0) {
		got = append(got, fmt.Sprint(entry.Frame.End, len(entry.Rows), err))
	}
	if want := "[20ms 2 <nil> 40ms 2 <nil> 60ms 1 <nil>]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadMoveLogs(t *testing.T) {
	text := puckLog()
	for _, c := range [][3]string{
		{text, "", "a move log starts with"},
		{text, logHead, "has no moves"},
		{`"move_log":1`, `"move_log":2`, ":1: this is a move log of version 2"},
		{`"speed":3`, `"sped":3`, `:2: unknown key "sped" in "settings"; the nearest is "speed"`},
		{`"speed":3`, `"speed":300`, ":2: speed must be from 0 to 50"},
		{`"boxes"`, `"triangles":[1],"boxes"`, ":2: \"triangles\" has 1 numbers"},
		{`{"set":"a"`, `{"set":"b"`, `:4: the pawn "a" has had no "set"`},
		{`"dt"`, `"delta"`, `:4: unknown key "delta" in "move"`},
		{`"dt":`, `"dt":-`, `:4: a move's "dt" and "time"`},
		{`"wish"`, `"inputs":{"break":1},"wish"`, `the nearest is "brake"`},
		{`"wish":[0.5,0,0]`, `"wish":[0.5,0]`, `:4: `},
		{`{"save"`, `{save`, "not one line of valid JSON"},
		{`{"save"`, logHead + `{"save"`, "another move log starts here"},
	} {
		if _, err := openLog(t, strings.Replace(text, c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.40s gave %v, want %s", c[1], err, c[2])
		}
	}
}

func FuzzMoveLog(f *testing.F) {
	f.Add(puckLog()[:1200])
	f.Add(logHead + `{"set":"a","state":[1],"pose":{"pos":[0,null,0],"vel":[0,0,0]}}
{"move":{"pawn":"a","dt":1,"yaw":3,"others":[{"pawn":"b"}]},"pose":{"pos":[0,0,0],"vel":[0,0,0],"via":[[1,2,3]]}}
{"save":"a","state":2}
{"leave":"a"}`)
	f.Fuzz(func(t *testing.T, text string) {
		log, err := openLog(t, text)
		if err != nil {
			return
		}
		var ticks int64
		var end time.Duration
		for entry, err := range log.Scan("server", 0) {
			if err != nil || entry.Frame.Tick != ticks || entry.Frame.End <= end {
				t.Fatalf("tick %d of a log that opened gives %+v, %v", ticks, entry, err)
			}
			ticks, end = ticks+1, entry.Frame.End
		}
		if ticks != log.Summary().Total().Ticks {
			t.Fatalf("%d ticks, and the summary has %+v", ticks, log.Summary())
		}
	})
}
