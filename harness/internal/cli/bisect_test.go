//go:build unix

package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/retick/retick/harness/job"
)

// history is a repository whose "code" is a file of flags, and whose build wraps retick in those. That keeps 64
// commits quick; the long tests bisect real Go.
type history struct {
	t   *testing.T
	dir string
}

const (
	wrapBuild = `test ! -e broken && printf '#!/bin/sh\nexec retick "$@" %s\n' "$(cat flags)" > "$RETICK_OUT" && chmod +x "$RETICK_OUT"`
	// The pawn jumps on the spot, which gravity alone decides, and from 1 s runs at a step of 30 cm.
	jumpThenStep = `seconds = 2
		box = [{min = [-900, -900, -20], max = [2000, 900, 0]}, {min = [200, -900, 0], max = [2000, 900, 30]}]
		[[player]]
		name = "a"
		at = [0, 0, 2.15]
		script = [{time = 0, jump = true}, {time = 1, forward = 1}]
		`
	endsOnTheStep = "[[expect]]\nentity = 'a'\nfrom = 1.9\nz = [31, 33]\n"
)

func (h history) sh(script string) string {
	h.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = h.dir
	cmd.Env = append(os.Environ(), "GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t",
		"GIT_COMMITTER_EMAIL=t@example.com", "GIT_CONFIG_GLOBAL="+os.DevNull)
	out, err := cmd.CombinedOutput()
	if err != nil {
		h.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// newHistory changes gravity in commit 10 and plants the bug in commit 41.
func newHistory(t *testing.T, broken string) history {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	h := history{t, t.TempDir()}
	h.sh(`git init -q .; touch flags
		for n in $(seq 64); do
			case $n in 10) printf ' --set tuning.gravity=1000' >> flags;; 41) printf ' --set tuning.max_step=20' >> flags;; esac
			case $n in ` + broken + `) touch broken;; *) rm -f broken;; esac
			git add -A; git commit -q --allow-empty -m "commit $n"
		done
		echo unsaved > notes`)
	return h
}

type bisected struct {
	Commit   struct{ Subject string }
	Range    []struct{ Subject string }
	Steps    []struct{ Subject, Verdict string }
	Later    bool
	Error    string
	Findings []struct {
		Tick  int
		Field string
	}
}

func (h history) command(scenario, build string, flags ...string) *exec.Cmd {
	source := filepath.Join(h.t.TempDir(), "case.toml")
	if err := os.WriteFile(source, []byte(scenario), 0o600); err != nil {
		h.t.Fatal(err)
	}
	cmd := exec.Command("retick", append([]string{"bisect", source, "--good", "HEAD~63", "--build", build, "--json"}, flags...)...)
	cmd.Dir = h.dir
	return cmd
}

func (h history) bisect(scenario string, flags ...string) (r bisected) {
	out, _ := h.command(scenario, wrapBuild, flags...).Output()
	if err := json.Unmarshal(out, &r); err != nil {
		h.t.Fatalf("%v: %s", err, out)
	}
	return r
}

const fingerprint = "find . -type f | sort | xargs cksum"

func TestBisectFollowsOneFinding(t *testing.T) {
	t.Parallel()
	h := newHistory(t, "32|48")
	before := h.sh(fingerprint)

	r := h.bisect(jumpThenStep + endsOnTheStep)
	// The capsule meets the edge 33.4 cm before it, and a run from rest covers those 166.6 cm in its 24th tick.
	if r.Commit.Subject != "commit 41" || r.Findings[0].Tick != 60+23 || r.Findings[0].Field != "pos.x" || r.Later {
		t.Errorf("following the expectation: %+v", r)
	}
	if !strings.Contains(fmt.Sprint(r.Steps), "{commit 32 skip}") {
		t.Errorf("nothing was skipped: %v", r.Steps)
	}
	if r := h.bisect(jumpThenStep); r.Commit.Subject != "commit 10" || r.Findings[0].Tick != 0 || !r.Later {
		t.Errorf("following the first difference: %+v", r)
	}
	if r := h.bisect(jumpThenStep, "--field", "pos.x"); r.Commit.Subject != "commit 41" {
		t.Errorf("following a field: %+v", r)
	}
	for flags, want := range map[string]string{"--bad HEAD~60": "nothing to follow", "--bad nowhere": "not a commit", "--bad HEAD~32": "does not build"} {
		if r := h.bisect(jumpThenStep, strings.Fields(flags)...); !strings.Contains(r.Error, want) {
			t.Errorf("%s: %q", flags, r.Error)
		}
	}
	if h.sh(fingerprint) != before {
		t.Error("the checkout changed")
	}
}

// The mover exists only where it has been built, and has a setting that the source needs.
func TestBisectBuildsEachCommitsMover(t *testing.T) {
	t.Parallel()
	h := newHistory(t, "32")
	mover := filepath.Join(t.TempDir(), "mover.sh")
	err := os.WriteFile(mover, []byte(`x=0; case "$FLAGS" in *max_step*) x=1;; esac
while read -r line; do
	id=${line#*'"id":'}; pose='{"pos":['$x',0,0],"vel":[0,0,0]}'
	case "$line" in
	*'"op":"hello"'*) body=',"protocol":1,"name":"post","limits":{"radius":30,"height":180},"settings":[{"name":"own","default":0,"max":1}]';;
	*'"op":"spawn"'*) body=',"pose":'$pose;;
	*'"op":"step"'*) body=',"poses":['$pose']';;
	*) body=;;
	esac
	echo '{"reply":'${id%%[,\}]*}$body'}'
done`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	cmd := h.command("seconds = 0.1\ntuning.own = 1\nplayer = [{name = 'a', at = [0, 0, 0]}]",
		`test ! -e broken && cp flags built && cp `+mover+` "$RETICK_OUT"`,
		"--mover", `FLAGS=$(cat built) sh "$RETICK_OUT"`, "--repo", h.dir, "--rule", "difference")
	cmd.Dir = t.TempDir()
	out, _ := cmd.Output()
	var r bisected
	if err := json.Unmarshal(out, &r); err != nil || r.Commit.Subject != "commit 41" || r.Findings[0].Field != "pos.x" {
		t.Errorf("%v: %s", err, out)
	}
}

func TestBisectGivesARangeAndSurvivesAnInterrupt(t *testing.T) {
	t.Parallel()
	h := newHistory(t, "40|41")
	if r := h.bisect(jumpThenStep + endsOnTheStep); fmt.Sprint(r.Range) != "[{commit 40} {commit 41} {commit 42}]" || r.Findings[0].Field != "pos.x" {
		t.Errorf("%+v", r)
	}

	before, scratch, started := h.sh(fingerprint), t.TempDir(), filepath.Join(t.TempDir(), "started")
	cmd := h.command(jumpThenStep, "touch "+started+"; sleep 600")
	cmd.Env = append(os.Environ(), "TMPDIR="+scratch)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(started); err == nil {
			break
		}
	}
	_ = cmd.Process.Signal(syscall.SIGINT)
	_ = cmd.Wait()
	if left, _ := os.ReadDir(scratch); cmd.ProcessState.ExitCode() != 2 || len(left) > 0 || h.sh(fingerprint) != before {
		t.Errorf("%v, leaving %v", cmd.ProcessState, left)
	}
}

func TestBisectNamesTheSameCommitInPartialAndShallowClones(t *testing.T) {
	t.Parallel()
	origin := newHistory(t, "0")
	origin.sh("git config uploadpack.allowFilter true; git config uploadpack.allowAnySHA1InWant true")
	for flag, good := range map[string]string{"--filter=tree:0": ":/commit 39", "--depth=2": "HEAD~25"} {
		h := history{t, t.TempDir()}
		h.sh("git clone -q " + flag + " file://" + origin.dir + " .")
		if r := h.bisect(jumpThenStep+endsOnTheStep, "--good", good, "--bad", "origin/HEAD"); r.Commit.Subject != "commit 41" {
			t.Errorf("%s: %+v", flag, r)
		}
	}
}

func TestBisectFromGo(t *testing.T) {
	t.Parallel()
	h, name := newHistory(t, "0"), filepath.Join(t.TempDir(), "case.toml")
	must(t, os.WriteFile(name, []byte(jumpThenStep+endsOnTheStep), 0o600))
	found, err := open(t, name, "").Bisect(t.Context(), job.BisectOptions{Dir: h.dir, Good: "HEAD~26", Bad: "HEAD~22", Build: wrapBuild})
	must(t, err)
	if found.Culprits[0].Subject != "commit 41" || found.Before.Subject != "commit 40" || found.Change.Field != "pos.x" {
		t.Errorf("got %+v", found)
	}
}
