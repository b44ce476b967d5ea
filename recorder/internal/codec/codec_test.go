package codec

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/fixture"
	"github.com/retick/retick/sim"
)

func chunksOf(t testing.TB, entries []*recorder.Entry) (blocks []Block) {
	t.Helper()
	chunker := NewChunker(&recorder.Header{Nodes: []string{"n"}}, 1, 7, func(b Block) error {
		blocks = append(blocks, Block{b.Head, bytes.Clone(b.Bytes)})
		return nil
	})
	for _, e := range entries {
		if err := chunker.Write(e); err != nil {
			t.Fatal(err)
		}
	}
	if err := chunker.Flush(); err != nil {
		t.Fatal(err)
	}
	return blocks
}

// randomEntries fills every field by reflection; some entries repeat the one before, or most of it.
func randomEntries(seed uint64, count int) (entries []*recorder.Entry) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range count {
		e := fixture.Fill[recorder.Entry](random, []float64{0, 0.1, 0.5}[i%3])
		for _, row := range e.Rows {
			for j := range row.Rewinds {
				// They are stored as text, which has one NaN. So has Row.Equal.
				if pos := &row.Rewinds[j].Pos; math.IsNaN(pos.X + pos.Y + pos.Z) {
					pos.X, pos.Y, pos.Z = math.NaN(), 0, 0
				}
			}
		}
		if i > 0 && random.IntN(3) == 0 {
			e.Rows = entries[i-1].Rows
		}
		if i%5 != 0 {
			e.Keyframe, e.AfterGap = nil, false
		}
		e.Node, e.Frame.Start = "n", time.Duration(i-3)*time.Second
		entries = append(entries, e)
	}
	return entries
}

// This fails when a field is added to Entry, Row, Frame, Input or Event, and not to entry.go.
func TestEveryBitOfEveryFieldSurvives(t *testing.T) {
	for seed := range uint64(20) {
		want := randomEntries(seed, 20)
		var got []string
		var kept [][]sim.Row
		var d Decoder
		for _, block := range chunksOf(t, want) {
			err := d.Decode(block, "n", func(e *recorder.Entry) bool {
				got, kept = append(got, fixture.Exact(e)), append(kept, slices.Clone(e.Rows))
				return true
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		if len(got) != len(want) {
			t.Fatalf("%d entries came back of %d", len(got), len(want))
		}
		for i := range want {
			if exact := fixture.Exact(want[i]); got[i] != exact {
				t.Fatalf("seed %d, entry %d: %s", seed, i, firstDifference(got[i], exact))
			}
			if fixture.Exact(&kept[i]) != fixture.Exact(&want[i].Rows) {
				t.Fatalf("seed %d: rows kept from entry %d were written to later", seed, i)
			}
		}
	}
}

func firstDifference(got, want string) string {
	a, b := bytes.Split([]byte(got+"end"), []byte("\n")), bytes.Split([]byte(want+"end"), []byte("\n"))
	for i := range min(len(a), len(b)) {
		if !bytes.Equal(a[i], b[i]) {
			return "got " + string(a[i]) + ", want " + string(b[i])
		}
	}
	return "no difference"
}

func TestEveryFieldOfTheHeaderSurvivesButScriptsAndFileNames(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		want := fixture.Fill[recorder.Header](random, float64(seed%3)/10)
		want.Nodes, want.Scenario = []string{"n"}, fixture.Fill[sim.Scenario](random, float64(seed%3)/10)
		if want.Scenario.Level == nil {
			want.Scenario.Level = new(sim.Level)
		}
		before := fixture.Exact(want)
		block, err := PackHeader(want, 0)
		if err != nil || fixture.Exact(want) != before {
			t.Fatalf("packing failed, or changed the header: %v", err)
		}
		got, err := UnpackHeader(block)
		if err != nil {
			t.Fatal(err)
		}
		for i := range want.Scenario.Players {
			player := &want.Scenario.Players[i]
			player.Script = nil
			for _, trace := range []*sim.LinkTrace{player.Link.Up.Trace, player.Link.Down.Trace} {
				trace = cmp.Or(trace, &sim.LinkTrace{})
				trace.File, trace.Notes = "", nil
			}
		}
		for i := range want.Scenario.Level.Meshes {
			want.Scenario.Level.Meshes[i].File, want.Scenario.Level.Meshes[i].Notes = "", nil
		}
		if fixture.Exact(got) != fixture.Exact(want) {
			t.Fatalf("seed %d: %s", seed, firstDifference(fixture.Exact(got), fixture.Exact(want)))
		}
	}
}

func TestFieldsCanBeAddedAndReordered(t *testing.T) {
	type item struct{ A, B int }
	type later struct {
		New   []string
		Items []struct{ C, B, A int }
	}
	type today struct {
		Items []item
		Old   string
	}
	block, err := Pack(IndexBlock, 0, &later{[]string{"x"}, []struct{ C, B, A int }{{3, 2, 1}}})
	if err != nil {
		t.Fatal(err)
	}
	got, err := Unpack[today](block)
	if err != nil || !slices.Equal(got.Items, []item{{1, 2}}) || got.Old != "" {
		t.Errorf("got %+v, %v", got, err)
	}
}
