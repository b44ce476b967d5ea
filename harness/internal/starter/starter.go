// Package starter writes a new user's first files: a scenario, and either a Go test or an SDK with a mover on it.
package starter

import (
	"bytes"
	"embed"
	"fmt"
	"go/parser"
	"go/token"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"text/template"

	"github.com/retick/retick/internal/atomicfile"
	"github.com/retick/retick/sim"
)

//go:embed templates
var templates embed.FS

// Stairs is a scenario that shows more than the first one does, for a game that can play it.
//
//go:embed templates/stairs.toml
var Stairs []byte

// File is one that is still to be written.
type File struct {
	Path string
	Text []byte
}

// Free returns an error if one of the paths is taken.
func Free(paths ...string) error {
	for _, path := range paths {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists, so nothing was written: use another folder", path)
		}
	}
	return nil
}

// Write makes the file and its folder. It never replaces one.
func (f File) Write() error {
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil {
		return err
	}
	file, err := atomicfile.CreateNew(f.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(f.Text); err != nil {
		return err
	}
	return file.Commit()
}

// fill makes a file from the template of its name.
func fill[T any](path string, values T) (File, error) {
	text, err := template.ParseFS(templates, "templates/"+filepath.Base(path)+".tmpl")
	if err != nil {
		return File{}, err
	}
	var filled bytes.Buffer
	err = text.Execute(&filled, values)
	return File{path, filled.Bytes()}, err
}

// The names of the files in a first corpus.
const (
	ScenarioName = "first.toml"
	GoTestName   = "corpus_test.go"
)

type scenario struct {
	Program string
	// Unit is about a metre, on the game's grid if it has one.
	Unit float64
	// Stop is where a pawn's feet are when it touches a wall at 3 units.
	Stop float64
	// Seconds is enough to reach that wall and come to rest.
	Seconds float64
}

// At returns a coordinate given in units.
func (s scenario) At(units float64) float64 { return units * s.Unit }

// Plus lets a template add.
func (scenario) Plus(a, b float64) float64 { return math.Round((a+b)*1000) / 1000 }

// Scenario returns a first scenario that fits a game's traits. Program is how the user starts retick.
func Scenario(dir, program string, traits sim.Traits) (File, error) {
	s := scenario{Program: program, Unit: 100 * math.Ceil(max(traits.Shape.Radius, 1)/100), Seconds: 2}
	if traits.Grid > 0 {
		s.Unit = traits.Grid * math.Ceil(s.Unit/traits.Grid)
	}
	if s.Stop = s.At(3) - traits.Shape.Radius; traits.MaxSpeed > 0 {
		s.Seconds = math.Ceil(s.Stop/traits.MaxSpeed) + 1
	}
	return fill(filepath.Join(dir, ScenarioName), s)
}

// EmptyProfile returns a profile with no figures. It turns every rule on, and the command profile fills it.
func EmptyProfile(path string) File {
	return File{path, []byte("# What the game was measured to do.\n")}
}

// GoTest returns a test that runs a corpus on this program's game, or on a mover if its command is given. Module is
// retick's own.
func GoTest(dir, module, mover string) (File, error) {
	test := struct {
		// Main is the import path of this program if its game is not the reference, and MoverDir the way from the test's
		// folder to where the mover's command runs.
		Module, Package, Main, Mover, MoverDir string
	}{Module: module, Package: packageName(dir), Mover: mover, MoverDir: wayBack(dir)}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path != module {
		test.Main = info.Path
	}
	return fill(filepath.Join(dir, GoTestName), test)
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

// wayBack returns the path from a folder to the present one.
func wayBack(dir string) string {
	here, _ := filepath.Abs(".")
	dir, _ = filepath.Abs(dir)
	if back, err := filepath.Rel(dir, here); err == nil {
		here = back
	}
	return filepath.ToSlash(here)
}

// InModule reports whether a folder is, or would be, part of a Go module.
func InModule(dir string) bool {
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
