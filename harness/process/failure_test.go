//go:build unix

package process_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/retick/retick/harness/process"
)

var pidLine = regexp.MustCompile(`(?m)^pid (\d+)`)

// assertGone demands that every process that logged its pid has ended. An orphan may wait a while to be reaped.
func assertGone(t *testing.T, log string) {
	t.Helper()
	pids := pidLine.FindAllStringSubmatch(log, -1)
	if len(pids) == 0 {
		t.Fatal("no process started")
	}
	for _, match := range pids {
		pid, _ := strconv.Atoi(match[1])
		await(t, "the end of process "+match[1], func() bool {
			stat, _ := os.ReadFile("/proc/" + match[1] + "/stat")
			return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func TestACrashOrAHangIsAFinding(t *testing.T) {
	for _, c := range []struct {
		quirk, kind, says string
		tick              int64
	}{
		{"step=exit", "crash", "during step, with exit status 3", 30},
		{"step=exit", "crash", "assertion failed", 30},
		{"step=fork", "crash", "exit status 3", 30},
		{"step=deaf", "crash", "during step", 30},
		{"level=exit", "crash", "during level", 0},
		{"step=hang", "runaway loop", "did not answer step within 3s its last output:", 30},
		{`step={"reply":#,"poses":[{"pos":[NaN,0,0],"vel":[0,-inf,null]}]}`, "not finite", "pos.x", 30},
	} {
		t.Run(c.quirk, func(t *testing.T) {
			t.Parallel()
			log := new(journal)
			m := start(t, process.Options{Log: log, StepLimit: 3 * time.Second}, c.quirk)
			report, _, err := judge(t.Context(), m.Game(), parse(t, m.Game(), glide))
			if err != nil || len(report.Findings) == 0 {
				t.Fatalf("error %v, report %+v", err, report)
			}
			f := report.Findings[0]
			if f.Rule != "finite" || f.Kind != c.kind || f.Tick != c.tick || f.Node == "" || !strings.Contains(f.Message+" "+f.Cause, c.says) {
				t.Errorf("got %+v, want %s at tick %d saying %q", f, c.kind, c.tick, c.says)
			}
			if c.tick > 0 {
				pass(t, m.Game(), strings.Replace(glide, ", jump = true", "", 1))
			}
			m.Close()
			assertGone(t, log.String())
		})
	}
}

func TestNonsenseIsAnError(t *testing.T) {
	for _, c := range [][2]string{
		{`step={"reply":#,"poses":[]}`, "one entry for each move: 1, not 0"},
		{`step={"reply":#,"poses":[{"pos":[1,2],"vel":[0,0,0]}]}`, "three numbers"},
		{`step={"reply":#,"poses":[{"pos":[1,2,"x"]}]}`, `"poses.pos" can't be`},
		{`step={"reply":#,"poses":`, "not one line of valid JSON"},
		{`step={"reply":9999}`, "must be the request's id"},
		{`step={"reply":#,"error":"no jumping"}`, "refused step: no jumping"},
		{"step=flood", "longer than 16 MB"},
		{`spawn={"reply":#}`, `reply to spawn: it has no "pose"`},
		{`save={"reply":#}`, `it has no "state"`},
		{"reset=exit", "ended during reset"},
	} {
		t.Run(c[0], func(t *testing.T) {
			t.Parallel()
			log := new(journal)
			m := start(t, process.Options{Log: log}, c[0])
			_, _, err := judge(t.Context(), m.Game(), parse(t, m.Game(), glide))
			if err == nil || !strings.Contains(err.Error(), c[1]) || !strings.Contains(err.Error(), "its last output:") {
				t.Errorf("got %v, want %q", err, c[1])
			}
			m.Close()
			assertGone(t, log.String())
		})
	}
}

func TestAMoverThatDoesNotStart(t *testing.T) {
	for line, want := range map[string]string{
		"./no-such-program":                             "exit status 127",
		command("hello=exit"):                           "assertion failed",
		command(`hello={"reply":#,"protocol":2,"x":1}`): `"protocol" is 2, and this retick speaks 1`,
	} {
		if _, err := process.Start(t.Context(), line, process.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", line, err, want)
		}
	}
	_, err := process.Start(t.Context(), command("hello=hang"), process.Options{StartLimit: 50 * time.Millisecond})
	if err == nil || !strings.Contains(err.Error(), "did not answer hello within 50ms") {
		t.Errorf("a slow start gave %v", err)
	}
}

func TestCancellingEndsAHungMover(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	log := new(journal)
	m, err := process.Start(ctx, command("step=hang"), process.Options{Log: log, StepLimit: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	sc, ended := parse(t, m.Game(), glide), make(chan error)
	go func() {
		_, _, err := judge(ctx, m.Game(), sc)
		ended <- err
	}()
	await(t, "the hang", func() bool { return strings.Contains(log.String(), "thinking") })
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the match ended with %v", err)
	}
	assertGone(t, log.String())
}

func TestAHungMoverDoesNotOutliveAKilledOwner(t *testing.T) {
	owner := exec.CommandContext(t.Context(), os.Args[0], "owner", "step=hang")
	out, err := owner.StdoutPipe()
	if err = errors.Join(err, owner.Start()); err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	for lines := bufio.NewScanner(out); lines.Scan() && lines.Text() != "thinking"; {
		fmt.Fprintln(&log, lines.Text())
	}
	if err := owner.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = owner.Wait() // it was killed
	assertGone(t, log.String())
}
