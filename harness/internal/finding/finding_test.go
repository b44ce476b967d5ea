package finding

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func sample() Finding {
	return Finding{Case: "corpus/stairs", Accept: "retick test --update", Finding: sim.Finding{
		Rule: sim.RuleGolden, Kind: "pos", Message: "differs from its golden", Node: "server", Role: sim.Authority, Entity: "a",
		Tick: 12, Time: 216666666 * time.Nanosecond, Pos: geom.V(1, 2, 3), Field: "pos.z", Want: "22.15000001", Got: "2.15",
		Then: "two\nlines\x1b[2J", Command: Command("retick", "test", "it's here"),
	}}
}

func TestText(t *testing.T) {
	const want = `FAIL corpus/stairs  differs from its golden
  first at tick 12 (0.217 s) on server, authority "a"
    pos.z   want 22.150   got 2.150
  then     two
           lines�[2J
  see it   retick test 'it'\''s here'
  accept   retick test --update
`
	if got := sample().Text(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestRoundingNeverHidesADifference(t *testing.T) {
	for _, pair := range [][2]string{{"2.1500000000000004", "2.15"}, {"0", "-0"}, {"123456789012", "123456789013"}, {"NaN", "1.00000001"}} {
		if want, got := Contrast(pair[0], pair[1]); want != pair[0] || got != pair[1] {
			t.Errorf("%v became %s and %s", pair, want, got)
		}
	}
}

func TestJSON(t *testing.T) {
	f := sample()
	data, err := json.Marshal(f)
	var back Finding
	if err != nil || json.Unmarshal(data, &back) != nil || back != f {
		t.Errorf("%s came back as %+v (%v)", data, back, err)
	}
	if !strings.Contains(string(data), `"time":0.216666666`) || !strings.Contains(string(data), `"signature":"golden/pos/authority"`) {
		t.Errorf("got %s", data)
	}
	f.Pos.X = math.NaN()
	if _, err := json.Marshal(f); err != nil {
		t.Errorf("a finding at NaN: %v", err)
	}
}
