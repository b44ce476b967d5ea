package rows_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/rows"
)

// optionsOf takes "key value key value".
func optionsOf(t *testing.T, pairs string) (options rows.Options) {
	t.Helper()
	for words := strings.Fields(pairs); len(words) > 0; words = words[2:] {
		if err := options.Set(words[0], words[1]); err != nil {
			t.Fatal(err)
		}
	}
	return options
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Every log says the same: at 1.5 s the server's pawn "a" has its feet at (100, 200, 50), and walks along +X, facing 30°.
func TestEnginesAgree(t *testing.T) {
	sin, cos := geom.SinCos(30)
	for _, c := range []struct{ options, log string }{
		{"engine unreal height 180", "Time,Actor,Location,Velocity,Rotation,MovementMode,Role\n" +
			"1.5,a,X=100 Y=-200 Z=140,X=300 Y=0 Z=0,P=0 Y=-30 R=0,MOVE_Walking,ROLE_Authority"},
		{"engine unreal rename BP_0=a", `Log opened` + "\n" + `[12.00] LogTemp: {"time":1.5,"name":"BP_0","height":100,"mode":1,` +
			`"location":{"X":100,"Y":-200,"Z":100},"velocity":[300,0,0],"rotation":{"Pitch":0,"Yaw":-30,"Roll":0}}`},
		{"engine unity", fmt.Sprintf(`{"t":1.5,"id":"a","position":{"x":1,"y":0.5,"z":2},"velocity":{"x":3,"y":0,"z":0},`+
			`"rotation":{"x":0,"y":%v,"z":0,"w":%v},"isGrounded":true}`, sin, cos)},
		{"engine unity hz 50", "Frame;Name;PosX;PosY;PosZ;VX;VY;VZ;Yaw;Grounded\n74;a;1;0,5;2;3;0;0;60;TRUE"},
		{"engine godot offset -10", fmt.Sprintf("[\n"+`{"ticks_msec":11500,"name":"a","global_position":"(1, 0.5, -2)",`+
			`"velocity":"Vector3(3, 0, 0)","rotation":"(0, %v, 0)","is_on_floor":true},`+"\n]", -math.Pi/3)},
		{"units mm time-unit ms column time=Clock column pos=Where column mode=State mode run=walking",
			"clock\ttime\tentity\tWhere X\tWhere Y\tWhere Z\tvel\tyaw\tstate\n1500\t9\ta\t1000\t2000\t500\t3000 0 0\t30\trun"},
	} {
		all, err := decode("log", c.log, optionsOf(t, c.options))
		if err != nil || len(all) != 1 {
			t.Errorf("%s: %d rows, error %v", c.options, len(all), err)
			continue
		}
		r := all[0]
		got := fmt.Sprintf("%s %v %s %s %v %v %.6f %s", r.Node, r.Time, r.Entity, r.Role, r.Pos, r.Vel, r.Rot.Yaw(), r.Mode)
		if want := "server 1.5s a authority {100 200 50} {300 0 0} 30.000000 walking"; got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.options, got, want)
		}
	}
}

func TestPitchLooksUp(t *testing.T) {
	for engine, pitch := range map[string]float64{"unreal": 30, "unity": -30, "godot": math.Pi / 6} {
		log := fmt.Sprintf("time,x,y,z,yaw,pitch\n0,0,0,0,1,%v", pitch)
		all, err := decode("log", log, optionsOf(t, "engine "+engine+" origin feet"))
		if err != nil {
			t.Fatal(err)
		}
		if front := all[0].Rot.Rotate(geom.V(1, 0, 0)); math.Abs(front.Z-0.5) > 1e-12 {
			t.Errorf("%s: the pawn faces %v", engine, front)
		}
	}
}

func TestBodiesKeepTheirCentre(t *testing.T) {
	game := &sim.Game{Traits: func(sim.Settings) sim.Traits { return sim.Traits{Shape: sim.Shape{Height: 180}} }}
	options := optionsOf(t, "origin centre").For(game, &sim.Scenario{Bodies: []sim.Body{{Name: "ball"}}})
	all, err := decode("log", "time,entity,x,y,z\n0,a,0,0,100\n0,ball,0,0,100", options)
	if err != nil || all[0].Pos.Z != 10 || all[1].Pos.Z != 100 {
		t.Errorf("got %v, error %v", all, err)
	}
}

func TestMachinesAreMergedInTime(t *testing.T) {
	dir := t.TempDir()
	options, err := rows.LoadOptions(write(t, dir, "o.toml", "offset = {a = -5}\n[column]\npos.x = 'east'\n"))
	if err != nil {
		t.Fatal(err)
	}
	all, err := drain(rows.Open(options,
		write(t, dir, "match.a.log.csv", "time,entity,east,y,z\n6,a,0,0,0\n7,a,0,0,0\n6,b,0,0,0\n"),
		write(t, dir, "Server.jsonl", `{"time":1,"entity":"a","pos":[0,0,0]}`+"\n"+`{"time":3,"entity":"a","pos":[0,0,0]}`)))
	var got string
	for _, r := range all {
		got += fmt.Sprintf("%v %s %d %s %s; ", r.Time, r.Node, r.Tick, r.Entity, r.Role)
	}
	const want = "1s server 0 a authority; 1s a 0 a autonomous; 1s a 0 b simulated; 2s a 1 a autonomous; 3s server 1 a authority; "
	if err != nil || got != want {
		t.Errorf("got  %s\nwant %s\nerror %v", got, want, err)
	}
}

func TestFaultsHaveLineAndCause(t *testing.T) {
	const good = `{"time":1,"pos":[0,0,0]}` + "\n"
	var long strings.Builder
	for i := range 60_000 {
		fmt.Fprintf(&long, "%d,a,0,0,0\n", i)
	}
	for _, c := range [][2]string{
		{good + `{"time":2,"pos":[0,0`, "log:2: not valid JSON: unexpected end"},
		{good + good[:len(good)-1] + good, "log:2: not valid JSON: invalid character '{' after top-level value"},
		{good + "oops", `log:2: "oops" is not a JSON object`},
		{good + `{"time":0,"pos":[0,0,0]}`, `log:2: the time of "player" on "server" goes back from 1 to 0`},
		{`{"time":1,"pos":[0,0]}`, "log:1: pos needs x, y and z"},
		{`{"time":1,"pos":[0,0,"a"]}`, `log:1: pos.z: "a" is not a number`},
		{`{"time":1}`, "log:1: the row has no position"},
		{`{"tick":1,"pos":[0,0,0]}`, "log:1: the row has no time"},
		{`{"time":1,"pos":[0,0,0],"role":"boss"}`, `log:1: the role "boss"`},
		{`{"time":1,"pos":[0,0,0],"role":"simulated"}`, "log:1: a row in the role simulated comes from a client"},
		{strings.Repeat(`{"a":`, 100) + "1" + strings.Repeat("}", 100), "log:1: objects are nested deeper"},
		{"time,x,y,z\n1,2,,4", "log:2: pos needs x, y and z"},
		{"time,x,X,y,z\n1,2,3,4,5", "log:2: pos.x is given twice"},
		{"time,entity,x,y,z\n" + long.String() + "0,b,0,0,0", "log:60002: the time 0 comes too long after"},
	} {
		name := map[bool]string{true: "log.jsonl", false: "log"}[c[0][0] == '{']
		if _, err := decode(name, c[0], rows.Options{}); err == nil || !strings.HasPrefix(err.Error(), name+c[1][len("log"):]) {
			t.Errorf("%.60q: got %v, want %s", c[0], err, c[1])
		}
	}
}

func TestBadOptions(t *testing.T) {
	for text, want := range map[string]string{
		"\nengin = 'unity'":        `o.toml:2: unknown log option "engin"; the nearest is "engine"`,
		"up = 'x'":                 `o.toml:1: up: "x" is not one of y, z`,
		"units = 0":                "or the centimetres in one unit",
		"column = {poss = 'here'}": `a row has no field "poss"; the nearest is "pos"`,
		"\n\nhz = ":                "o.toml:3: ",
	} {
		if _, err := rows.LoadOptions(write(t, t.TempDir(), "o.toml", text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzOptions(f *testing.F) {
	f.Add("engine = 'unity'\nhz = 50\noffset = {a = 1}\n[column]\npos.x = 'east'\n")
	f.Fuzz(func(t *testing.T, text string) {
		path := write(t, t.TempDir(), "o.toml", text)
		if _, err := rows.LoadOptions(path); err != nil && !strings.HasPrefix(err.Error(), path) {
			t.Fatalf("the error has no place: %v", err)
		}
	})
}
