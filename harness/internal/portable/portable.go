package portable

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/retick/retick/harness/internal/built"
	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/lineup"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/replay"
)

// Options say what to check.
type Options struct {
	// Package is the game's main package.
	Package string
	// Sources are scenarios and recordings, and Flags are for the run command.
	Sources, Flags []string
	// Progress hears of each step as it starts. It may be called concurrently.
	Progress func(string)
}

// Report is what was found.
type Report struct {
	Hazards []Hazard
	// Packages counts those whose code was read.
	Packages int
	// Outcomes has one for each target. The first that ran is the one that the others are compared with.
	Outcomes   []Outcome
	Mismatches []Mismatch
}

// Outcome says whether a target was run, or only built.
type Outcome struct {
	Target string `json:"target"`
	Ran    bool   `json:"ran"`
	Reason string `json:"reason,omitempty"`
}

// Mismatch is a source whose rows differ between two targets.
type Mismatch struct {
	Source, Base, Target string
	replay.Difference
}

type runner struct {
	target  string
	program built.Program
}

// Check builds the game for every target, lists its hazards, and compares the bits of each source.
func Check(ctx context.Context, o Options) (*Report, error) {
	dir, err := os.MkdirTemp("", "retick-portable-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	report := new(Report)
	if err := report.buildAll(ctx, &o, dir); err != nil {
		return nil, err
	}
	var runners []runner
	for _, t := range Targets {
		outcome := Outcome{Target: t.Name}
		if program, err := t.program(dir); err != nil {
			outcome.Reason = err.Error()
		} else if outcome.Ran = len(o.Sources) > 0; outcome.Ran {
			runners = append(runners, runner{t.Name, program})
		} else {
			outcome.Reason = "no scenario or recording was given"
		}
		report.Outcomes = append(report.Outcomes, outcome)
	}
	mismatches := make([][]Mismatch, len(o.Sources))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, source := range o.Sources {
		group.Go(func() (err error) {
			o.Progress("running " + source)
			mismatches[i], err = compare(ctx, runners, source, filepath.Join(dir, fmt.Sprint(i)), o.Flags)
			return err
		})
	}
	err = group.Wait()
	report.Mismatches = slices.Concat(mismatches...)
	return report, err
}

func (r *Report) buildAll(ctx context.Context, o *Options, dir string) error {
	code := listing{compiled: map[string]map[int]bool{}}
	var game []goPackage
	for _, t := range Targets {
		if _, err := os.Stat(t.binary(dir)); err == nil {
			continue
		}
		o.Progress("building for " + t.Name)
		var listed []goPackage
		if t.fuses {
			var err error
			if listed, err = gamePackages(ctx, t, o.Package); err != nil {
				return err
			}
			r.Packages, game = len(listed), append(game, listed...)
		}
		instructions, err := build(ctx, t, o.Package, dir, listed, innermost)
		if i := slices.IndexFunc(listed, func(p goPackage) bool { return p.ImportPath == retick+"sim/geom" }); err == nil && i >= 0 {
			err = blameCallers(instructions, listed[i].Dir, func() ([]instruction, error) { return build(ctx, t, o.Package, dir, listed, outermost) })
		}
		if err != nil {
			return err
		}
		code.add(instructions)
	}
	if len(code.compiled) == 0 {
		return fmt.Errorf("the compiler's listing of %s holds no code that retick can read", o.Package)
	}
	var err error
	r.Hazards, err = code.hazards(game)
	return err
}

// compare runs a source on each target, keeping no more than two files of rows.
func compare(ctx context.Context, runners []runner, source, stem string, flags []string) ([]Mismatch, error) {
	var mismatches []Mismatch
	var want xxh3.Uint128
	base, other := stem+"-base.jsonl", stem+"-other.jsonl"
	defer os.Remove(base)
	defer os.Remove(other)
	for i, r := range runners {
		file := other
		if i == 0 {
			file = base
		}
		if _, err := r.program.Run(ctx, source, file, flags...); err != nil {
			return nil, fmt.Errorf("%s on %s: %w", source, r.target, err)
		}
		sum, err := hashFile(file)
		if i == 0 {
			want = sum
		}
		if err == nil && sum != want {
			var d *job.Difference
			d, err = diff.Rows(lineup.File(base), lineup.File(other), diff.Options{}, "", "")
			mismatches = append(mismatches, Mismatch{source, runners[0].target, r.target, d.Compared})
		}
		if err != nil {
			return nil, err
		}
	}
	return mismatches, nil
}

func hashFile(path string) (xxh3.Uint128, error) {
	file, err := os.Open(path)
	if err != nil {
		return xxh3.Uint128{}, err
	}
	defer file.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, file)
	return hash.Sum128(), err
}
