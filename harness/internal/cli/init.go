package cli

import (
	"context"
	"embed"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"text/template"

	"github.com/spf13/cobra"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/suite"
	"github.com/retick/retick/internal/atomicfile"
)

//go:embed templates
var templates embed.FS

type initResult struct {
	outcome
	Files []string `json:"files"`
	Next  []string `json:"next"`
}

// starter is what the templates are filled from.
type starter struct {
	Program, Module string
	// Package is the Go test's package, and Main the import path of this program if its game is not the reference.
	Package, Main string
	// Mover is the command of --mover, and MoverDir the way from the test's folder to where that runs.
	Mover, MoverDir string
	// Unit is about a metre, on the game's grid if it has one.
	Unit float64
	// Stop is where a pawn's feet are when it touches a wall at 3 units.
	Stop float64
	// Seconds is enough to reach that wall and come to rest.
	Seconds float64
}

// At returns a coordinate given in units.
func (s starter) At(units float64) float64 { return units * s.Unit }

// Plus lets a template add.
func (starter) Plus(a, b float64) float64 { return math.Round((a+b)*1000) / 1000 }

func initCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a first scenario, its golden and a Go test",
		Long: `Write a first scenario, its golden, and a Go test that runs them, into DIR ("corpus" by default).
If one of the files exists, nothing is written.`,
		Example: a.examples("init", "init movement/testdata"),
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := a.init(cmd.Context(), append(args, defaultCorpus)[0])
			if err != nil {
				return err
			}
			return a.show(r, r.print)
		},
	}
}

func (a *app) init(ctx context.Context, dir string) (*initResult, error) {
	s, err := a.starter()
	if err != nil {
		return nil, err
	}
	s.Package, s.Mover, s.MoverDir = packageName(dir), a.mover.command, wayBack(dir)
	first := suite.Case{Name: "first", Path: filepath.Join(dir, "first.toml")}
	test := filepath.Join(dir, "corpus_test.go")
	for _, file := range []string{first.Path, test, first.Golden(), first.Golden() + ".zst"} {
		if _, err := os.Lstat(file); err == nil {
			return nil, fmt.Errorf("%s exists, so nothing was written: name another folder", file)
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	r := &initResult{Files: []string{first.Path, test}, Next: a.nextSteps(dir)}
	for _, file := range r.Files {
		if err := s.write(file); err != nil {
			return nil, err
		}
	}
	result := a.runner(dir, true).Run(ctx, first)
	if r.Findings = result.Findings; result.Status == suite.Updated {
		r.Files = append(r.Files, golden.Path(first.Golden()))
	}
	return r, failure(result.Error, nil)
}

func (a *app) starter() (starter, error) {
	traits, err := source.Traits(a.Game, nil)
	if err != nil {
		return starter{}, err
	}
	s := starter{Program: a.Program, Module: modulePath, Unit: 100 * math.Ceil(max(traits.Shape.Radius, 1)/100), Seconds: 2}
	if traits.Grid > 0 {
		s.Unit = traits.Grid * math.Ceil(s.Unit/traits.Grid)
	}
	if s.Stop = s.At(3) - traits.Shape.Radius; traits.MaxSpeed > 0 {
		s.Seconds = math.Ceil(s.Stop/traits.MaxSpeed) + 1
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path != modulePath {
		s.Main = info.Path
	}
	return s, nil
}

// write fills the template of the file's name. It never replaces a file.
func (s starter) write(path string) error {
	text, err := template.ParseFS(templates, "templates/"+filepath.Base(path)+".tmpl")
	if err != nil {
		return err
	}
	file, err := atomicfile.CreateNew(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := text.Execute(file, s); err != nil {
		return err
	}
	return file.Commit()
}

// packageName returns a name that can stand beside the Go files of a folder.
func packageName(dir string) string {
	files, _ := filepath.Glob(filepath.Join(dir, "*.go")) // a bad pattern only means no neighbours
	for _, file := range files {
		if parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.PackageClauseOnly); err == nil {
			return strings.TrimSuffix(parsed.Name.Name, "_test") + "_test"
		}
	}
	return "corpus_test"
}

func (a *app) nextSteps(dir string) []string {
	steps := []string{a.command("test", filepath.ToSlash(dir))}
	if !inModule(dir) {
		steps = append(steps, "go mod init example.com/game")
	}
	target := filepath.ToSlash(filepath.Clean(dir))
	if !filepath.IsAbs(dir) && !strings.HasPrefix(target, ".") {
		target = "./" + target
	}
	return append(steps, "go mod tidy", finding.Command("go", "test", target))
}

// wayBack returns the path from a folder to the present one.
func wayBack(dir string) string {
	here, _ := filepath.Abs(".")
	dir, _ = filepath.Abs(dir)
	if back, err := filepath.Rel(dir, here); err == nil {
		here = back
	}
	return filepath.ToSlash(here)
}

func inModule(dir string) bool {
	dir, err := filepath.Abs(dir)
	for ; err == nil; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return true
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return false
}

func (r *initResult) print(w io.Writer) {
	for _, file := range r.Files {
		fmt.Fprintln(w, "wrote", filepath.ToSlash(file))
	}
	if r.Findings.Print(w); len(r.Findings) > 0 {
		fmt.Fprintln(w, "\nA case with a finding gets no golden. Mend the game or the scenario, then run test with --update.")
	}
	fmt.Fprintf(w, "\nRun it from here:\n  %s\nor from Go:\n  %s\n", r.Next[0], strings.Join(r.Next[1:], "\n  "))
}
