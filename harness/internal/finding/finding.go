// Package finding presents findings: as text for people, and as JSON for programs.
package finding

import (
	"encoding/json"
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Finding is a [sim.Finding] with the case that it belongs to.
type Finding struct {
	sim.Finding
	// Case names the scenario, recording or log.
	Case string
	// Accept is the command that approves the change, if it can be approved.
	Accept string
}

// List is findings in order. Its JSON is a list even when it is empty.
type List []Finding

// Of places findings in a case. Those that have no command get the one given.
func Of(name, command string, findings ...sim.Finding) List {
	list := make(List, len(findings))
	for i, f := range findings {
		if f.Command == "" {
			f.Command = command
		}
		list[i] = Finding{Finding: f, Case: name}
	}
	return list
}

// MarshalJSON never gives null.
func (l List) MarshalJSON() ([]byte, error) { return json.Marshal(append([]Finding{}, l...)) }

// record is a finding's JSON form.
type record struct {
	Case         string      `json:"case,omitempty"`
	Rule         string      `json:"rule"`
	Kind         string      `json:"kind,omitempty"`
	Signature    string      `json:"signature"`
	Message      string      `json:"message"`
	Circumstance string      `json:"circumstance,omitempty"`
	Size         *float64    `json:"size,omitempty"`
	Unit         string      `json:"unit,omitempty"`
	Node         string      `json:"node"`
	Role         sim.Role    `json:"role"`
	Entity       string      `json:"entity"`
	Tick         int64       `json:"tick"`
	Time         float64     `json:"time"`
	Pos          *[3]float64 `json:"pos,omitempty"`
	Field        string      `json:"field"`
	Want         string      `json:"want"`
	Got          string      `json:"got"`
	Cause        string      `json:"cause,omitempty"`
	Then         string      `json:"then,omitempty"`
	Command      string      `json:"command"`
	Accept       string      `json:"accept,omitempty"`
	// Waiver is the narrowest that covers it.
	Waiver *Waiver `json:"waiver,omitempty"`
}

// MarshalJSON gives the time in seconds, and leaves out a position that JSON has no numbers for.
func (f Finding) MarshalJSON() ([]byte, error) {
	r := record{
		Case: f.Case, Rule: f.Rule, Kind: f.Kind, Signature: f.Signature(), Message: f.Message,
		Circumstance: f.Circumstance, Unit: f.Unit,
		Node: f.Node, Role: f.Role, Entity: f.Entity, Tick: f.Tick, Time: Seconds(f.Time),
		Field: f.Field, Want: f.Want, Got: f.Got, Cause: f.Cause, Then: f.Then, Command: f.Command, Accept: f.Accept,
	}
	if sum := f.Pos.X + f.Pos.Y + f.Pos.Z; f.Entity != "" && !math.IsNaN(sum) && !math.IsInf(sum, 0) {
		r.Pos = &[3]float64{f.Pos.X, f.Pos.Y, f.Pos.Z}
	}
	if f.Unit != "" && !math.IsNaN(f.Size) {
		r.Size = new(max(-math.MaxFloat64, Finite(f.Size)))
	}
	if f.waivable() {
		r.Waiver = new(waiverOf(f.sharedWaiver()))
	}
	return json.Marshal(r)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (f *Finding) UnmarshalJSON(data []byte) error {
	var r record
	if err := json.Unmarshal(data, &r); err != nil {
		return err
	}
	*f = Finding{Case: r.Case, Accept: r.Accept, Finding: sim.Finding{
		Rule: r.Rule, Kind: r.Kind, Message: r.Message, Node: r.Node, Role: r.Role, Entity: r.Entity,
		Circumstance: r.Circumstance, Unit: r.Unit, Tick: r.Tick, Time: time.Duration(math.Round(r.Time * 1e9)),
		Field: r.Field, Want: r.Want, Got: r.Got, Cause: r.Cause, Then: r.Then, Command: r.Command,
	}}
	if r.Size != nil {
		f.Size = *r.Size
	}
	if r.Pos != nil {
		f.Pos = geom.V(r.Pos[0], r.Pos[1], r.Pos[2])
	}
	return nil
}

// Seconds converts a time with one rounding, so that it prints as its nine decimals.
func Seconds(t time.Duration) float64 { return float64(t) / 1e9 }
