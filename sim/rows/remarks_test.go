package rows_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/rows"
)

var runner = &sim.Game{Traits: func(sim.Settings) sim.Traits { return sim.Traits{Shape: sim.Shape{Height: 180}, MaxSpeed: 600} }}

// readAll returns a log's rows, and its remarks, one on each line after the name of its list.
func readAll(t *testing.T, name, log, options string) (all []*sim.Row, remarks string, err error) {
	t.Helper()
	reader, err := rows.NewReader(strings.NewReader(log), name, optionsOf(t, options).For(runner, nil))
	if all, err = drain(reader, err); err != nil {
		return nil, "", err
	}
	r := reader.Remarks()
	for i, list := range [][]string{r.Unmatched, r.Unjudged, r.Doubts, r.Notes} {
		for _, text := range list {
			remarks += [...]string{"unmatched", "unjudged", "doubt", "note"}[i] + ": " + text + "\n"
		}
	}
	return all, remarks, nil
}

// walk logs a pawn that goes step units in each 60th of a second, and respawns twice.
func walk(step float64) string {
	log := "time,x,y,z\n"
	for i := range 300 {
		log += fmt.Sprintf("%.4f,%v,0,0\n", float64(i)/60, float64(i%100)*step)
	}
	return log
}

func TestNothingPassesInSilence(t *testing.T) {
	const (
		table = "time,entity,x,y,z,mode\n1,a,0,0,0,"
		own   = `{"node":"server","tick":0,"time":1,"entity":"a","role":"authority","pos":[0,0,0],"mode":"%s"}` + "\n"
	)
	for _, c := range []struct{ log, options, want string }{
		{table + "walking", "", ""},
		{table + "1", "engine unreal", ""},
		{table + "Grounded", "", `unjudged: the mode "Grounded" is unknown, so rules about floors would skip its 1 row; translate it with --mode`},
		{table + "Grounded", "mode Grounded=Walking", ""},
		{table + "Grounded", "mode Grounded=walkng", `unjudged: the mode "walkng"`},
		{table + "Ladder", "mode Ladder=Ladder", `note: the mode "Ladder" is the game's own`},
		{fmt.Sprintf(own+own, "walking", "ladder"), "", `note: the mode "ladder" is the game's own`},
		{fmt.Sprintf(own, "Grounded"), "", `unjudged: the mode "Grounded"`},
		{table + "walking", "mode Run=walking", `unmatched: --mode Run matches nothing: the log has no mode "Run"; the nearest is "walking"`},
		{table + "walking", "rename A=b", "unmatched: --rename A matches nothing"},
		{table + "walking", "rename a=b offset server=1", ""},
		{table + "walking", "offset a=1", `unmatched: --offset a matches nothing: the log has no node "a"`},
		{table + "walking", "offset server=1 offset 2", "unmatched: --offset without a node"},
		{table + "walking", "hz 60", "note: --hz was not used"},
		{table + "walking", "height 60", "note: --height was not used"},
		{`{"time":1,"pos":[0,0,0]}`, "column vel=Speed", `unmatched: --column vel=Speed matches nothing`},
		{`{"time":1,"pos":[0,0,0],"speed":{"x":1,"y":0,"z":0}}`, "column vel=Speed", ""},
		{`{"time":1,"pos":[0,0,0],"hp":3,"none":null}`, "", `note: log: columns not used: "hp";`},
		{"time,t,x,y,z,mode,grounded,Ammo,empty\n1,2,0,0,0,falling,1,3,", "", `note: log: columns not used: "Ammo", "grounded", "t";`},
		{walk(5), "", ""},
		{walk(0), "", ""},
		{walk(0.05), "", "doubt: nothing moves faster than 2.99 cm/s"},
		{walk(0.05), "units m", ""},
		{walk(0.05), "units cm", "note: nothing moves faster than 2.99 cm/s"},
	} {
		_, got, err := readAll(t, "log", c.log, c.options)
		if err != nil || !strings.HasPrefix(got, c.want) || strings.Count(got, "\n") != min(len(c.want), 1) {
			t.Errorf("%.70q with %q:\ngot  %s, error %v\nwant %s", c.log, c.options, got, err, c.want)
		}
	}
}
