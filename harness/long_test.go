//go:build long && unix

package harness_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// These tests run the Go toolchain many times, so they have a command of their own: go test -tags long -run Long ./harness

// shell runs a script in a folder, with $RETICK set to this module's root, and returns its standard output.
func shell(t *testing.T, dir, script string) string {
	t.Helper()
	root, _ := filepath.Abs("..")
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(os.Environ(), "RETICK="+root, "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s\n%v\n%s%s", script, err, out, &stderr)
	}
	return string(out)
}

func decode[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}

// TestLongBisect searches 64 commits of retick itself. Commit 10 changes gravity, commit 41 halves the step height, and
// commits 32 and 48 don't compile.
func TestLongBisect(t *testing.T) {
	dir := t.TempDir()
	out := shell(t, dir, `
		git -C "$RETICK" ls-files -z '*.go' '*.s' go.mod go.sum harness | (cd "$RETICK"; xargs -0 tar -c) | tar -x
		cat > ../step.toml <<-END
			seconds = 2
			box = [{min = [-900, -900, -20], max = [2000, 900, 0]}, {min = [200, -900, 0], max = [2000, 900, 30]}]
			player = [{name = "a", at = [0, 0, 2.15], script = [{time = 0, jump = true}, {time = 1, forward = 1}]}]
			expect = [{entity = "a", from = 1.9, z = [31, 33]}]
		END
		edit() { sed -E "$1" sim/pawn/tuning.go > edited; ! cmp -s edited sim/pawn/tuning.go; mv edited sim/pawn/tuning.go; }
		git init -q .
		for n in $(seq 64); do
			case $n in 10) edit '/"gravity"/s/980/1000/';; 41) edit '/"max_step"/s/35/17/';; esac
			case $n in 32|48) echo 'package pawn; var _ = missing' > sim/pawn/broken.go;; *) rm -f sim/pawn/broken.go;; esac
			git add -A; git commit -q --allow-empty -m "commit $n"
		done
		go build -C "$RETICK" -o "$PWD/../retick" ./cmd/retick
		../retick bisect ../step.toml --good HEAD~63 --bad HEAD --json || test $? = 1
		test -z "$(git status --porcelain)"`)
	r := decode[struct {
		Commit   struct{ Subject string }
		Steps    []struct{ Subject, Verdict string }
		Findings []struct {
			Tick  int
			Field string
		}
	}](t, out)
	// The capsule meets the edge 33.4 cm before it, and a run from rest covers those 166.6 cm in its 24th tick.
	if fmt.Sprint(r.Commit, r.Findings) != "{commit 41} [{83 pos.x}]" || !strings.Contains(fmt.Sprint(r.Steps), "{commit 32 skip}") {
		t.Error(out)
	}
}

const wobbler = `package main

import (
	"math"

	"github.com/retick/retick/harness"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/netcode"
)

type puck struct{ p, v float64 }

func step(_ int, s *puck, m *sim.Move) {
	dt := m.Dt.Seconds()
	s.v = math.Sin(s.p) + 7.7
	s.p += s.v * dt
}

func unused(a, b float64) float64 { return a*b + math.Exp(a) }

func main() {
	harness.Main(netcode.NewGame(sim.Mover[int, puck]{
		Name:     "wobbler",
		Traits:   func(sim.Settings) sim.Traits { return sim.Traits{Shape: sim.Shape{Radius: 1, Height: 2}} },
		NewWorld: func(*sim.Level, sim.Settings) (int, error) { return int(math.Sqrt(4)), nil },
		Spawn:    func(int, *sim.Player) puck { return puck{} },
		Step:     step,
		Pose:     func(_ int, s *puck) sim.Pose { return sim.Pose{Pos: geom.V(s.p*1.1, 0, 0).Add(geom.V(s.v, 0, 0))} },
	}))
}
`

func TestLongPortable(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, `
		sed 's|^module .*|module example.com/wobbler|' "$RETICK/go.mod" > go.mod; cp "$RETICK/go.sum" .
		go mod edit -require github.com/retick/retick@v0.0.0 -replace "github.com/retick/retick=$RETICK"
		printf 'seconds = 5\nplayer = [{name = "a", at = [0, 0, 0]}]' > wobble.toml`)
	check := func(code string) string {
		if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(code), 0o600); err != nil {
			t.Fatal(err)
		}
		return shell(t, dir, "go run . portable wobble.toml 2>&1 || true")
	}
	out := check(wobbler)
	for _, want := range []string{"main.go:16: math.Sin\n", "main.go:17: fused multiply-add\n", "main.go:29: fused multiply-add\n", " 3 lines that can differ", "1 of 1 differ from amd64-v1"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
	advice := strings.NewReplacer("s.v = math.Sin(s.p) + 7.7", "sin, _ := geom.SinCos(geom.Degrees(s.p)); s.v = sin + 7.7", "s.v * dt", "float64(s.v * dt)",
		"s.p*1.1", "float64(s.p*1.1)")
	if out := check(advice.Replace(wobbler)); !strings.Contains(out, "every bit equal") || strings.Contains(out, "exit status") {
		t.Errorf("after following the advice:\n%s", out)
	}
}
