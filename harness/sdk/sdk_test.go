//go:build unix

package sdk_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/harness/internal/cli"
	"github.com/retick/retick/harness/sdk"
	"github.com/retick/retick/sim"
)

// language says how the game in testdata is built and run, from a folder that holds a copy of this one.
type language struct {
	name, tool, build, mover string
	// play and attach are commands that take their file in $FILE.
	play, attach string
}

const godot = "godot3-server --path gdscript --fixed-fps 60 -s probe.gd"

var languages = []language{
	{"c", "cc", "cc -o probe testdata/probe.c", "./probe", `./probe play "$FILE"`, `./probe attach "$FILE"`},
	{
		"csharp", "mcs", "mcs -out:probe.exe csharp/Retick.cs testdata/Probe.cs", "mono probe.exe",
		`mono probe.exe play "$FILE"`, `mono probe.exe attach "$FILE"`,
	},
	{
		"gdscript", "godot3-server", "cp testdata/probe.gd gdscript", "tcp:" + godot,
		`PROBE_COMMAND=play PROBE_FILE="$FILE" ` + godot, `PROBE_FILE="$FILE" ` + godot,
	},
	{"js", "node", "true", "node testdata/probe.mjs", `node testdata/probe.mjs play "$FILE"`, `node testdata/probe.mjs attach "$FILE"`},
}

// TestMain lets the test binary be retick, for commands that start that program again.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || strings.HasPrefix(os.Args[1], "-test.") {
		os.Exit(m.Run())
	}
	config := cli.Config{Game: &sim.Game{Name: "other"}, Program: "retick", Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(cli.Run(context.Background(), config, os.Args[1:]))
}

// folder is where a test's commands run.
type folder struct {
	*testing.T
	dir string
}

// eachLanguage skips a language whose tools are missing, unless RETICK_TEST_ALL_SDKS is set.
func eachLanguage(t *testing.T, test func(folder, language)) {
	for _, l := range languages {
		t.Run(l.name, func(t *testing.T) {
			if _, err := exec.LookPath(l.tool); err != nil && os.Getenv("RETICK_TEST_ALL_SDKS") == "" {
				t.Skip(err)
			}
			t.Parallel()
			test(folder{t, t.TempDir()}, l)
		})
	}
}

func (f folder) buildProbe(l language) {
	f.Helper()
	if err := errors.Join(os.CopyFS(f.dir, sdk.Files), os.CopyFS(filepath.Join(f.dir, "testdata"), os.DirFS("testdata"))); err != nil {
		f.Fatal(err)
	}
	f.shell(l.build)
}

func (f folder) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(f.Context(), program, args...)
	cmd.Dir = f.dir
	cmd.Env = append(cmd.Environ(), "HOME="+f.dir, "XDG_DATA_HOME=", "XDG_CONFIG_HOME=", "XDG_CACHE_HOME=")
	return cmd
}

func (f folder) shell(line string) string {
	f.Helper()
	out, err := f.command("sh", "-ec", line).CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

// retick runs a command, and demands its exit status and a piece of its output.
func (f folder) retick(status int, want string, args ...string) string {
	f.Helper()
	self, _ := os.Executable() // if it is missing, running it says so
	cmd := f.command(self, args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || !bytes.Contains(out, []byte(want)) {
		f.Fatalf("retick %q gave %v and\n%s\nwant status %d and %q", args, err, out, status, want)
	}
	return string(out)
}

func (f folder) conforms(mover string) {
	f.Helper()
	out := f.retick(0, "", "conform", "--mover", mover)
	// The game is too crude for triangles.
	if strings.Count(out, "passed") != 10 || strings.Contains(out, "warning") {
		f.Errorf("conform gave\n%s", out)
	}
}

func TestEverySDKConforms(t *testing.T) {
	eachLanguage(t, func(f folder, l language) {
		f.buildProbe(l)
		f.conforms(l.mover)
	})
}

func TestInitWithoutTheToolsSaysHowToGoOn(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	f := folder{t, t.TempDir()}
	f.retick(2, `the nearest is "csharp"`, "init", "--lang", "unity")
	f.retick(0, "retick test corpus --update --mover 'mono Mover.exe'", "init", "--lang", "csharp")
	f.retick(2, "first.toml exists, so nothing was written", "init", "--lang", "js")
	if left, _ := os.ReadDir(f.dir); len(left) != 4 {
		t.Errorf("the folder has %v", left)
	}
}
