package rows_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/rows"
)

// sketch gives the rows in a few words each, rounded.
func sketch(all []*sim.Row) string {
	round := func(x float64) float64 { return math.Round(x*100)/100 + 0 }
	var lines []string
	for _, r := range all {
		line := fmt.Sprintf("%s %s %v,%v,%v", r.Node, r.Role, round(r.Pos.X), round(r.Pos.Y), round(r.Pos.Z))
		if r.Has.All(sim.HasRot) {
			line += fmt.Sprint(" yaw ", math.Abs(math.Round(r.Rot.Yaw()+360))-360)
		}
		if r.Has.All(sim.HasSpin) {
			line += fmt.Sprint(" spin ", round(r.Spin.Z))
		}
		lines = append(lines, strings.TrimSpace(strings.TrimPrefix(line, "server authority ")+" "+string(r.Mode)))
	}
	return strings.Join(lines, "; ")
}

// The pawn is 180 cm tall, so Unreal's centres are lowered by 90. Unreal and Unity turn clockwise, seen from above.
func TestLogsAsEnginesWriteThem(t *testing.T) {
	for _, c := range []struct{ file, options, want, remark string }{
		{"unity-console.log", "", "0,0,100; 0,0,100", "passed over 2 lines with no row"},
		{"unreal-console.log", "", "0,0,0.15; 1,0,0.15", "passed over 1 line with no row"},
		{"unreal-key-value.log", "", "10,0,0.15 walking; 20,0,0.15 walking; 30,0,0.15 walking; 40,0,0.15 walking", "passed over 2 lines"},
		{"unreal-compact.csv", "", "1,-2,0 yaw -90", ""},
		{"unreal-display-names.csv", "", "player autonomous 1,-2,0 walking", ""},
		{"unity-float3.csv", "", "100,300,200", ""},
		{"rows-without-position.tsv", "engine unreal column pos=Origin", "10.5,-2,0.1; 12.5,-2,0.1", "2 rows with no position, from line 2"},
		{"two-angles.txt", "engine unity", "0,0,100; 0,10,100", "fewer than three angles"},
		{"godot-peer-1.csv", "", "-430,0,2.15 walking; -380,0,2.15 walking; -330,0,2.15 walking", ""},
		{"godot-global.csv", "", "1000,0,600", `columns not used: "position"`},
		{"godot-rotation.csv", "front 0", "0,0,100 yaw 90", ""},
		{"unreal-labels.csv", "", strings.Repeat("0,0,0 yaw -90; ", 4) + "0,0,0 yaw 0", ""},
		{"unreal-nan.csv", "", "NaN,NaN,+Inf", ""},
		{"unreal-role.csv", "", "a autonomous 0,0,0 walking", ""},
		{"unity-spin.csv", "", "0,0,100 yaw -90 spin -180 awake", ""},
	} {
		log, err := os.ReadFile("testdata/" + c.file)
		if engine, _, _ := strings.Cut(c.file, "-"); !strings.Contains(c.options, "engine") {
			c.options = "engine " + engine + " " + c.options
		}
		if err != nil {
			t.Fatal(err)
		}
		all, remarks, err := readAll(t, c.file, string(log), c.options)
		if got := sketch(all); err != nil || got != c.want || !strings.Contains(remarks, c.remark) || c.remark == "" && remarks != "" {
			t.Errorf("%s: got %s, remarks %q, error %v\nwant %s, and %q", c.file, got, remarks, err, c.want, c.remark)
		}
	}
}

func TestEveryWayToPrintAVector(t *testing.T) {
	for _, cell := range []string{
		"(1.5, 2, 0)", "Vector3(1.5, 2, 0)", "<1.5, 2, 0>", "[1.5,2,0]", "1.5 2\u00a0−0", "(1,50, 2,00, 0,00)", "float3(1.5f, 2f, 0f)",
		"X=1.5 Y=2 Z=0", "(Z=0,X=1.5,Y=2)", "V(X=1.50, Y=2.00)", "{z: 0, y: 2, x: 1.5}", `{"y" : 2, "x" : 1.5, "z" : 0}`, "east=1.5 north=2 up=0",
	} {
		all, _, err := readAll(t, "log.tsv", "time\tpos\n1\t\""+strings.ReplaceAll(cell, `"`, `""`)+`"`, "")
		if err != nil || all[0].Pos != geom.V(1.5, 2, 0) {
			t.Errorf("%s: got %s, error %v", cell, sketch(all), err)
		}
	}
}

func TestRowsAmongConsoleLines(t *testing.T) {
	const noise = "Godot Engine v4.2\nSpawned {Player} at pos=(9, 9, 9)\n{\"event\":\"login\",\"time\":3}\n"
	for _, row := range []string{
		`{"time":1,"pos":[1,2,3],"mode":"falling"}`,
		`[12:00] {main} {"time":1,"transform":{"position":[1,2,3]},"grounded":False} (at Mover.cs:20)`,
		`{ "time": 1, "global_position": (1, 2, 3), "is_on_floor": false }`,
		`{is_on_floor:False, pos:(1, 2, 3), time:1}`,
		`t=1 pos=(1.00, 2.00, 3.00) grounded=False`,
		`Move: Time: 1,0 | Position: (1, 2, 3) | Mode: Falling`,
		`[1][ 2]LogTemp: Warning: Time=1 Accel=X=7 Y=8 Z=9 Location=X=1 Y=2 Z=3 Mode=EMovementMode::MOVE_Falling`,
		`[1][ 2]LogBlueprintUserMessages: [BP_C_0] Server: Time=1, X=1, Y=2, Z=3, Mode=Falling`,
		`time=1 pos=1 2 3 mode=falling`,
		`Time=1 Mode=Falling Translation: X=1.000 Y=2.000 Z=3.000 Scale X=9.000 Y=9.000 Z=9.000`,
		`Time=1 Mode=Falling Accel X=7 Y=8 Z=9 Location X=1 Y=2 Z=3`,
		`Time=1 Mode=Falling moved to X=1 Y=2 Z=3`,
		`<color=#00ff00>time=1</color> pos=<b>(1.00, 2.00, 3.00)</b> mode=falling`,
		`{ &"time": 1.0, &"pos": (1.0, 2.0, 3.0), &"mode": &"falling" }`,
		`time=1 mode=falling transform=[X: (1, 0, 0), Y: (0, 1, 0), Z: (0, 0, 1), O: (1, 2, 3)]`,
		"\x1b[32mtime=1 pos=1,2,3 mode=falling\x1b[0m",
		"[1]LogTemp: Time,Location,Mode\nLogNet: a, b, c\n[2]LogTemp: 1,(1, 2, 3),Falling",
	} {
		all, remarks, err := readAll(t, "game.log", noise+row+"\n"+noise, "")
		if got := sketch(all); err != nil || got != "1,2,3 falling" || !strings.Contains(remarks, "lines with no row") {
			t.Errorf("%s: got %s, remarks %q, error %v", row, got, remarks, err)
		}
	}
	for log, want := range map[string]string{
		noise:                           "game.log:1: no line gives both a position and a time",
		noise + `{"time":1,"pos":[1,2`:  "game.log:4: not valid JSON",
		noise + "time=1 pos=(1, 2)":     "game.log:4: pos needs x, y and z",
		noise + "time=soon pos=(1,2,3)": `game.log:4: time: "soon"`,
	} {
		if _, _, err := readAll(t, "game.log", log, ""); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLinesAsUnrealPrintsThem(t *testing.T) {
	const blueprint = "LogBlueprintUserMessages: [BP_C_0] "
	for log, want := range map[string]string{
		"Time=1 Location=X=1 Y=2 Z=3 P=0 Y=90 R=0":                                  "1,-2,3 yaw -90",
		"Time=1 X=1 Y=2 Z=3 Actor=a Role=Autonomous Proxy Mode=Navmesh Walking":     "a autonomous 1,-2,3 walking",
		"Time=1 Location: X=1,234.5 Y=2,000 Z=1,000,000":                            "1234.5,-2000,1e+06",
		"Time=1 Location: X=1.234,5 Y=2.000 Z=0,25":                                 "1234.5,-2000,0.25",
		"Time=0,5 Location: X=1,250 Y=0 Z=0":                                        "1.25,0,0",
		"Time=1 Location: X=1,250 Y=0 Z=0":                                          `"1,250" may part thousands or decimals`,
		"Client 1: Time=1 X=1 Y=0 Z=0\n" + blueprint + "Server: Time=1 X=5 Y=0 Z=0": "Client 1 autonomous 1,0,0; 5,0,0",
	} {
		all, _, err := readAll(t, "game.log", blueprint+log, "engine unreal origin feet")
		if got := sketch(all); got != want && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %s, error %v, want %s", log, got, err, want)
		}
	}
}

func TestAPitchOfNearly360IsASmallOne(t *testing.T) {
	for engine, want := range map[string]float64{"unreal": -10, "unity": 10} {
		all, err := decode("log.csv", "time,pos,input.pitch\n0,0 0 0,350", optionsOf(t, "engine "+engine+" origin feet"))
		if err != nil || all[0].Input.Pitch != want {
			t.Errorf("%s: got %v, error %v, want %v", engine, all, err, want)
		}
	}
}

// Each engine's own formula says where a pawn faces after yaw 40, pitch 20 and roll 70, and where its head points.
func TestRotationOrder(t *testing.T) {
	sy, cy := geom.SinCos(40)
	sp, cp := geom.SinCos(20)
	sr, cr := geom.SinCos(70)
	yxzUp := [3]float64{sy*sp*cr - cy*sr, cp * cr, cy*sp*cr + sy*sr} // the second column of Ry Rx Rz
	for _, c := range []struct {
		engine, column, cell string
		front, up            [3]float64
	}{
		{"unreal", "rotation", "P=20 Y=40 R=70", [3]float64{cp * cy, cp * sy, sp}, [3]float64{-(cr*sp*cy + sr*sy), cy*sr - cr*sp*sy, cr * cp}},
		{"unity", "eulerAngles", "20 40 70", [3]float64{sy * cp, -sp, cy * cp}, yxzUp},
		{"godot", "rotation_degrees", "20 40 70", [3]float64{-sy * cp, sp, -cy * cp}, yxzUp},
	} {
		options := optionsOf(t, "engine "+c.engine+" origin feet units cm")
		all, err := decode("log.csv", "time,pos,"+c.column+"\n0,0 0 0,"+c.cell, options)
		if err != nil {
			t.Fatal(err)
		}
		for axis, want := range map[geom.Vec3][3]float64{{X: 1}: c.front, {Z: 1}: c.up} {
			if got, want := all[0].Rot.Rotate(axis), options.Space.From(want[0], want[1], want[2]); got.Dist(want) > 1e-9 {
				t.Errorf("%s turns %v to %v, want %v", c.engine, axis, got, want)
			}
		}
	}
}

func TestANodeThatIsNobodyDoesNotPass(t *testing.T) {
	options := rows.Options{}.For(runner, &sim.Scenario{Players: []sim.Player{{Name: "a"}}})
	reader, err := rows.NewReader(strings.NewReader("time,node,entity,x,y,z\n0,host,a,0,0,0"), "log.csv", options)
	if _, err := drain(reader, err); err != nil {
		t.Fatal(err)
	}
	if got := reader.Remarks().Unjudged; len(got) != 1 || !strings.Contains(got[0], `--rename "host"=server`) {
		t.Errorf("got %q", got)
	}
}

func TestAChosenColumnMayLieDeepInAConsoleLine(t *testing.T) {
	all, _, err := readAll(t, "game.log", `Move: {"time":1,"a":{"hp":3,"b":{"at":[1,2,3]}}}`, "column pos=a.b.at")
	if got := sketch(all); err != nil || got != "1,2,3" {
		t.Errorf("got %s, error %v", got, err)
	}
}

func TestEncoding(t *testing.T) {
	if all, err := decode("log.csv", "time,name,x,y,z\n0,\xdf\xed,0,0,0", optionsOf(t, "encoding windows-1251")); err != nil || all[0].Entity != "Ян" {
		t.Errorf("got %v, error %v", all, err)
	}
}
