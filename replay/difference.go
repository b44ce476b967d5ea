package replay

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/sim"
)

// Difference is how two runs compare.
type Difference struct {
	// Rows counts those compared, and Differing those that don't agree.
	Rows, Differing int64
	// Sent counts the ticks whose packets don't agree.
	Sent int64
	// First is the earliest row that differs, or nil if the runs agree. It has no entity if the difference is in a
	// tick's packets or digest.
	First *sim.Row
	// Fields are what differs in that row, the most telling first.
	Fields []FieldDifference
	// Tracks has the server's, then the clients' by name.
	Tracks []Track
}

// Track is how two runs compare for one entity on one node. In a lean recording there is one for each node.
type Track struct {
	Node, Entity    string
	Role            sim.Role
	Rows, Differing int64
	// From and To are the times of the first and last rows that differ.
	From, To time.Duration
	// Distance is the farthest that the two positions are apart, and DistanceAt when.
	Distance   float64
	DistanceAt time.Duration
	// Healed says that it differed, and agrees again at the end.
	Healed bool
}

func (t *Track) differs(at time.Duration) {
	if t.Differing == 0 || at < t.From {
		t.From = at
	}
	t.To = max(t.To, at)
	t.Differing++
}

// Distance returns the farthest apart that any entity is.
func (d Difference) Distance() float64 {
	var farthest float64
	for _, t := range d.Tracks {
		farthest = max(farthest, t.Distance)
	}
	return farthest
}

// Healed reports whether rows differed, and all agree again at the end.
func (d Difference) Healed() bool {
	return d.Differing > 0 && !slices.ContainsFunc(d.Tracks, func(t Track) bool { return t.Differing > 0 && !t.Healed })
}

// Finding returns the difference as a finding under a rule such as [sim.RuleGolden], or false if the runs agree.
func (d Difference) Finding(rule, message string) (sim.Finding, bool) {
	if d.First == nil {
		return sim.Finding{}, false
	}
	first := d.Fields[0]
	group, _, _ := strings.Cut(first.Field, ".")
	return sim.Finding{
		Rule: rule, Kind: group, Message: message, Field: first.Field, Want: first.Want, Got: first.Got, Then: d.sequel(),
	}.At(d.First), true
}

// sequel says how the difference grows, whether it heals, and who is spared.
func (d Difference) sequel() string {
	if d.Differing == 0 {
		return fmt.Sprintf("the packets of %d ticks differ, and all %d rows agree", d.Sent, d.Rows)
	}
	s := fmt.Sprintf("%d of %d rows differ", d.Differing, d.Rows)
	if distance := d.Distance(); distance >= 100 {
		s += fmt.Sprintf(", by up to %.0f cm", distance)
	} else if distance > 0 {
		s += fmt.Sprintf(", by up to %.3g cm", distance)
	}
	var last time.Duration
	for _, t := range d.Tracks {
		last = max(last, t.To)
	}
	if d.Healed() {
		s += fmt.Sprintf("; it heals after %.3f s", last.Seconds())
	} else {
		s += "; it does not heal"
	}
	if spared := d.sparedNodes(); len(spared) > 0 && len(spared) <= 4 {
		s += "; no row differs on " + strings.Join(spared, ", ")
	}
	return s
}

func (d Difference) sparedNodes() []string {
	var spared []string
	for _, t := range d.Tracks {
		differs := func(u Track) bool { return u.Node == t.Node && u.Differing > 0 }
		if !slices.Contains(spared, t.Node) && !slices.ContainsFunc(d.Tracks, differs) {
			spared = append(spared, t.Node)
		}
	}
	return spared
}
