package starter

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retick/retick/harness/sdk"
	"github.com/retick/retick/internal/child"
	"github.com/retick/retick/internal/nearest"
	"github.com/retick/retick/sim"
)

// Toolchain builds and starts the first mover of a language.
type Toolchain struct {
	// Program must be on the path. Build is a shell command, or "", and Mover the value of --mover.
	Program, Build, Mover string
	language              string
	files                 []string
	// project is written unless there is one already.
	project string
}

var (
	cFiles      = []string{"retick.h", "walker.h", "mover.c"}
	csharpFiles = []string{"Retick.cs", "Walker.cs", "Mover.cs"}
	cMover      = "." + string(filepath.Separator) + "mover"
)

// toolchains has those of each language, the preferred first.
var toolchains = map[string][]Toolchain{
	"c": {
		{Program: "cc", Build: "cc -O2 -o mover mover.c", Mover: cMover, files: cFiles},
		{Program: "gcc", Build: "gcc -O2 -o mover mover.c", Mover: cMover, files: cFiles},
		{Program: "clang", Build: "clang -O2 -o mover mover.c", Mover: cMover, files: cFiles},
	},
	"csharp": {
		{Program: "mcs", Build: "mcs -out:Mover.exe Retick.cs Walker.cs Mover.cs", Mover: "mono Mover.exe", files: csharpFiles},
		{Program: "dotnet", Build: "dotnet build Mover.csproj -o bin", Mover: "dotnet bin/Mover.dll", files: csharpFiles, project: "Mover.csproj"},
	},
	"gdscript": {{
		Program: "godot3-server", Mover: "tcp:godot3-server --fixed-fps 60 -s mover.gd",
		files: []string{"retick.gd", "walker.gd", "mover.gd"}, project: "project.godot",
	}},
	"js": {{Program: "node", Mover: "node mover.mjs", files: []string{"retick.mjs", "walker.mjs", "mover.mjs"}}},
}

var otherNames = map[string]string{
	"c++": "c", "cpp": "c", "unreal": "c", "c#": "csharp", "cs": "csharp", "unity": "csharp", "godot": "gdscript", "gd": "gdscript",
	"javascript": "js", "typescript": "js", "ts": "js", "node": "js",
}

// WalkerTraits are near enough to those of each first mover to write its scenario when it can't be started.
var WalkerTraits = sim.Traits{Shape: sim.Shape{Radius: 30}, MaxSpeed: 600}

// ToolchainFor returns the first toolchain of a language that is installed, or else its preferred one.
func ToolchainFor(language string) (*Toolchain, error) {
	all, known := toolchains[language]
	if !known {
		names := slices.Sorted(maps.Keys(toolchains))
		meant, found := otherNames[strings.ToLower(language)]
		if !found {
			meant = nearest.Name(language, names)
		}
		return nil, fmt.Errorf("--lang is one of %s, not %.64q; the nearest is %q", strings.Join(names, ", "), language, meant)
	}
	t := all[max(0, slices.IndexFunc(all, Toolchain.Installed))]
	t.language = language
	return &t, nil
}

// Installed reports whether the toolchain's program is on the path.
func (t Toolchain) Installed() bool {
	_, err := exec.LookPath(t.Program)
	return err == nil
}

// Files returns the SDK, the small game and the glue between them, for the present folder.
func (t Toolchain) Files() (files []File, err error) {
	names := t.files
	if _, missing := os.Lstat(t.project); t.project != "" && missing != nil {
		names = append(slices.Clip(names), t.project)
	}
	for _, name := range names {
		text, err := fs.ReadFile(sdk.Files, path.Join(t.language, name))
		if err != nil {
			return nil, err
		}
		files = append(files, File{name, text})
	}
	return files, nil
}

// Products names the files that Compile would replace.
func (t Toolchain) Products() []string {
	return map[string][]string{"c": {"mover", "mover.exe"}, "csharp": {"Mover.exe"}}[t.language]
}

// Compile builds the mover in the present folder, if its language needs that.
func (t Toolchain) Compile(ctx context.Context) error {
	if t.Build == "" {
		return nil
	}
	if out, err := child.Shell(ctx, t.Build).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", t.Build, err, out)
	}
	return nil
}
