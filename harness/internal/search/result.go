package search

import (
	"fmt"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/shards"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Result is what fuzz prints, and what merge makes of the results of its shards.
type Result struct {
	Findings finding.List `json:"findings"`
	shards.Label
	// Report is the path of the HTML index.
	Report string   `json:"report,omitempty"`
	Notes  []string `json:"notes,omitempty"`
	Seed   uint64   `json:"seed"`
	Cases  int      `json:"cases"`
	Rows   int64    `json:"rows"`
	// Groups has one for each finding.
	Groups []Group `json:"groups"`
	// Known sums KnownCases, which counts the cases of each known signature.
	Known      int            `json:"known"`
	KnownCases map[string]int `json:"known_cases"`
	Rules      finding.Rules  `json:"rules"`
	Waivers    []WaiverUse    `json:"waivers,omitempty"`
	Reach      Reach          `json:"reach"`
	Against    *Against       `json:"against,omitempty"`
	Pool       *Pool          `json:"pool,omitempty"`
	Audit      *Audit         `json:"audit,omitempty"`
	// Interrupted is also set while the search is still under way.
	Interrupted bool `json:"interrupted"`
	// Again is the command that runs the same cases.
	Again string `json:"again"`
	Error string `json:"error,omitempty"`

	// Parts are what merge groups anew. Only a result that is meant for it has them.
	Parts []Part `json:"parts,omitempty"`
	// Shards counts those of a merged job. Missing and Unfinished number the ones that keep it from passing.
	Shards     int   `json:"shards,omitempty"`
	Missing    []int `json:"missing,omitempty"`
	Unfinished []int `json:"unfinished,omitempty"`
}

// Group is the findings that seem to come from one fault.
type Group struct {
	Signature string `json:"signature"`
	Count     int    `json:"count"`
	Case      int    `json:"case"`
	// File is where the scenario was saved, and Scenario is its text.
	File         string `json:"file"`
	Scenario     string `json:"scenario,omitempty"`
	Unrepeatable bool   `json:"unrepeatable,omitempty"`
	// Seen has the largest finding of each signature in the group, the worst first.
	Seen []Seen `json:"seen"`
	Size
	// Shards are those of a merged job that found it, and Files are where they saved it.
	Shards []int    `json:"shards,omitempty"`
	Files  []string `json:"cases,omitempty"`

	// see is that of its part.
	see string
}

// Seen is as much of a finding as grouping goes by.
type Seen struct {
	Signature    string   `json:"signature"`
	Rule         string   `json:"rule"`
	Kind         string   `json:"kind,omitempty"`
	Role         sim.Role `json:"role,omitempty"`
	Circumstance string   `json:"circumstance,omitempty"`
	Size         float64  `json:"size"`
	Unit         string   `json:"unit,omitempty"`
	// Cases is set in a part.
	Cases caseNumbers `json:"cases,omitempty"`
}

func seenOf(findings []sim.Finding) (seen []Seen) {
	for _, f := range findings {
		seen = append(seen, Seen{
			Signature: f.Signature(), Rule: f.Rule, Kind: f.Kind, Role: f.Role, Circumstance: f.Circumstance, Size: finding.Finite(f.Size), Unit: f.Unit,
		})
	}
	return seen
}

func (s Seen) finding() sim.Finding {
	return sim.Finding{Rule: s.Rule, Kind: s.Kind, Role: s.Role, Circumstance: s.Circumstance, Size: s.Size, Unit: s.Unit}
}

// Size is how much there is to a scenario. Each triangle of a mesh counts as a shape.
type Size struct {
	Players int     `json:"players"`
	Shapes  int     `json:"shapes"`
	Seconds float64 `json:"seconds"`
}

// SizeOf measures a scenario.
func SizeOf(sc *sim.Scenario) Size {
	size := Size{len(sc.Players), len(sc.Level.Boxes) + len(sc.Level.Polygons), finding.Seconds(sc.Duration)}
	for _, mesh := range sc.Level.Meshes {
		size.Shapes += len(mesh.Triangles)
	}
	return size
}

func (s Size) String() string {
	return fmt.Sprintf("%s, %s, %v s", finding.Count(s.Players, "player"), finding.Count(s.Shapes, "shape"), s.Seconds)
}

// Pool counts the cases that a steered search began with, and those that it kept.
type Pool struct {
	Played int `json:"played"`
	Added  int `json:"added"`
}

// WaiverUse is what a waiver covered over all cases.
type WaiverUse struct {
	Rule    string  `json:"rule"`
	Reason  string  `json:"reason"`
	Rows    int64   `json:"rows"`
	Largest float64 `json:"largest"`
}

// Audit is what exploring a level showed.
type Audit struct {
	Share    float64        `json:"share"`
	Square   float64        `json:"square"`
	Squares  int            `json:"squares"`
	Failures []AuditFailure `json:"failures"`
	Visited  [][3]float64   `json:"visited"`
}

// AuditFailure is a place at which a rule broke.
type AuditFailure struct {
	Rule      string     `json:"rule"`
	Signature string     `json:"signature"`
	Pos       [3]float64 `json:"pos"`
	Count     int        `json:"count"`
}

// ResultOf returns a campaign's totals. Other names the build that it was compared with, if any. Its groups are added by
// [Result.AddGroup], once they have been saved.
func ResultOf(options *fuzz.Options, found *fuzz.Result, other string) *Result {
	r := &Result{
		Seed: options.Seed, Cases: found.Cases, Rows: found.Rows, Groups: []Group{}, KnownCases: found.Known,
		Rules: finding.RulesOf(&props.Report{Outcomes: found.Outcomes, PassedOver: found.PassedOver}),
		Reach: reachOf(found.Reach), Interrupted: found.Interrupted,
	}
	for _, n := range found.Known {
		r.Known += n
	}
	for _, w := range found.Waivers {
		r.Waivers = append(r.Waivers, WaiverUse{w.Rule, w.Reason, w.Rows, w.Largest})
	}
	if options.Steer {
		r.Pool = &Pool{found.PoolCases, len(found.Kept)}
	}
	if found.Against != nil {
		r.Against = againstOf(other, found.Against)
	}
	if found.Audit != nil {
		r.Audit = auditOf(found.Audit)
	}
	return r
}

// AddGroup adds a group, given its finding as it is to be shown and the text of its scenario.
func (r *Result) AddGroup(g *fuzz.Group, shown finding.Finding, text []byte) {
	r.Findings, r.Groups = append(r.Findings, shown), append(r.Groups, groupOf(g, shown.Case, text))
}

func groupOf(g *fuzz.Group, file string, text []byte) Group {
	return Group{
		Signature: g.Finding.Signature(), Count: g.Count, Case: g.Case, File: file, Scenario: string(text),
		Unrepeatable: g.Unrepeatable, Seen: seenOf(g.Seen), Size: SizeOf(g.Scenario),
	}
}

// Played counts the cases together with those of the pool.
func (r *Result) Played() int {
	if r.Pool == nil {
		return r.Cases
	}
	return r.Cases + r.Pool.Played
}

func auditOf(audit *fuzz.Audit) *Audit {
	array := func(v geom.Vec3) [3]float64 { return [3]float64{v.X, v.Y, v.Z} }
	r := &Audit{
		Share: audit.Share(), Square: audit.Square, Squares: len(audit.Visited) + len(audit.Unvisited),
		Failures: []AuditFailure{}, Visited: [][3]float64{},
	}
	for _, p := range audit.Visited {
		r.Visited = append(r.Visited, array(p))
	}
	for _, f := range audit.Failures {
		r.Failures = append(r.Failures, AuditFailure{f.Rule, f.Signature, array(f.Pos), f.Count})
	}
	return r
}
