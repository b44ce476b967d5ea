package rows_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/rows"
)

var formats = map[string]rows.Format{"rows.jsonl": rows.JSONL, "rows.csv": rows.CSV}

func encode(format rows.Format, all []*sim.Row) []byte {
	var out bytes.Buffer
	w := rows.NewWriter(&out, format)
	for _, row := range all {
		_ = w.Write(row) // a buffer takes everything
	}
	_ = w.Flush()
	return out.Bytes()
}

func drain(r *rows.Reader, err error) (all []*sim.Row, _ error) {
	for err == nil {
		var row *sim.Row
		if row, err = r.Read(); err == nil {
			all = append(all, row)
		}
	}
	if r != nil {
		_ = r.Close()
	}
	if errors.Is(err, io.EOF) {
		return all, nil
	}
	return nil, err
}

func decode(name, text string, options rows.Options) ([]*sim.Row, error) {
	return drain(rows.NewReader(strings.NewReader(text), name, options))
}

func sample() *sim.Row {
	return &sim.Row{
		Node: "server", Tick: 12, Time: 216666666, Entity: "a", Role: sim.Authority, Has: sim.HasVel | sim.HasRot | sim.HasMode,
		Pos: geom.V(1.5, 0, 2.15), Vel: geom.V(90, 0, 0), Rot: geom.Quat{W: 1}, Mode: sim.Walking, Base: "floor",
	}
}

func TestJSONLooksAsDocumented(t *testing.T) {
	const want = `{"node":"server","tick":12,"time":0.216666666,"entity":"a","role":"authority","pos":[1.5,0,2.15],` +
		`"vel":[90,0,0],"rot":[0,0,0,1],"mode":"walking","base":"floor"}` + "\n"
	if got := string(encode(rows.JSONL, []*sim.Row{sample()})); got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

var (
	floats = rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 1.234}))
	names  = rapid.OneOf(rapid.StringN(0, 6, -1), rapid.SampledFrom([]string{
		"a", "b", "=1+1", "007", "TRUE", "NaN", "-Inf", " a ", "'a", `"a"`, "a,b;c", "a\r\nb", "#a", "mar1", "null", "{", "[1]",
	}))
	vectors = rapid.Custom(func(t *rapid.T) geom.Vec3 {
		return geom.V(floats.Draw(t, "x"), floats.Draw(t, "y"), floats.Draw(t, "z"))
	})
	fields = rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) sim.Field {
		if rapid.Bool().Draw(t, "is text") {
			return sim.Text(names.Draw(t, "name"), names.Draw(t, "text"))
		}
		return sim.Number(names.Draw(t, "name"), floats.Draw(t, "number"))
	}), 0, 3, func(f sim.Field) string { return f.Name })
	notices = rapid.Custom(func(t *rapid.T) sim.Notice {
		return sim.Notice{Kind: sim.EventKind(names.Draw(t, "kind")), Other: names.Draw(t, "other"), Repeat: rapid.Bool().Draw(t, "repeat")}
	})
)

func drawRow(t *rapid.T, at time.Duration) *sim.Row {
	number := func() float64 { return floats.Draw(t, "number") }
	count := func() int64 { return rapid.Int64Range(0, 1<<40).Draw(t, "count") }
	on := func() bool { return rapid.Bool().Draw(t, "on") }
	name := func() string { return names.Draw(t, "name") }
	vec := func() geom.Vec3 { return vectors.Draw(t, "vector") }
	r := &sim.Row{
		Node: name(), Tick: count(), Time: at, Entity: name(), Role: sim.Simulated, Pos: vec(), Base: name(), Cut: on(),
		Via: rapid.SliceOfN(vectors, 0, 2).Draw(t, "via"), Events: rapid.SliceOfN(notices, 0, 2).Draw(t, "events"), Extra: fields.Draw(t, "extra"),
	}
	for bit, set := range []func(){
		func() { r.Vel = vec() },
		func() { r.Rot = geom.Quat{X: number(), Y: number(), Z: number(), W: number()} },
		func() { r.Mode = sim.Mode(name()) },
		func() { r.Shown = vec() },
		func() { r.Height = number() },
		func() { r.Cap = number() },
		func() { r.BaseTime = time.Duration(count()) },
		func() {
			r.Input = sim.Input{Forward: number(), Right: number(), Yaw: number(), Pitch: number(), Jump: on(), Crouch: on(), Walk: on()}
			r.Input.Extra = fields.Draw(t, "inputs")
		},
		func() { r.Move = count() },
		func() { r.Ran = count() },
		func() { r.Dropped = count() },
		func() { r.Dt = time.Duration(count()) },
		func() {
			if on() {
				r.Correction = &sim.Correction{Number: count(), Move: count(), Error: vec()}
			}
		},
		func() { r.Spin = vec() },
		func() { r.Sync, r.ErrorTime = name(), number() },
	} {
		if on() {
			r.Has |= 1 << bit
			set()
		}
	}
	return r
}

func TestEveryBitComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want []*sim.Row
		start := time.Duration(rapid.Int64Range(0, 1<<61).Draw(t, "start"))
		for i := range time.Duration(4) {
			want = append(want, drawRow(t, start+i/2))
		}
		for name, format := range formats {
			text := string(encode(format, want))
			got, err := decode(name, text, rows.Options{})
			if err != nil || len(got) != len(want) {
				t.Fatalf("read %d rows, error %v, from\n%s", len(got), err, text)
			}
			for i := range want {
				if !got[i].Equal(want[i]) {
					t.Fatalf("got  %+v\nwant %+v\nfrom %s", got[i], want[i], text)
				}
				if line := rows.AppendJSON(nil, want[i]); !json.Valid(line) {
					t.Fatalf("not JSON: %s", line)
				}
			}
		}
	})
}

func TestCSVKeepsFieldsThatAppearLate(t *testing.T) {
	var want []*sim.Row
	for range 300 {
		want = append(want, sample())
	}
	want[299].Extra = sim.Fields{sim.Number("fuel", 3)}
	got, err := decode("rows.csv", string(encode(rows.CSV, want)), rows.Options{})
	if err != nil || len(got) != 300 || !got[299].Equal(want[299]) {
		t.Errorf("read %d rows, error %v", len(got), err)
	}
}

func TestCSVNamesStayText(t *testing.T) {
	for _, name := range []string{"=cmd()", "+1", "-a", "@a", "007", "1e5", "TRUE", "1/2", "mar1"} {
		row := sample()
		row.Entity = name
		cells, err := csv.NewReader(bytes.NewReader(encode(rows.CSV, []*sim.Row{row}))).ReadAll()
		if err != nil || cells[1][3] != "'"+name {
			t.Errorf("%q was written as %q, error %v", name, cells, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	row := sample()
	row.Has, row.Via, row.Events = 1<<15-1, []geom.Vec3{{X: 1}}, []sim.Notice{{Kind: sim.Bump, Other: "b"}}
	row.Extra, row.Correction = sim.Fields{sim.Text("gun", "none")}, &sim.Correction{Number: 1}
	for _, format := range formats {
		f.Add(string(encode(format, []*sim.Row{row, sample()})), false)
	}
	f.Add("sep=;\nTime;Location;Rotation\n0,5;X=1 Y=2 Z=3;P=0 Y=90 R=0\n", true)
	f.Add("LogInit: up\n[1]LogTemp: Time=1 Location=X=1 Y=2 Z=3 Rotation=R(Y=9)\nLogTemp: time,pos\nLogTemp: 2,(1, 2, 3)\n{t:3, p:V(0)}", true)
	f.Fuzz(func(t *testing.T, text string, foreign bool) {
		var options rows.Options
		if foreign {
			options = rows.Options{Space: geom.Space{YUp: true, LeftHanded: true, Unit: 100}, Centre: true, Height: 180, Hz: 60}
		}
		got, err := decode("log", text, options)
		if err != nil && !strings.HasPrefix(err.Error(), "log:") {
			t.Fatalf("the error has no place: %v", err)
		}
		for i := 1; i < len(got); i++ {
			if got[i].Time < got[i-1].Time {
				t.Fatalf("row %d is out of order", i)
			}
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	for name, format := range formats {
		b.Run(name, func(b *testing.B) {
			w, row := rows.NewWriter(io.Discard, format), sample()
			for b.Loop() {
				_ = w.Write(row)
			}
		})
	}
}

func BenchmarkRead(b *testing.B) {
	all := make([]*sim.Row, 100_000)
	for i := range all {
		all[i] = sample()
		all[i].Time = time.Duration(i)
	}
	for name, format := range formats {
		text := string(encode(format, all))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := decode(name, text, rows.Options{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(all)), "ns/row")
		})
	}
}
