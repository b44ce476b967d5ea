package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/starter"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

type initResult struct {
	outcome
	remarks
	Files []string `json:"files"`
	// Mover is the value of --mover that starts the mover of --lang.
	Mover string   `json:"mover,omitempty"`
	Next  []string `json:"next"`
}

func initCommand(a *app) *cobra.Command {
	var language string
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a first corpus, and a Go test or a mover in another language",
		Long: `Write a first scenario, its golden, the game's measured profile, and a Go test that runs them, into DIR ("corpus" by
default). The command grow then makes a whole regression suite of it.

With --lang there is no Go test. The present folder gets that language's SDK, a small game, and the glue between the
two, which you then point at your own game. The mover is built and started with the tools that are installed.

If one of the files exists, nothing is written.`,
		Example:     a.examples("init", "init movement/testdata", "init --lang csharp"),
		Args:        cobra.MaximumNArgs(1),
		Annotations: map[string]string{startsMoverItself: "true"},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			r, dir := new(initResult), append(args, defaultCorpus)[0]
			if cmd.Flags().Changed("lang") {
				err = a.initLanguage(cmd.Context(), r, dir, language)
			} else {
				err = a.initGo(cmd.Context(), r, dir)
			}
			if err != nil {
				return err
			}
			return a.show(r, r.print)
		},
	}
	cmd.Flags().StringVar(&language, "lang", "", "start a mover in the `LANGUAGE` c (also for C++), csharp, gdscript or js")
	return cmd
}

func firstCase(dir string) suite.Case {
	return suite.Case{Name: "first", Path: filepath.Join(dir, starter.ScenarioName)}
}

func corpusFiles(dir string) []string {
	first := firstCase(dir)
	return []string{first.Path, first.Golden(), first.Golden() + ".zst", filepath.Join(dir, source.ProfileName)}
}

func (a *app) initGo(ctx context.Context, r *initResult, dir string) error {
	test, err := starter.GoTest(dir, modulePath, a.mover.command)
	if err == nil {
		err = starter.Free(append(corpusFiles(dir), test.Path)...)
	}
	if err == nil && a.mover.command != "" {
		err = a.startMover(ctx)
	}
	if err != nil {
		return err
	}
	if err := a.initCorpus(ctx, r, dir, test); err != nil {
		return err
	}
	if !starter.InModule(dir) {
		r.Next = append(r.Next, "go mod init example.com/game")
	}
	target := filepath.ToSlash(filepath.Clean(dir))
	if !filepath.IsAbs(dir) && !strings.HasPrefix(target, ".") {
		target = "./" + target
	}
	r.Next = append(r.Next, "go mod tidy", finding.Command("go", "test", target))
	return nil
}

func (a *app) initLanguage(ctx context.Context, r *initResult, dir, language string) error {
	tools, err := starter.ToolchainFor(language)
	if err != nil {
		return err
	}
	files, err := tools.Files()
	if err != nil {
		return err
	}
	taken := append(corpusFiles(dir), tools.Products()...)
	for _, file := range files {
		taken = append(taken, file.Path)
	}
	if err := starter.Free(taken...); err != nil {
		return err
	}
	if err := r.write(files...); err != nil {
		return err
	}
	canStart := tools.Installed() || tools.Build == "" && a.mover.command != ""
	if a.mover.command == "" {
		_ = a.mover.set.Set("mover", tools.Mover) // any text is a value of the flag
	}
	if r.Mover = a.mover.command; !canStart {
		return a.initWithoutMover(r, dir, tools)
	}
	if err := tools.Compile(ctx); err != nil {
		return err
	}
	if tools.Build != "" {
		r.Notes = append(r.Notes, "after a change, build the mover again with: "+tools.Build)
	}
	if err := a.startMover(ctx); err != nil {
		return err
	}
	err = a.initCorpus(ctx, r, dir)
	r.Next = append(r.Next, a.command("conform"))
	return err
}

// initWithoutMover leaves the user what is needed to finish once the tools are there.
func (a *app) initWithoutMover(r *initResult, dir string, tools *starter.Toolchain) error {
	r.Warnings = append(r.Warnings, tools.Program+" is not on the path, so the mover was not run, and there is no golden yet")
	if tools.Build != "" {
		r.Next = append(r.Next, tools.Build)
	}
	for _, command := range []string{"profile", "test"} {
		r.Next = append(r.Next, a.command(command, filepath.ToSlash(dir), "--update"))
	}
	empty := starter.EmptyProfile(filepath.Join(dir, source.ProfileName))
	return errors.Join(a.writeScenario(r, dir, starter.WalkerTraits), r.write(empty))
}

func (a *app) writeScenario(r *initResult, dir string, traits sim.Traits) error {
	file, err := starter.Scenario(dir, a.Program, traits)
	if err != nil {
		return err
	}
	return r.write(file)
}

// initCorpus writes the first scenario and some more files, and approves the scenario's rows.
func (a *app) initCorpus(ctx context.Context, r *initResult, dir string, more ...starter.File) error {
	traits, err := source.Traits(a.Game, nil)
	if err == nil {
		err = a.writeScenario(r, dir, traits)
	}
	if err == nil {
		err = r.write(more...)
	}
	if err != nil {
		return err
	}
	// The profile comes first, since the rules take their limits from it.
	profiled, err := a.opener().Profile(ctx, job.ProfileOptions{Dir: dir, Update: true})
	if err == nil {
		r.Files = append(r.Files, profiled.File)
	} else if ctx.Err() == nil { // the rest is of use without it
		r.Warnings = append(r.Warnings, "the game was not measured: "+err.Error())
		err = r.write(starter.EmptyProfile(filepath.Join(dir, source.ProfileName)))
	}
	if err != nil {
		return err
	}
	first := firstCase(dir)
	result := a.runner(dir, true).Run(ctx, first)
	if r.Findings = result.Findings; result.Status == suite.Updated {
		r.Files = append(r.Files, golden.Path(first.Golden()))
	}
	grow := []string{"grow", filepath.ToSlash(dir)}
	if a.mover.command != "" {
		grow = append(grow, "--cases", "300") // a match on a mover takes several times as long
	}
	r.Next = append(r.Next, a.command("test", filepath.ToSlash(dir)), a.command(grow...), a.command("fuzz"))
	return failure(result.Error, nil)
}

func (r *initResult) write(files ...starter.File) error {
	for _, file := range files {
		if err := file.Write(); err != nil {
			return err
		}
		r.Files = append(r.Files, file.Path)
	}
	return nil
}

func (r *initResult) print(w io.Writer) {
	for _, file := range r.Files {
		fmt.Fprintln(w, "wrote", filepath.ToSlash(file))
	}
	r.printRemarks(w)
	if r.Findings.Print(w); len(r.Findings) > 0 {
		fmt.Fprintln(w, "\nA case with a finding gets no golden. Mend the game or the scenario, then run test with --update.")
	}
	fmt.Fprintf(w, "\nNext:\n  %s\n", strings.Join(r.Next, "\n  "))
}
