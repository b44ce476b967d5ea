// Package report presents the result of test, fuzz or merge to those who weren't watching the terminal: as Markdown, as
// annotations under GitHub Actions, and as a triage page. It draws results and judges nothing.
package report

import (
	"fmt"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/search"
)

// Job is the result of one command, in the form that all reports are made from.
type Job struct {
	// Title is the command and what it ran on, and Totals a line on how much that was.
	Title, Totals string
	// Unjudged marks a job that only measures, and so has no verdict.
	Unjudged bool
	// Error says why the job is no pass, whatever it found.
	Error    string
	Failures []Failure
	Broken   []BrokenCase
	Accepted []Accepted
	// Impact says what a change did to movement.
	Impact []Table
	// Rules and Reach say how much was looked at.
	Rules finding.Rules
	Reach []search.Reach
	// Again is the command that runs the same cases.
	Again           string
	Warnings, Notes []string
}

// Failure is a finding that fails the job.
type Failure struct {
	finding.Finding
	// Cases counts those that showed it, and Worst is the largest size in any of them, in WorstUnit.
	Cases     int
	Worst     float64
	WorstUnit string
	// Scenario is the text of a generated case, whose file may be on another machine.
	Scenario string
}

// Extent says how large it got, and in how many cases if that is more than one.
func (f Failure) Extent() string {
	var parts []string
	if f.WorstUnit != "" {
		parts = append(parts, "up to "+finding.Size(f.Worst, f.WorstUnit))
	}
	if f.Cases > 1 {
		parts = append(parts, fmt.Sprint("in ", finding.Count(f.Cases, "case")))
	}
	return strings.Join(parts, ", ")
}

// BrokenCase is one that could not be run.
type BrokenCase struct{ Case, Error string }

// What has been decided about a fault.
const statusKnown, statusWaived = "known", "waived"

// Accepted is a fault that doesn't fail the job, since it is known or waived.
type Accepted struct {
	// Status is statusKnown or statusWaived.
	Status string
	// Name is a signature, a rule or a case.
	Name, Rule, Detail string
}

// Table has a caption, which may be empty, and lines of which the first is the headings.
type Table struct {
	Caption string
	Lines   [][]string
}

// Verdict is "ok", "FAIL" or "ERROR", as the exit status is 0, 1 or 2.
func (j *Job) Verdict() string {
	switch {
	case j.Error != "":
		return "ERROR"
	case len(j.Failures) > 0:
		return "FAIL"
	}
	return "ok"
}
