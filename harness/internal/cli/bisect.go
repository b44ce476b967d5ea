package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/bisect"
	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
)

type bisectResult struct {
	// outcome holds the first difference across the commit.
	outcome
	Followed finding.Finding `json:"followed"`
	// Commit is set if one commit is to blame, and Range if skipped ones hide which.
	Commit *job.Commit      `json:"commit,omitempty"`
	Range  []job.Commit     `json:"range,omitempty"`
	Before job.Commit       `json:"before"`
	Steps  []job.BisectStep `json:"steps"`
	// Later says that later commits change the match further.
	Later bool `json:"later"`
}

func bisectCommand(a *app) *cobra.Command {
	var options job.BisectOptions
	var times window
	cmd := &cobra.Command{
		Use:   "bisect SOURCE --good REV --bad REV",
		Short: "Find the commit that brought a finding",
		Long: `Drive git bisect in a temporary clone, playing today's SOURCE on each commit's code. Your checkout is only read.

It follows one finding, the first of these that --rule, --node, --entity, --field, --from and --to allow: a rule or
expectation that the bad commit breaks and the good one doesn't; the bad commit's first difference from the golden or
the recorded rows; its first difference from the good commit. A commit is bad only if it breaks that rule for that
entity, or gives that very value in that row. One that doesn't build, can't play the source or crashes first is skipped.

By default it builds the package that this program was built from. A --build command runs in the clone, and writes
the program to $` + bisect.OutVariable + `; with --mover, it builds the mover instead.

Submodules, partial and shallow clones and a relative replace in go.mod all work; untracked files are not in the clone.
It ends with exit status 1, on the commit and the first tick and field that differ across it, or on a range if skipped
commits hide the one.`,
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
	flags.StringVar(&options.Rule, "rule", "", "follow a finding of the rule `R`; \""+diff.Rule+"\" follows a changed value")
	flags.StringVar(&options.Node, "node", "", "follow a finding on the node `N`")
	flags.StringVar(&options.Entity, "entity", "", "follow a finding about the entity `E`")
	flags.StringVar(&options.Field, "field", "", "follow a finding in the field `F`, such as pos or pos.z")
	times.addFlags(cmd)
	_ = cmd.MarkFlagRequired("good") // the flag exists
	return cmd
}

func (a *app) bisect(ctx context.Context, name string, asked job.BisectOptions) (_ *bisectResult, err error) {
	bar := a.progress("building the bad commit", -1)
	defer bar.Finish() //nolint:errcheck // a bar that can't be drawn is no reason to stop
	asked.Progress = func(step job.BisectStep) { bar.Describe(finding.Printable(step.Verdict + " " + step.String())) }
	var src *source.Source
	defer func() { src.Close() }()
	options := bisect.Options{BisectOptions: asked, Flags: append(a.opener().Flags(), a.mover.args()...)}
	if a.mover.command != "" {
		// The command runs only in the clone, and so starts each commit's mover.
		options.Open = func(dir string, env []string) (_ *source.Source, err error) {
			a.mover.options.Dir, a.mover.options.Env = dir, env
			if err := a.startMover(ctx); err != nil {
				return nil, err
			}
			defer a.mover.running.Close() // it has described its game, and must not hold the files of the next build
			src, err = a.open(ctx, name, job.AsRecorded)
			return src, err
		}
		options.Program, err = os.Executable()
	} else if src, err = a.open(ctx, name, job.AsRecorded); err == nil {
		options, err = bisect.Playing(src, asked)
	}
	if err != nil {
		return nil, err
	}
	found, err := bisect.Run(ctx, options)
	if err != nil {
		return nil, err
	}
	last := found.Culprits[len(found.Culprits)-1]
	r := &bisectResult{
		outcome:  outcome{finding.Of(name, fmt.Sprintf("git diff %.10s %.10s", found.Before.Hash, last.Hash), found.Change)},
		Followed: finding.Of(name, a.see(found.Followed, "run", name), found.Followed)[0],
		Range:    found.Culprits, Before: found.Before, Steps: found.Steps, Later: found.Later,
	}
	if len(found.Culprits) == 1 {
		r.Commit, r.Range = &last, nil
	}
	return r, nil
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
