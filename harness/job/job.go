// Package job holds the options and results of the jobs that a harness.Source does. It is plain data: open a source
// with harness.Open, and call the method that a type here is named after.
//
// The zero value of each kind of options is a sensible default. A broken rule or a difference is a finding in the
// result, and an error means that the job could not be done.
package job

import (
	"errors"
	"time"

	"github.com/retick/retick/props"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/rows"
)

// OpenOptions say how to read a source.
type OpenOptions struct {
	// Scenario is the path of the scenario that a log or a golden was played in. It gives the level, the settings and the
	// expectations, without which rows can't be judged.
	Scenario string
	// With names the logs of the match's other machines, to be read together with the first.
	With []string
	// Log describes another engine's logs: their units, axes, columns and names. [rows.Options.Set] takes them as the
	// command line does, as in Log.Set("engine", "unity").
	Log rows.Options
	// Set overrides keys of the scenario, each as KEY=VALUE, such as "tuning.max_speed=650".
	Set []string
	// Encoding is that of the text files that have no byte order mark and no key to say so. Empty means UTF-8.
	Encoding string
	// Store is the folder of the store, for a name that is no file's. Empty means ".retick".
	Store string
	// Replay says whether a recording gives the rows that it holds, or those of today's code.
	Replay Replay
}

// Replay is a way to get rows from a recording.
type Replay string

// The ways to replay. Linked and Isolated also take a scenario, which is first recorded without the overrides.
const (
	AsRecorded Replay = ""         // the rows that it holds
	AsTested   Replay = "test"     // linked where it can be, and else isolated, as a corpus does
	Linked     Replay = "linked"   // the recorded input, events and links, with packets made anew
	Isolated   Replay = "isolated" // each node alone, on the packets that it recorded
)

// ErrNothingChecked is in the error of a job that had no row to look at, or no rule that it could apply.
var ErrNothingChecked = errors.New("nothing could be checked")

// ErrNothingToShrink is in the error of Shrink when the source doesn't show the finding that was asked for.
var ErrNothingToShrink = errors.New("nothing to shrink")

// Remarks are what a job noticed about its input. A result with no finding is a plain pass only if it has no warning.
type Remarks struct {
	// Warnings name input that had no effect, is missing, or was probably misread, as a log in metres is.
	Warnings []string
	// Notes name the columns and lines that were not used, and what was assumed.
	Notes []string
}

// JudgeOptions adjust a verdict. The zero value applies every rule and expectation.
type JudgeOptions struct {
	// Only, if not empty, names the rules to apply; "expect" stands for the expectations.
	Only []string
	// Tolerance is how far, in centimetres, a logged position may be from the true one. For a log, zero means its
	// scenario's tolerance of pos.
	Tolerance float64
	// Sinks get each tick as it is judged. From a log or a golden, they get an entry for each row.
	Sinks []recorder.Sink
	// Observe is that of [props.Options].
	Observe func(props.Observation)
}

// Verdict is what the rules made of a source. The report has the findings, and the rows that each rule judged and
// passed over.
type Verdict struct {
	props.Report
	Remarks
}

// DiffOptions choose the rows to compare, and say how to pair them.
type DiffOptions struct {
	// WantNode and GotNode, where set, are the only node of each side. Two different names compare two machines' views
	// of the same pawns.
	WantNode, GotNode string
	// Entity, if set, is the only one compared.
	Entity string
	// From and To bound the rows compared. A To of zero means the end.
	From, To time.Duration
	// ByMove pairs the rows that follow the same move of a pawn, in place of those with the same time, so that latency
	// is not taken for error.
	ByMove bool
	// Tolerance lets every measured number differ by so much. Tolerances does so for one field ("pos.z") or group
	// ("pos"), and wins. Against a log or a golden, the scenario's own tolerances apply where neither does.
	Tolerance  float64
	Tolerances map[string]float64
}

// Difference is how two sources compare.
type Difference struct {
	// Findings is empty if they agree. Otherwise it has the first difference, and the crash if one ended the match.
	Findings []sim.Finding
	// Compared counts the rows, and says how far each entity differs and for how long.
	Compared replay.Difference
	// Unpaired counts the rows that were left out because the other side has none to match.
	Unpaired int64
	// Largest is where two positions are farthest apart. It is nil if none differ.
	Largest *Gap
	// Growth follows the first entity that differs, at doubling intervals and at its peak.
	Growth []Sample
	Remarks
}

// Gap is how far apart the two copies of an entity are in one tick, in centimetres, at a time in seconds.
type Gap struct {
	Node     string     `json:"node"`
	Entity   string     `json:"entity"`
	Role     sim.Role   `json:"role"`
	Tick     int64      `json:"tick"`
	Time     float64    `json:"time"`
	Distance float64    `json:"distance"`
	Want     [3]float64 `json:"want"`
	Got      [3]float64 `json:"got"`
}

// Sample is how far apart two copies of an entity are, in centimetres, at a time in seconds.
type Sample struct {
	Time     float64 `json:"time"`
	Distance float64 `json:"distance"`
}

// ViewOptions adjust a page.
type ViewOptions struct {
	// Only and Tolerance are those of [JudgeOptions]. The tolerance also applies to the comparison with a ghost.
	Only      []string
	Tolerance float64
	// Tolerances are those of [DiffOptions], for the comparison with a ghost.
	Tolerances map[string]float64
	// From and To bound the rows shown. A To of zero means the end.
	From, To time.Duration
	// Command is what the page offers as the way to see a finding again.
	Command string
}

// Page says what went into a page.
type Page struct {
	// Findings are those that it shows: the first difference from the ghost, then the broken rules.
	Findings []sim.Finding
	// Ghost names the run that is drawn beside the source, if there is one.
	Ghost string
	// Rows counts those of the match, and Kept those on the page, which is Bytes long.
	Rows, Kept, Bytes int64
	// The notes also say what the page leaves out.
	Remarks
}
