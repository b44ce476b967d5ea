//go:build unix

package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// post is a mover that stands at the X of its argument.
const post = `while read -r line; do
	id=${line#*'"id":'}; pose='{"pos":['$1',0,0],"vel":[0,0,0]}'
	case "$line" in
	*'"op":"hello"'*) body=',"protocol":1,"name":"post","limits":{"tick_hz":10,"radius":30,"height":180}';;
	*'"op":"spawn"'*) body=',"pose":'$pose;;
	*'"op":"step"'*)
		poses=$pose; rest=${line#*'"pawn"'}
		while case "$rest" in *'"pawn"'*) true;; *) false;; esac; do poses=$poses,$pose; rest=${rest#*'"pawn"'}; done
		body=',"poses":['$poses']';;
	*) body=;;
	esac
	echo '{"reply":'${id%%[,\}]*}$body'}'
done`

type compared struct {
	Error    string
	Findings []struct{ Rule, Field, Case, Command string }
	Against  struct{ Differing int }
	Known    int
}

func (h history) fuzz(status int, args ...string) (r compared) {
	h.t.Helper()
	cmd := exec.Command("retick", append([]string{"fuzz", "--json", "--seed", "1", "--cases", "2", "--workers", "1"}, args...)...)
	cmd.Dir = h.dir
	out, _ := cmd.Output()
	if err := json.Unmarshal(out, &r); err != nil || cmd.ProcessState.ExitCode() != status {
		h.t.Fatalf("fuzz %q: status %d, want %d: %s", args, cmd.ProcessState.ExitCode(), status, out)
	}
	return r
}

func (h history) write(name, text string) {
	must(h.t, os.WriteFile(filepath.Join(h.dir, name), []byte(text), 0o700))
}

func TestFuzzAgainstAProgram(t *testing.T) {
	t.Parallel()
	h := history{t, t.TempDir()}
	// The first release can only be asked to run one case.
	h.write("released", "#!/bin/sh\ntest $1 = play-cases && exit 2\nexec retick \"$@\"\n")
	h.write("stranger", "#!/bin/sh\necho hello\n")
	for _, program := range []string{"retick", "released"} {
		if r := h.fuzz(0, "--against", program); r.Against.Differing > 0 {
			t.Errorf("%s: %+v", program, r)
		}
	}
	for args, want := range map[string]string{
		"--against stranger": "doesn't run as a build", "--against nowhere": "no such program, nor revision", "--tolerance 1": "give --against",
		"--against-mover false":              "the other mover, false, doesn't start",
		"--against retick --against-mover x": "not both", "--against retick --tolerance pso=1": `the nearest is "pos`,
	} {
		if r := h.fuzz(2, strings.Fields(args)...); !strings.Contains(r.Error, want) {
			t.Errorf("%s: %q", args, r.Error)
		}
	}
}

func TestFuzzAgainstAMoverAndARevision(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	h := history{t, t.TempDir()}
	h.write("post.sh", post)
	h.sh("git init -q .; echo 0 > x; git add -A; git commit -qm old; echo 3 > x; git commit -qam new")
	const mover = "sh post.sh $(cat x)"
	r := h.fuzz(1, "--mover", mover, "--against", "HEAD~1")
	if r.Against.Differing != 2 || r.Findings[0].Rule != "diff" || r.Findings[0].Field != "pos.x" {
		t.Fatalf("got %+v", r)
	}
	if out := h.sh(r.Findings[0].Command + " || true"); !strings.Contains(out, "differs from HEAD~1") {
		t.Errorf("%s gives\n%s", r.Findings[0].Command, out)
	}
	// The pages of a difference have the other build as their ghost.
	h.fuzz(1, "--mover", mover, "--against", "HEAD~1", "--out", "again", "--report", "pages", "--summary", "s.md")
	if out := h.sh("cat s.md; ls pages"); !strings.Contains(out, "2 of 2 cases differ from HEAD") || !strings.Contains(out, "| they first differ when |") ||
		!strings.Contains(out, "view-again-diff") {
		t.Errorf("the summary and the pages are\n%s", out)
	}
	if out := h.sh("retick view " + r.Findings[0].Case + " --out v.html --against HEAD~1 --mover '" + mover + "' || true"); !strings.Contains(out, `with "HEAD~1" as the ghost`) {
		t.Errorf("view gives\n%s", out)
	}
	if out := h.sh("retick bisect " + r.Findings[0].Case + " --good HEAD~1 --rule diff --mover '" + mover + "' || true"); !strings.Contains(out, " new\n") {
		t.Errorf("bisect gives\n%s", out)
	}
	if r := h.fuzz(0, "--mover", mover, "--against-mover", "sh post.sh 0", "--known", "findings"); r.Known == 0 {
		t.Errorf("got %+v", r)
	}
	h.fuzz(0, "--mover", mover, "--against-mover", "sh post.sh 2.5", "--tolerance", "0.6")
}
