package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/harness/internal/bisect"
	"github.com/retick/retick/harness/internal/built"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/sim"
)

type bisectResult struct {
	// outcome holds the first difference across the commit.
	outcome
	Followed finding.Finding `json:"followed"`
	// Commit is set if one commit is to blame, and Range if skipped ones hide which.
	Commit *bisect.Commit  `json:"commit,omitempty"`
	Range  []bisect.Commit `json:"range,omitempty"`
	Before bisect.Commit   `json:"before"`
	Steps  []bisect.Step   `json:"steps"`
	// Later says that later commits change the match further.
	Later bool `json:"later"`
}

func bisectCommand(a *app) *cobra.Command {
	var options bisect.Options
	var times window
	cmd := &cobra.Command{
		Use:   "bisect SOURCE --good REV --bad REV",
		Short: "Find the commit that brought a finding",
		Long: `Drive git bisect in a temporary clone, playing today's SOURCE on each commit's code. Your checkout is only read.

It follows one finding, and only that makes a commit bad: a rule or expectation that the bad commit breaks and the
good one doesn't; or else the bad commit's first difference from the recording, the golden or the good commit.
Commits that don't build or can't play the source are skipped.

By default it builds the package that this program was built from. A --build command runs in the clone, and writes
the program to $` + bisect.OutVariable + `; with --mover, it builds the mover instead.`,
		Example: a.examples("bisect corpus/stairs.toml --good v1.4 --bad HEAD", "bisect stuck.rtk --good main~40 --bad main --rule progress",
			`bisect stuck.rtk --good v1.4 --bad HEAD --build 'go generate ./... && go build -o "$RETICK_OUT" ./cmd/movetest'`),
		Args:        cobra.ExactArgs(1),
		Annotations: map[string]string{startsMoverItself: "true"},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := times.check(cmd); err != nil {
				return err
			}
			options.From, options.To = times.From, times.To
			r, err := a.bisect(cmd.Context(), args[0], options)
			if err != nil {
				return err
			}
			return a.show(r, r.print)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Good, "good", "", "a commit `REV` without the finding")
	flags.StringVar(&options.Bad, "bad", "HEAD", "a later commit `REV` with it")
	flags.StringVar(&options.Build, "build", "", "build each commit with this shell `COMMAND`")
	flags.StringVar(&options.Dir, "repo", ".", "search the repository at `DIR`, and build in that folder of it")
	flags.StringVar(&options.Rule, "rule", "", "follow a finding of the rule `R`; \""+bisect.RuleDifference+"\" follows a changed value")
	flags.StringVar(&options.Node, "node", "", "follow a finding on the node `N`")
	flags.StringVar(&options.Entity, "entity", "", "follow a finding about the entity `E`")
	flags.StringVar(&options.Field, "field", "", "follow a finding in the field `F`, such as pos or pos.z")
	times.addFlags(cmd)
	_ = cmd.MarkFlagRequired("good") // the flag exists
	return cmd
}

func (a *app) bisect(ctx context.Context, name string, options bisect.Options) (*bisectResult, error) {
	scratch, err := os.MkdirTemp("", "retick-source-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	var src *source.Source
	defer func() {
		if src != nil {
			src.Close()
		}
	}()
	open := func(o *bisect.Options) (err error) {
		if src, err = a.open(name); err != nil {
			return err
		}
		return bisectSource(ctx, src, scratch, o)
	}
	if err := a.bisectProgram(ctx, &options, open); err != nil {
		return nil, err
	}
	bar := a.progress("building the bad commit", -1)
	defer bar.Finish() //nolint:errcheck // a bar that can't be drawn is no reason to stop
	options.Progress = func(step bisect.Step) { bar.Describe(finding.Printable(step.Verdict + " " + step.String())) }
	found, err := bisect.Run(ctx, options)
	if err != nil {
		return nil, err
	}
	return a.newBisectResult(name, found), nil
}

// bisectProgram says what plays the source at each commit, and opens the source once there is a game to read it for.
func (a *app) bisectProgram(ctx context.Context, options *bisect.Options, open func(*bisect.Options) error) (err error) {
	options.Flags = append(a.setFlags(), a.mover.args()...)
	if a.mover.command != "" {
		// The command runs only in the clone, and so starts each commit's mover.
		options.Prepare = func(o *bisect.Options, dir string, env []string) error {
			a.mover.options.Dir, a.mover.options.Env = dir, env
			if err := a.startMover(ctx); err != nil {
				return err
			}
			defer a.mover.running.Close() // it has described its game, and must not hold the files of the next build
			return open(o)
		}
		options.Program, err = os.Executable()
		return err
	}
	if options.Package = built.MainPackage(); options.Package == "" && options.Build == "" {
		return errors.New("this program doesn't know which package it was built from: give --build")
	}
	return open(options)
}

// bisectSource gives every commit the same file, and finds the rows that are approved for it.
func bisectSource(ctx context.Context, src *source.Source, scratch string, options *bisect.Options) (err error) {
	if src.Kind != source.Scenario && src.Kind != source.Recording {
		return fmt.Errorf("%s is a %s, which no commit can play: give a scenario or a recording", src.Name, src.Kind)
	}
	if src.Scenario != nil {
		options.Tolerances = src.Scenario.Tolerances
	}
	options.Source, err = sourceFile(src, scratch)
	approved := golden.Path(suite.Case{Path: options.Source}.Golden())
	if _, missing := os.Stat(approved); missing == nil {
		options.Approved, options.ApprovedName, options.ApprovedRule = golden.Read(approved), "golden", sim.RuleGolden
	} else if src.Kind == source.Recording && !src.Recording.Header().Lean {
		options.Approved = rowsOf(ctx, src)
		options.ApprovedName, options.ApprovedRule = "recording", sim.RuleReplay
	}
	return err
}

func (a *app) newBisectResult(name string, found *bisect.Result) *bisectResult {
	r := &bisectResult{
		Followed: finding.Of(name, a.see(found.Followed, "run", name), found.Followed)[0],
		Before:   found.Before, Steps: found.Steps, Later: found.Later,
	}
	what := "those commits"
	if len(found.Culprits) == 1 {
		r.Commit, what = &found.Culprits[0], fmt.Sprintf("commit %.10s", found.Culprits[0].Hash)
	} else {
		r.Range = found.Culprits
	}
	across, differs := found.Across.Finding(bisect.RuleDifference, "changes across "+what)
	if !differs {
		across = found.Followed
		across.Cause = "no row changes across " + what + ", so it is the check that has changed"
	}
	last := found.Culprits[len(found.Culprits)-1]
	r.Findings = finding.Of(name, fmt.Sprintf("git diff %.10s %.10s", found.Before.Hash, last.Hash), across)
	return r
}

func (r *bisectResult) print(w io.Writer) {
	fmt.Fprintf(w, "following  %s\n", finding.Printable(r.Followed.String()))
	for _, step := range r.Steps {
		reason, _, _ := strings.Cut(step.Reason, ":")
		if reason != "" {
			reason = "  (" + reason + ")"
		}
		fmt.Fprintf(w, "  %-4s  %s\n", step.Verdict, finding.Printable(step.String()+reason))
	}
	if r.Commit != nil {
		fmt.Fprintf(w, "\nfirst bad commit  %s\n\n", finding.Printable(r.Commit.String()))
	} else {
		fmt.Fprintf(w, "\nskipped commits hide the first bad one; it is one of these %d:\n", len(r.Range))
		for _, c := range r.Range {
			fmt.Fprintf(w, "  %s\n", finding.Printable(c.String()))
		}
		fmt.Fprintln(w)
	}
	r.Findings.Print(w)
	if r.Later {
		fmt.Fprintln(w, "note later commits change this match further; to find the next, give this one as --good")
	}
}
