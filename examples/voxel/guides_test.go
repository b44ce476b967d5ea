//go:build unix

package voxel_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// history makes a copy of this module into a repository, in which one commit of several plants the guides' bug, and
// records a player's match on the result.
const history = `
git init -q .
commit() { git add -A; git commit -q --allow-empty -m "$1"; }
commit "Start the game"; git tag v1.0
commit "Add the menu"
sed 's/p.onGround = stopped && move < 0/p.onGround = stopped/' game/player.go > planted; mv planted game/player.go
commit "Simplify landing"
commit "Add sounds"
go run ./cmd/movetest record testdata/cellar.toml --out report.rtk || test -f report.rtk`

var consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")

// TestGuides runs each command of the guides, and looks for each line of output that they show.
func TestGuides(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	for _, guide := range []string{"go-movers.md", "debugging.md"} {
		t.Run(guide, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(filepath.Join(root, "docs", "guides", guide))
			blocks := consoleBlock.FindAllStringSubmatch(string(text), -1)
			if err != nil || len(blocks) == 0 {
				t.Fatal("no commands to run", err)
			}
			run := newCheckout(t, root)
			for _, block := range blocks {
				for _, step := range strings.Split("\n"+block[1], "\n$ ")[1:] {
					lines := strings.Split(strings.TrimSpace(step), "\n")
					check(t, lines[0], lines[1:], run)
				}
			}
		})
	}
}

func check(t *testing.T, command string, shown []string, run func(string) (string, int)) {
	t.Helper()
	output, status := run(command)
	want := 0
	if strings.Contains("\n"+output, "\nFAIL ") && strings.HasPrefix(command, "movetest ") && len(shown) > 0 {
		want = 1
	}
	if status != want && !strings.Contains(command, " shrink ") {
		t.Fatalf("$ %s\n%sexit status %d", command, output, status)
	}
	for _, line := range shown {
		pattern := "(?m)^" + strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*") + "$"
		if !regexp.MustCompile(pattern).MatchString(output) {
			t.Fatalf("$ %s\n%slacks the line %q", command, output, line)
		}
	}
}

func newCheckout(t *testing.T, root string) func(string) (string, int) {
	dir, bin := t.TempDir(), t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	run := func(script string) (string, int) {
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "GOBIN="+bin, "PATH="+bin+":"+os.Getenv("PATH"), "RETICK="+root, "GIT_CONFIG_GLOBAL="+os.DevNull,
			"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
		output, _ := cmd.CombinedOutput()
		return string(output), cmd.ProcessState.ExitCode()
	}
	if output, status := run(`go mod edit -replace "github.com/retick/retick=$RETICK"` + history); status != 0 {
		t.Fatal(output)
	}
	return run
}
