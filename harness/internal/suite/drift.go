package suite

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props/profile"
)

// Profiles returns the profile files that hold for the cases which run the game. One that holds only for logs describes
// the engine that wrote those, which can't be measured.
func Profiles(cases []Case) (files []string) {
	for _, c := range cases {
		if file := source.ProfileFile(c.Path); file != "" && len(c.Logs) == 0 && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// Drift measures the game, and fails if it has drifted from a profile. command returns a command line of the harness.
func (r *Runner) Drift(ctx context.Context, file string, command func(...string) string) Result {
	result := Result{Name: filepath.ToSlash(file), Case: filepath.ToSlash(file), Status: Passed}
	if r.Opener.CheckGame(file) != nil {
		return result // each of its cases says so
	}
	p, err := profile.Read(file)
	measured := new(job.Profiled)
	if err == nil && len(p.Figures()) > 0 {
		measured, err = r.Opener.Profile(ctx, job.ProfileOptions{Dir: file})
	}
	if err != nil {
		result.Status, result.Error = Broken, err.Error()
		return result
	}
	// These don't fail the suite, since a waiver can accept only some kinds of them.
	for _, s := range measured.Suspects {
		result.Warnings = append(result.Warnings, "this looks like a bug: "+s.Message)
	}
	dir := filepath.ToSlash(filepath.Dir(file))
	result.Findings = finding.Of(result.Case, command("profile", dir), source.DriftFindings(measured.Drift)...)
	for i := range result.Findings {
		result.Status, result.Findings[i].Accept = Failed, command("profile", dir, "--update")
	}
	return result
}
