package job

import (
	"fmt"
	"time"

	"github.com/retick/retick/props/shrink"
	"github.com/retick/retick/sim"
)

// ShrinkOptions say what the smaller scenario must still show. The zero value keeps the first finding.
type ShrinkOptions struct {
	// Rule and Entity choose among the findings.
	Rule, Entity string
	// Correction, if above zero, keeps that correction of the Entity in place of a finding, counting from 1.
	Correction int64
	// For, if above zero, bounds the time spent on shrinking once the finding has been found.
	For time.Duration
	// Progress, if set, is called after each run with the best so far.
	Progress func(shrink.Result)
}

// Shrunk is the smallest scenario found, with its finding. Write it with scenario.Save.
type Shrunk struct {
	// Result has the small Scenario, and its Finding. Save in the package sim/scenario writes it to a file.
	shrink.Result
	// Original is the scenario that the search started from.
	Original *sim.Scenario
	Remarks
}

// BisectOptions say which commits to search, how to build them, and which finding to follow.
type BisectOptions struct {
	// Good is a commit without the finding, and Bad a later one with it. An empty Bad means HEAD.
	Good, Bad string
	// Dir is a folder of the checkout, in which builds run. Empty means the present one.
	Dir string
	// Package is the main package that calls harness.Main. Empty means the one that this program was built from.
	Package string
	// Build, if set, is a shell command that builds that program instead, and writes it to $RETICK_OUT.
	Build string
	// Rule, Node, Entity, Field, From and To choose among the findings. The rule "difference" follows a changed value.
	Rule, Node, Entity, Field string
	From, To                  time.Duration
	// Progress, if set, hears of each commit once it is judged.
	Progress func(BisectStep)
}

// Bisection is the commit that brought a finding.
type Bisection struct {
	// Followed is the finding that made a commit bad.
	Followed sim.Finding
	// Culprits is the first bad commit or, where skipped ones hide it, all that it may be, oldest first.
	Culprits []Commit
	// Before is the good commit next to them, and Change the first difference from there to the last of them.
	Before Commit
	Change sim.Finding
	// Later says that later commits change the match further.
	Later bool
	// Steps are the commits tried, in order.
	Steps []BisectStep
}

// Commit is a git commit.
type Commit struct {
	Hash    string `json:"hash"`
	Subject string `json:"subject"`
}

// String gives the start of the hash, and the subject.
func (c Commit) String() string { return fmt.Sprintf("%.10s %s", c.Hash, c.Subject) }

// BisectStep is one commit that was tried.
type BisectStep struct {
	Commit
	// Verdict is "good", "bad" or "skip", and Reason why it was skipped.
	Verdict string `json:"verdict"`
	Reason  string `json:"reason,omitempty"`
}

// CompareOptions name the variants of a match. With neither strategies nor a sweep, they are the game's strategies.
type CompareOptions struct {
	// Strategies are the ways of syncing bodies to try.
	Strategies []string
	// Sweep tries each value of one key, as in "tuning.angle_lerp=0.1,0.2,0.4".
	Sweep string
	// From and To bound the ticks that are measured. A To of zero means the end.
	From, To time.Duration
	// Progress, if set, is called as each variant ends, from any goroutine.
	Progress func()
}

// Comparison is how well the clients follow the server in each variant of a match.
type Comparison struct {
	// Of is what was measured: "bodies" or, in a match that has none, "proxies".
	Of       string
	Variants []Variant
	Remarks
}

// Variant is one way to play a match, and what came of it.
type Variant struct {
	Name string `json:"name"`
	// Set has the overrides that make it, and Scenario is the match with them applied.
	Set      []string      `json:"set"`
	Scenario *sim.Scenario `json:"-"`
	Measures
}

// Measures say how well the clients' copies followed the server, taken over all of them. Lengths are centimetres, angles
// degrees and times seconds. One that is nil could not be taken in this match.
type Measures struct {
	// The errors are against the server at the same instant. That of heading is the angle between the orientations.
	PositionRMS   float64 `json:"position_rms"`
	PositionWorst float64 `json:"position_worst"`
	HeadingRMS    float64 `json:"heading_rms"`
	HeadingWorst  float64 `json:"heading_worst"`
	// Lag is the delay of the server's path that fits the copies best.
	Lag *float64 `json:"lag"`
	// Jitter is the RMS second difference, per tick, of an error.
	PositionJitter float64 `json:"position_jitter"`
	HeadingJitter  float64 `json:"heading_jitter"`
	HardSnaps      int64   `json:"hard_snaps"`
	// Corrections counts those that clients applied to their own pawns.
	Corrections int64 `json:"corrections"`
	// Converged says whether each copy of what ended at rest ended within a wire step of it. If so, Converge is the
	// longest that one took, from the server's last movement.
	Converged *bool    `json:"converged"`
	Converge  *float64 `json:"converge"`
	// InputDelay is the mean time from a player's first change of input until a copy shows a difference for it.
	InputDelay *float64 `json:"input_delay"`
	// Penetration is the deepest that a copy was in the level.
	Penetration float64 `json:"penetration"`
	// The bytes are all of the game's, for each second of each client.
	BytesDown float64 `json:"bytes_down"`
	BytesUp   float64 `json:"bytes_up"`
}

// BuildOptions say how to build a revision of the game. They are those of [BisectOptions]. A test must give Package or
// Build, since its own program is no command.
type BuildOptions struct {
	Dir, Package, Build string
}
