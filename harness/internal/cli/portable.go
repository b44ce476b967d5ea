package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/built"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/portable"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/sim"
)

const rulePortable = "portable"

type portableResult struct {
	outcome
	Hazards  []portable.Hazard  `json:"hazards"`
	Packages int                `json:"packages"`
	Cases    int                `json:"cases"`
	Targets  []portable.Outcome `json:"targets"`
	// differing counts the cases that differ, by target.
	differing map[string]int
}

func portableCommand(a *app) *cobra.Command {
	var main string
	cmd := &cobra.Command{
		Use:   "portable [DIR | FILE]...",
		Short: "Check that the game gives the same bits on other CPUs",
		Long: `Build the game for amd64 (GOAMD64=v1 and v3) and arm64. List, by file and line, the fused multiply-adds and the math
calls in its code that give other bits on other CPUs. Then run the scenarios and recordings on each target that this
machine can run, natively or under qemu-user, and compare every bit.

  HAZARD                                                  FIX
  a product that is fused with a sum, as in "p += v*dt"   round it: "p += float64(v*dt)"
  math.Sin, Exp, Atan2, Pow, Hypot and the like           use package sim/geom; Sqrt, Floor, Abs and Mod are exact

It reads the main package and all that it imports, but not the standard library, retick's own checking code, or
functions that the linker drops. A comment "retick:unportable" on a line says that its result never reaches the
simulation. It doesn't see a NaN or an overflow that is converted to an integer, map order, or cgo.

With no argument it takes the cases in the folder corpus or testdata, if there is one. It also runs them on amd64 with
the CPU's FMA hidden, and names a target that was only built as such. It needs the Go toolchain and the game's source,
and so refuses --mover. The first run compiles everything once for each target, which takes minutes.`,
		Example: a.examples("portable", "portable corpus/stairs.toml --package ./cmd/movetest"),
		Args:    cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, roots []string) error {
			r, err := a.portable(cmd.Context(), cmp.Or(main, built.MainPackage()), roots)
			if err != nil {
				return err
			}
			return a.show(r, r.print)
		},
	}
	cmd.Flags().StringVar(&main, "package", "", "check the program that `PACKAGE` builds, not this one")
	return cmd
}

func (a *app) portable(ctx context.Context, main string, roots []string) (*portableResult, error) {
	if a.mover.running != nil {
		return nil, errors.New("portable builds a Go program for other CPUs, and can't do that for --mover: " +
			"approve goldens on one machine, and run test on the others")
	}
	if main == "" {
		return nil, errors.New("this program doesn't know which package it was built from: give --package")
	}
	sources, err := playableCases(roots)
	if err != nil {
		return nil, err
	}
	bar := a.progress("building", -1)
	defer bar.Finish() //nolint:errcheck // a bar that can't be drawn is no reason to stop
	report, err := portable.Check(ctx, portable.Options{
		Package: main, Sources: sources, Flags: a.opener().Flags(), Progress: func(step string) { bar.Describe(finding.Printable(step)) },
	})
	if err != nil {
		return nil, err
	}
	r := &portableResult{
		Hazards: []portable.Hazard{}, Packages: report.Packages, Cases: len(sources), Targets: report.Outcomes, differing: map[string]int{},
	}
	again := a.command(append([]string{"portable", "--package", main}, roots...)...)
	for _, h := range report.Hazards {
		h.File = nearby(h.File)
		r.Hazards = append(r.Hazards, h)
		r.Findings = append(r.Findings, finding.Of(fmt.Sprintf("%s:%d", h.File, h.Line), again,
			sim.Finding{Rule: rulePortable, Kind: h.Kind, Message: cmp.Or(h.Call, h.Kind), Cause: h.Code, Then: h.Advice()})...)
	}
	for _, m := range report.Mismatches {
		if f, differs := m.Finding(rulePortable, fmt.Sprintf("%s differs from %s", m.Target, m.Base)); differs {
			r.differing[m.Target]++
			r.Findings = append(r.Findings, finding.Of(m.Source, a.command("portable", "--package", main, m.Source), f)...)
		}
	}
	return r, nil
}

// playableCases lists the scenarios and recordings under each root.
func playableCases(roots []string) ([]string, error) {
	for _, usual := range []string{"corpus", "testdata"} {
		if _, err := suite.Find(usual); err == nil && len(roots) == 0 {
			roots = []string{usual}
		}
	}
	var paths []string
	for _, root := range roots {
		corpus, err := suite.Find(root)
		if err != nil {
			return nil, err
		}
		for _, c := range corpus.Cases {
			if len(c.Logs) == 0 {
				paths = append(paths, c.Path)
			}
		}
	}
	return paths, nil
}

// nearby shortens a path that is under the working folder.
func nearby(path string) string {
	dir, _ := os.Getwd() // without it the path stays whole
	if short, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(short) {
		return filepath.ToSlash(short)
	}
	return path
}

func (r *portableResult) print(w io.Writer) {
	const mostMismatches = 3
	for _, h := range r.Hazards {
		fmt.Fprint(w, finding.Printable(fmt.Sprintf("%s:%d: %s\n    %s\n    fix: %s\n", h.File, h.Line, cmp.Or(h.Call, h.Kind), h.Code, h.Advice())))
	}
	mismatches := r.Findings[len(r.Hazards):]
	mismatches[:min(len(mismatches), mostMismatches)].Print(w)
	if r.failed() {
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "%-15s %s that can differ, in %s\n", "source", count(len(r.Hazards), "line"), count(r.Packages, "package"))
	base := ""
	for _, t := range r.Targets {
		switch {
		case !t.Ran:
			fmt.Fprintf(w, "%-15s built, not run: %s\n", t.Target, t.Reason)
		case base == "":
			base = t.Target
			fmt.Fprintf(w, "%-15s ran %s\n", t.Target, count(r.Cases, "case"))
		case r.differing[t.Target] > 0:
			fmt.Fprintf(w, "%-15s %d of %d differ from %s\n", t.Target, r.differing[t.Target], r.Cases, base)
		default:
			fmt.Fprintf(w, "%-15s every bit equal to %s\n", t.Target, base)
		}
	}
}
