package cli

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// track is how one entity differs on one node.
type track struct {
	Node      string   `json:"node"`
	Entity    string   `json:"entity"`
	Role      sim.Role `json:"role"`
	Rows      int64    `json:"rows"`
	Differing int64    `json:"differing"`
	From      float64  `json:"from"`
	To        float64  `json:"to"`
	Distance  float64  `json:"distance"`
	Healed    bool     `json:"healed"`
}

func differingTracks(d replay.Difference) (tracks []track) {
	for _, t := range d.Tracks {
		if t.Differing > 0 {
			tracks = append(tracks, track{
				Node: t.Node, Entity: t.Entity, Role: t.Role, Rows: t.Rows, Differing: t.Differing,
				From: finding.Seconds(t.From), To: finding.Seconds(t.To), Distance: finding.Finite(t.Distance), Healed: t.Healed,
			})
		}
	}
	return tracks
}

func printTracks(w io.Writer, tracks []track) {
	const most = 20
	if len(tracks) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\nNODE\tENTITY\tROLE\tFROM\tROWS\tUP TO\tHEALS\n")
	for _, t := range tracks[:min(len(tracks), most)] {
		fmt.Fprint(table, finding.Printable(fmt.Sprintf("%s\t%s\t%s\t%.3f s\t%d of %d\t%s\t%s\n",
			t.Node, t.Entity, t.Role, t.From, t.Differing, t.Rows, finding.Distance(t.Distance), finding.Heals(t.Healed, t.To))))
	}
	_ = table.Flush() // show sees a failed write
	if len(tracks) > most {
		fmt.Fprintf(w, "and %d more; --json lists all\n", len(tracks)-most)
	}
}
