package fuzz

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

type rowKey struct {
	node, entity string
	tick         int64
}

func keyOf(r *sim.Row) rowKey { return rowKey{r.Node, r.Entity, r.Tick} }

// parting is where two runs of a case first differ, and how far apart they get.
type parting struct {
	comparer replay.Comparer
	// fields and extras are those that the other build has in any row. One that only this build has is new, and no change.
	fields sim.RowFields
	extras map[string]bool

	first      *sim.Row
	difference replay.FieldDifference
	farthest   float64
}

// findParting returns the first difference between the rows as a finding, or nil if there is none.
func findParting(theirs, ours []sim.Row, tolerances map[string]float64) *sim.Finding {
	p := parting{comparer: replay.Comparer{Tolerances: tolerances}, extras: map[string]bool{}}
	for i := range theirs {
		p.fields |= theirs[i].Has
		for _, f := range theirs[i].Extra {
			p.extras[f.Name] = true
		}
	}
	pairRows(theirs, ours, p.add)
	if p.first == nil {
		return nil
	}
	kind, _, _ := strings.Cut(p.difference.Field, ".")
	f := sim.Finding{
		Rule: RuleDiff, Kind: kind, Message: "differs from the other build", Size: p.farthest, Unit: "cm",
		Field: p.difference.Field, Want: p.difference.Want, Got: p.difference.Got,
		Then: fmt.Sprintf("the builds get up to %.3f cm apart", p.farthest),
	}.At(p.first)
	if p.farthest == 0 {
		f.Then = "no position differs"
	}
	return &f
}

// pairRows calls add with the two rows of each entity and tick. Nil stands for one that a side lacks.
func pairRows(theirs, ours []sim.Row, add func(theirs, ours *sim.Row)) {
	i := 0
	for ; i < min(len(theirs), len(ours)) && keyOf(&theirs[i]) == keyOf(&ours[i]); i++ {
		add(&theirs[i], &ours[i])
	}
	theirs, ours = theirs[i:], ours[i:]
	unpaired := make(map[rowKey]*sim.Row, len(theirs))
	for i := range theirs {
		unpaired[keyOf(&theirs[i])] = &theirs[i]
	}
	for i := range ours {
		add(unpaired[keyOf(&ours[i])], &ours[i])
		delete(unpaired, keyOf(&ours[i]))
	}
	for i := range theirs {
		if unpaired[keyOf(&theirs[i])] != nil {
			add(&theirs[i], nil)
		}
	}
}

func (p *parting) add(theirs, ours *sim.Row) {
	row := ours
	if ours == nil {
		row = theirs
	} else if theirs != nil {
		if apart := max(theirs.Pos.Dist(ours.Pos), theirs.Seen().Dist(ours.Seen())); apart > p.farthest {
			p.farthest = min(apart, math.MaxFloat32)
		}
	}
	if p.first != nil && p.first.Time <= row.Time || theirs != nil && ours != nil && theirs.Equal(ours) {
		return
	}
	for _, d := range p.comparer.Differences(p.comparable(theirs), p.comparable(ours)) {
		if strings.TrimPrefix(d.Want, "-") != "0" || strings.TrimPrefix(d.Got, "-") != "0" {
			p.first, p.difference = row, d
			return
		}
	}
}

// comparable returns a row without the fields that are new, and without the signs of the zeros that often have one. Those
// say nothing of movement, and not every build's answer keeps them.
func (p *parting) comparable(row *sim.Row) *sim.Row {
	if row == nil {
		return nil
	}
	r := *row
	r.Has &= p.fields
	if isNew := func(f sim.Field) bool { return !p.extras[f.Name] }; slices.ContainsFunc(r.Extra, isNew) {
		r.Extra = slices.DeleteFunc(slices.Clone(r.Extra), isNew)
	}
	var zero geom.Vec3
	r.Pos, r.Vel, r.Spin = r.Pos.Add(zero), r.Vel.Add(zero), r.Spin.Add(zero)
	r.Rot = geom.Quat{X: r.Rot.X + zero.X, Y: r.Rot.Y + zero.X, Z: r.Rot.Z + zero.X, W: r.Rot.W + zero.X}
	return &r
}
