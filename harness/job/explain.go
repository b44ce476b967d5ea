package job

import (
	"time"

	"github.com/retick/retick/sim"
)

// ExplainOptions choose what to explain. The zero value takes the earliest finding.
type ExplainOptions struct {
	// Rule, Node and Entity choose among the findings.
	Rule, Node, Entity string
	// Tick, if set, is traced whether or not it has a finding, on the server unless a Node is named.
	Tick *int64
	// Corrections lists the Entity's corrections with their reasons, and traces nothing. The server's rows are enough.
	Corrections bool
	// Correction, if above zero, traces server and client up to that correction of the Entity, counting from 1.
	Correction int64
	// Against is another build of the program that calls harness.Main, by its path or its git revision. Without it the
	// other side is the match without its overrides, the recording, the golden or the log, whichever there is.
	Against string
	// Alone compares with no other side.
	Alone bool
}

// Explanation is one tick of one entity, step by step.
type Explanation struct {
	// Finding is nil if there is none to explain. Its Cause tells the blame in words.
	Finding *sim.Finding
	// These say which tick was traced: that of the blame, which may be before the finding's and on another node. Node
	// is empty if none was.
	Node, Entity string
	Role         sim.Role
	Tick         int64
	Time         time.Duration
	Trace        []TraceLine
	// Blame is nil if no step can be named, and Drift unless the finding is a difference.
	Blame *Blame
	Drift *Drift
	// Corrections is set if they were asked for.
	Corrections []Correction
	Remarks
}

// TraceLine is a [sim.TraceLine] in the form that one build hands to another. Values are text, so every bit survives JSON.
type TraceLine struct {
	Move   int64        `json:"move,omitempty"`
	Repeat bool         `json:"repeat,omitempty"`
	Step   string       `json:"step"`
	Text   string       `json:"text"`
	Values []TraceValue `json:"values,omitempty"`
	Sweep  *TraceSweep  `json:"sweep,omitempty"`
}

// TraceValue is one named value of a line.
type TraceValue struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// TraceSweep is a collision query. The last four fields are set if it hit something; Triangle is −1 for no triangle.
type TraceSweep struct {
	From     [3]float64 `json:"from"`
	To       [3]float64 `json:"to"`
	End      [3]float64 `json:"end"`
	Shape    string     `json:"shape,omitempty"`
	Triangle int        `json:"triangle"`
	Contact  [3]float64 `json:"contact,omitzero"`
	Normal   [3]float64 `json:"normal,omitzero"`
}

// Blame points at a step of a trace.
type Blame struct {
	Step string `json:"step"`
	// Line is the index of the line at fault, which is the trace's length if the fault is that it ends.
	Line int `json:"line"`
	// Certain says that two sides were compared. Otherwise the step was inferred from this side alone, for Reason.
	// A certain blame has a Reason if it lies before the finding's own tick.
	Certain bool   `json:"certain"`
	Reason  string `json:"reason,omitempty"`
	// Side names the other side, and Other is its line at that point, if it has one.
	Side  string     `json:"side,omitempty"`
	Other *TraceLine `json:"other,omitempty"`
}

// Drift tells the ticks that differ on their own from those that only carry an earlier difference along.
type Drift struct {
	// Differing counts the ticks that differ in a plain run.
	Differing int64 `json:"differing"`
	// Own counts those that differ even when stepped from the other side's state of the tick before.
	Own int64 `json:"own"`
	// Runs are the first stretches of those, each as its first and last tick.
	Runs [][2]int64 `json:"runs"`
}

// Correction is one time that the server overruled a player.
type Correction struct {
	Number int64 `json:"number"`
	// Tick, Time in seconds, Pos and Move are the server's, when it issued it.
	Tick int64      `json:"tick"`
	Time float64    `json:"time"`
	Pos  [3]float64 `json:"pos"`
	Move int64      `json:"move"`
	// Size is how far the player was pulled: by its client's rows if it has any, and else by the server's.
	Size float64 `json:"size"`
	// Reason is "a server event", "moves lost", "another pawn", "state not restored" or "different code or settings".
	Reason string `json:"reason"`
	Detail string `json:"detail,omitempty"`
}
