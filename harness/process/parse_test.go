package process

import (
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const leastHello = `{"reply":1,"protocol":1,"name":"m","limits":{"radius":1,"height":2}`

func TestBadHellos(t *testing.T) {
	for _, c := range [][2]string{
		{`,"saev":true`, `unknown key "saev"; the nearest is "save"`},
		{`,"space":{"units":100}`, `unknown key "units" in "space"; the nearest is "unit"`},
		{`,"settings":[{"name":"s","default":1,"maximum":2}]`, `unknown key "maximum" in "settings"`},
		{`,"name":"a\nb"`, `"name" must be`},
		{`,"limits":{"max_sped":1}`, `the nearest is "max_speed"`},
		{`,"limits":{"max_speed":"speed"}`, `there is no setting "speed"`},
		{`,"limits":{"radius":0}`, `must give the shape's "radius"`},
		{`,"limits":{"tick_hz":"hz"},"settings":[{"name":"hz","default":20,"max":60}]`, "between 5 and 1000"},
		{`,"limits":{"gravity":-9.8}`, "between 0 and"},
		{`,"space":{"up":"x"}`, `"up" has the unknown word "x"`},
		{`,"space":{"unit":-1}`, `"unit" is`},
		{`,"accepts":["triangle"]`, `the nearest is "triangles"`},
		{`,"events":["join"]`, `unknown word "join"`},
		{`,"settings":[{"name":"speed","default":6}]`, "the default of speed must be from 0 to 0"},
		{`,"settings":[{"name":"speed"}]`, `"default" must be`},
		{`,"inputs":[{"name":"jump","default":false}]`, "taken"},
		{`,"inputs":[{"name":"a.b","default":false}]`, "small letters"},
		{`,"save":"yes"`, `"save" can't be a JSON string`},
	} {
		if _, err := parseHello([]byte(leastHello + c[0] + "}")); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s gave %v, want %s", c[0], err, c[1])
		}
	}
}

func TestLogIsToldFromReplies(t *testing.T) {
	for line, want := range map[string]string{
		`{"reply":1}`:                   `{"reply":1}`,
		`{"pose": {}, "reply" : 1}`:     `{"pose": {}, "reply" : 1}`,
		`Loading... {"reply":1}`:        `{"reply":1}`,
		`{"base":"reply","reply":1}`:    `{"base":"reply","reply":1}`,
		`{"level":"info","id":1}`:       "",
		`{"level":"info","at":"reply"}`: "",
		`sending "reply": 1`:            "",
	} {
		if log, got := splitReply([]byte(line)); string(got) != want || string(log)+string(got) != line {
			t.Errorf("%s is the log %q and the reply %q", line, log, got)
		}
	}
}

func TestAPoseKeepsItsOwnFieldsInOrderOfName(t *testing.T) {
	r, err := parseReply([]byte(`{"reply":1,"pose":{"pos":[1,2,3],"vel":[0,0,0],"extra":{"z":true,"b":"info","a":-Infinity}}}`))
	if err != nil {
		t.Fatal(err)
	}
	if got := r.Pose.Extra; len(got) != 3 || got[0].Value() != "-Inf" || got[1] != sim.Text("b", "info") || got[2] != sim.Flag("z", true) {
		t.Errorf("the fields are %v", got)
	}
	// Unity's axes: X right, Y up, Z forward.
	if got := r.Pose.Pos.in(geom.Space{YUp: true, LeftHanded: true, Unit: 100}); got != geom.V(100, 300, 200) {
		t.Errorf("the position is %v", got)
	}
}

func FuzzReply(f *testing.F) {
	f.Add(leastHello + `,"settings":[{"name":"s","default":1,"max":2}],"limits":{"max_slope":"s"},"events":["fly"]}`)
	f.Add(`log {"reply":2,"poses":[{"pos":[nan,1,"inf"],"vel":[0,null,0],"via":[[1,2,3]],"extra":{"a":1},"notices":[{"kind":"k"}]}]}`)
	f.Add(`{"reply":3,"state":[1],"pose":{"trace":[{"values":{"a":"b"}}]}}`)
	f.Fuzz(func(t *testing.T, line string) {
		log, text := splitReply([]byte(line))
		if string(log)+string(text) != line {
			t.Fatalf("split into %q and %q", log, text)
		}
		if h, err := parseHello(text); err == nil {
			game := newGame(h, nil)
			settings, err := game.Resolve(nil)
			if err != nil || !(game.Traits(settings).Shape.Radius >= 0) {
				t.Fatalf("an accepted hello gives %v, %+v", err, game.Traits(settings))
			}
		}
		r, err := parseReply(text)
		for i := 0; err == nil && i < len(r.Poses); i++ {
			if r.Poses[i].check() == nil {
				w := world{hello: new(hello), poses: r.Poses[i:], level: new(sim.Level), bases: map[string]bool{}}
				w.step(new(pawn), &sim.Move{Trace: new(sim.Trace)})
			}
		}
	})
}

func TestNumbersCrossAsBits(t *testing.T) {
	const decimals = `{"a \"1.5\"":[0.1,-0,7,-12,1e+21,9007199254740992],"b":"0.5"}`
	const bits = `{"a \"1.5\"":["0x3fb999999999999a","0x8000000000000000",7,-12,"0x444b1ae4d6e2ef50","0x4340000000000000"],"b":"0.5"}`
	if got := string(appendAsBits(nil, []byte(decimals))); got != bits {
		t.Errorf("as bits: %s", got)
	}
	if got := string(appendFromBits(nil, []byte(bits))); got != decimals {
		t.Errorf("from bits: %s", got)
	}
	if got := string(appendFromBits(nil, []byte(`["0x7ff8000000000000","0xfff0000000000000"]`))); got != `["NaN","-Inf"]` {
		t.Errorf("what isn't finite: %s", got)
	}
}

func TestAOneSidedMoverGetsFrontsByItsOwnCrossProduct(t *testing.T) {
	up := &sim.Level{Polygons: []sim.Polygon{{Points: []geom.Vec3{{}, {X: 1}, {Y: 1}}}}}
	for space, axis := range map[string]int{`{}`: 2, `{"handed":"left"}`: 2, `{"up":"y"}`: 1, `{"up":"y","handed":"left"}`: 1} {
		h, err := parseHello([]byte(leastHello + `,"one_sided":true,"space":` + space + "}"))
		if err != nil || !h.traits(nil).OneSided {
			t.Fatal(err)
		}
		n := h.trianglesOf(up)
		a, b, c := geom.V(n[0], n[1], n[2]), geom.V(n[3], n[4], n[5]), geom.V(n[6], n[7], n[8])
		if front := b.Sub(a).Cross(c.Sub(a)); (point{front.X, front.Y, front.Z})[axis] != 1 {
			t.Errorf("in the space %s a floor faces %v", space, front)
		}
	}
}
