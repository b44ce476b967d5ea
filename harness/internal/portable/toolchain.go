// Package portable checks that a game gives the same bits on every CPU: by reading what the compiler made of it, and
// by running it on each target that this machine can run.
package portable

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/retick/retick/harness/internal/built"
	"github.com/retick/retick/internal/child"
)

// Target is a CPU to build for, and a way to run the build.
type Target struct {
	Name string
	arch string
	// level is GOAMD64.
	level string
	// fuses says that the compiler may turn a*b+c into one instruction.
	fuses bool
	// debug is GODEBUG at run time.
	debug string
}

// Targets are those on which Go is known to give different floats. The standard library picks its code for math.Exp by
// the CPU that it finds, so one binary is run twice.
var Targets = []Target{
	{Name: "amd64-v1", arch: "amd64", level: "v1"},
	{Name: "amd64-v1-nofma", arch: "amd64", level: "v1", debug: "cpu.fma=off"},
	{Name: "amd64-v3", arch: "amd64", level: "v3", fuses: true},
	{Name: "arm64", arch: "arm64", fuses: true},
}

// binary names the build, which two targets may share.
func (t Target) binary(dir string) string {
	return filepath.Join(dir, t.arch+t.level+".exe")
}

func (t Target) goCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := child.Command(ctx, "go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+runtime.GOOS, "GOARCH="+t.arch, "GOAMD64="+t.level)
	return cmd
}

// program returns how to run the build here, or why it can't be.
func (t Target) program(dir string) (built.Program, error) {
	p := built.Program{Command: []string{t.binary(dir)}, Env: append(os.Environ(), "GODEBUG="+t.debug)}
	if t.arch == runtime.GOARCH && (t.level != "v3" || cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI2) {
		return p, nil
	}
	emulator := map[string]string{"amd64": "qemu-x86_64", "arm64": "qemu-aarch64"}[t.arch]
	for _, name := range []string{emulator, emulator + "-static"} {
		if path, err := exec.LookPath(name); err == nil && runtime.GOOS == "linux" {
			p.Command = []string{path, "-cpu", "max", t.binary(dir)}
			return p, nil
		}
	}
	return p, fmt.Errorf("this machine can't run it; on Linux, install %s (Debian's qemu-user)", emulator)
}

const retick = "github.com/retick/retick/"

// goPackage is the part of go list's answer that is needed.
type goPackage struct {
	ImportPath, Name, Dir string
	Standard              bool
	GoFiles, Imports      []string
}

// gamePackages returns the code that can feed the simulation: the main package and all that it imports, but for the
// standard library and what retick uses to record and judge.
func gamePackages(ctx context.Context, t Target, main string) ([]goPackage, error) {
	cmd := t.goCommand(ctx, "list", "-deps", "-json=ImportPath,Name,Dir,Standard,GoFiles,Imports", "--", main)
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("listing the package %s: %w\n%s", main, err, strings.TrimSpace(stderr.String()))
	}
	var all []goPackage
	for decoder := json.NewDecoder(strings.NewReader(stdout.String())); decoder.More(); {
		all = append(all, goPackage{})
		if err := decoder.Decode(&all[len(all)-1]); err != nil {
			return nil, err
		}
	}
	if len(all) == 0 || all[len(all)-1].Name != "main" {
		return nil, fmt.Errorf("%s is not a program: give the package that calls harness.Main", main)
	}
	// Each package is listed after all that it imports.
	imported := map[string]bool{all[len(all)-1].ImportPath: true}
	var game []goPackage
	for _, p := range slices.Backward(all) {
		folder, ours := strings.CutPrefix(p.ImportPath, retick)
		ours = ours && !strings.HasPrefix(folder, "examples/") && p.Name != "main"
		if ours && !simulates(folder) || !ours && (p.Standard || !imported[p.ImportPath]) {
			continue
		}
		game = append(game, p)
		for _, path := range p.Imports {
			imported[path] = imported[path] || !ours
		}
	}
	return game, nil
}

func simulates(folder string) bool {
	top, _, _ := strings.Cut(folder, "/")
	return top == "sim" || top == "replay" || top == "internal"
}

// The compiler's flags for a listing that places inlined code at its own lines, and at its outermost caller's.
const (
	innermost = "-S"
	outermost = "-S=2"
)

// build compiles the game for a target, and returns the instructions of the packages given.
func build(ctx context.Context, t Target, main, dir string, listed []goPackage, flag string) ([]instruction, error) {
	args := []string{"build", "-trimpath=false", "-o", t.binary(dir)}
	for _, p := range listed {
		args = append(args, "-gcflags="+p.ImportPath+"="+flag)
	}
	assembly, err := built.Output(ctx, t.goCommand(ctx, append(args, "--", main)...))
	if err != nil && listed != nil {
		// The compiler's own complaint is lost in the listing.
		if _, plain := build(ctx, t, main, dir, nil, flag); plain != nil {
			return nil, plain
		}
	}
	if err != nil {
		return nil, fmt.Errorf("building %s for %s: %w", main, t.Name, err)
	}
	return readAssembly(assembly, t.binary(dir)), nil
}
