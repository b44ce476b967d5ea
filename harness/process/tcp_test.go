//go:build unix

package process_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/retick/retick/harness/process"
	"github.com/retick/retick/sim/geom"
)

func TestAMoverOverTCPPlaysAllRoles(t *testing.T) {
	log := new(journal)
	m, err := process.Start(t.Context(), "tcp:"+command(), process.Options{Log: log})
	if err != nil {
		t.Fatal(err)
	}
	_, last := pass(t, m.Game(), teleported)
	if m.Close(); last["b/a"].Pos.Dist(geom.V(1, 2, 3)) > 0.01 {
		t.Errorf("b sees a at %v", last["b/a"].Pos)
	}
	assertGone(t, log.String())
}

func TestAMoverThatFailsOverTCPLeavesNoProcess(t *testing.T) {
	for quirk, want := range map[string]string{
		"connect=hang": "did not connect within 2s to the address in $RETICK_CONNECT",
		"connect=exit": "ended before it connected, with exit status 3",
		"connect=fork": "ended before it connected",
		"step=hang":    "did not answer step within 2s",
		"step=flood":   "longer than 16 MB",
		"step=exit":    "ended during step, with exit status 3",
		"step=deaf":    "closed its output during step",
	} {
		t.Run(quirk, func(t *testing.T) {
			t.Parallel()
			log, limit := new(journal), time.Minute
			if strings.HasSuffix(quirk, "hang") {
				limit = 2 * time.Second
			}
			m, err := process.Start(t.Context(), "tcp:"+command("once", quirk), process.Options{Log: log, StartLimit: limit, StepLimit: limit})
			got := fmt.Sprint(err)
			if err == nil {
				report, _, err := judge(t.Context(), m.Game(), parse(t, m.Game(), glide))
				got = fmt.Sprint(report, err)
				m.Close()
			}
			if !strings.Contains(got, want) {
				t.Errorf("got %s, want %q", got, want)
			}
			assertGone(t, log.String())
		})
	}
}

// editor waits for an invitation in a file, as a program that is running already would.
func editor(t *testing.T, file string) (invitation string) {
	t.Helper()
	await(t, "the invitation", func() bool {
		text, _ := os.ReadFile(file)
		invitation = string(text)
		return strings.HasSuffix(invitation, "\n")
	})
	return invitation
}

func attached(t *testing.T, before func(file, invitation string)) *process.Mover {
	t.Helper()
	file, started := filepath.Join(t.TempDir(), "address"), make(chan *process.Mover)
	go func() {
		m, err := process.Start(t.Context(), "attach:"+file, process.Options{})
		if err != nil {
			t.Error(err)
		}
		started <- m
	}()
	invitation := editor(t, file)
	before(file, invitation)
	conn, err := dial(invitation)
	if err != nil {
		t.Fatal(err)
	}
	go talk(conn, conn, map[string]string{"hello": greeting})
	m := <-started
	if m == nil {
		t.FailNow()
	}
	t.Cleanup(m.Close)
	if _, err := os.Stat(file); err == nil {
		t.Error("the invitation was left behind")
	}
	return m
}

func TestOnlyThePeerWithTheTokenIsServed(t *testing.T) {
	var address string
	var strangers []net.Conn
	attached(t, func(file, invitation string) {
		address, _, _ = strings.Cut(invitation, " ")
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 || !strings.HasPrefix(address, "127.0.0.1:") {
			t.Fatalf("the invitation %q is in %v, %v", invitation, info, err)
		}
		for _, greeting := range []string{"", "short\n", strings.Repeat("A", 26) + "\n"} {
			conn, err := net.Dial("tcp", address)
			if err != nil {
				t.Fatal(err)
			}
			fmt.Fprint(conn, greeting)
			strangers = append(strangers, conn)
		}
	})
	for _, conn := range strangers {
		if got, _ := io.ReadAll(conn); len(got) > 0 {
			t.Errorf("a stranger was sent %q", got)
		}
		conn.Close()
	}
}

func TestAnAttachedMoverServesEveryNodeAndLevelOnOneConnection(t *testing.T) {
	game := attached(t, func(string, string) {}).Game()
	var matches sync.WaitGroup
	for speed := range 3 {
		sc := parse(t, game, teleported+fmt.Sprintf("[tuning]\nspeed = %d\n", speed+1))
		matches.Go(func() {
			report, last, err := judge(t.Context(), game, sc)
			if row := last["a/a"]; err != nil || !report.Passed() || row.Extra.Number("steps") != float64(row.Move) {
				t.Errorf("error %v, report %+v, last row %+v", err, report, row)
			}
		})
	}
	matches.Wait()
}

func TestAttachingReplacesNoFileAndDoesNotWaitForEver(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "notes"), []byte("mine\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"notes": "notes exists", "address": "no mover connected within 20ms"} {
		_, err := process.Start(t.Context(), "attach:"+name, process.Options{Dir: dir, StartLimit: 20 * time.Millisecond})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", name, err, want)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("the folder has %v", left)
	}
}
