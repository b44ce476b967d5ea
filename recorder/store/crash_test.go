package store

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/internal/fixture"
)

var (
	kept     = fixture.Match{Seed: 1, Ticks: 22}
	doomed   = fixture.Match{Seed: 2, Ticks: 5}
	fresh    = fixture.Match{Seed: 3, Ticks: 70, Lean: true, Noise: 30}
	replaced = fixture.Match{Seed: 4, Ticks: 6}
)

const ticksInASecond = int(time.Second / fixture.Step)

func startingStore() image {
	fs := image{}.mount()
	s := must(storeOn(fs).loaded())
	must(0, errors.Join(record(s, "kept", kept), record(s, "doomed", doomed), s.Close()))
	return imageOf(fs)
}

// session records, removes and imports, and notes what it was told had been done.
type session struct {
	// empty says that it starts with no store, and only records.
	empty bool
	// aborts makes it give up a recording that fails, as a command does; a live server leaves it.
	aborts                                 bool
	ticks                                  int
	begun, committed, removed, overwritten bool
}

func (n *session) run(d *disk) (err error) {
	s, err := storeOn(d).loaded()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	w, err := s.Create("fresh", fresh.Header(), Options{})
	if n.begun = err == nil; err != nil {
		return err
	}
	if n.aborts {
		defer w.Close()
	}
	if n.ticks, err = fresh.Play(w); err == nil {
		err = w.Commit()
	}
	if n.committed = err == nil; err != nil || n.empty {
		return err
	}
	if err = s.Remove("doomed"); err != nil {
		return err
	}
	n.removed = true
	err = s.Import("kept", replaced, Options{Force: true})
	n.overwritten = err == nil
	return err
}

// ticksOf returns how much of a match a recording has, or −1 if there is none, or it is another match.
func ticksOf(t *testing.T, s *Store, name string, m fixture.Match) int {
	t.Helper()
	rec, err := s.Recording(name)
	if errors.Is(err, os.ErrNotExist) || err == nil && rec.Header().Scenario.Seed != m.Seed {
		return -1
	}
	check(t, err)
	ticks, err := m.Within(rec)
	if check(t, err); !rec.Summary().Unfinished && ticks != m.Ticks {
		t.Fatalf("%s is finished, and has %d ticks of %d", name, ticks, m.Ticks)
	}
	return ticks
}

// judge demands that the store holds all that the session was promised, before and after it is next written to.
func (n *session) judge(t *testing.T, left image) {
	t.Helper()
	s, err := storeOn(left.mount()).loaded()
	check(t, err)
	before := n.holds(t, s)
	check(t, s.Import("next", fixture.Match{Ticks: 1}, Options{}))
	if after := n.holds(t, s); after != before {
		t.Fatalf("a write changed the lengths of the recordings from %v to %v", before, after)
	}
	check(t, s.Close())
}

func (n *session) holds(t *testing.T, s *Store) [4]int {
	t.Helper()
	got := [4]int{ticksOf(t, s, "fresh", fresh), ticksOf(t, s, "doomed", doomed), ticksOf(t, s, "kept", kept), ticksOf(t, s, "kept", replaced)}
	switch {
	case n.committed && got[0] != fresh.Ticks, n.begun && !n.aborts && got[0] < max(n.ticks-ticksInASecond, 0):
		t.Fatalf("%+v left %d ticks of its recording", n, got[0])
	case n.aborts && !n.committed && got[0] >= 0:
		t.Fatalf("%+v left a recording that failed", n)
	case n.empty:
	case n.removed && got[1] >= 0, !n.committed && got[1] != doomed.Ticks, got[1] >= 0 && got[1] != doomed.Ticks:
		t.Fatalf("%+v left %d ticks of what it removes", n, got[1])
	case got[2] != kept.Ticks && got[3] != replaced.Ticks, n.overwritten && got[3] < 0, !n.removed && got[2] < 0:
		t.Fatalf("%+v left %d ticks of what it replaces, and %d of the new", n, got[2], got[3])
	}
	return got
}

// eachFault runs a session with fault 0, 1, 2 and so on, until one never comes up. It returns how many did.
func eachFault(t *testing.T, start session, fault func(n int) func(call, bytes int) error, judge func(*testing.T, *session, *disk, error)) int {
	t.Helper()
	files := image{}
	if !start.empty {
		files = startingStore()
	}
	for n := 0; ; n++ {
		session, d := start, &disk{MemFS: files.mount(), fault: fault(n)}
		err := session.run(d)
		if !d.failed {
			check(t, err)
			return n
		}
		if judge(t, &session, d, err); t.Failed() {
			t.Fatalf("at fault %d", n)
		}
	}
}

// crashAtEveryWrite follows each crash with a kill and with a power cut, and returns how many it judged.
func crashAtEveryWrite(t *testing.T) int {
	random, crashes := rand.New(rand.NewPCG(8, 8)), 0
	for _, empty := range []bool{false, true} {
		crashes += 2 * eachFault(t, session{empty: empty}, func(writes int) func(_, _ int) error {
			return func(_, bytes int) error {
				if bytes >= 0 {
					writes--
				}
				if writes < 0 {
					return syscall.EIO
				}
				return nil
			}
		}, func(t *testing.T, n *session, d *disk, _ error) {
			n.judge(t, d.afterKill())
			n.judge(t, d.afterPowerCut(random))
		})
	}
	return crashes
}

func TestACrashAtEveryWrite(t *testing.T) {
	t.Parallel()
	if crashes := crashAtEveryWrite(t); crashes < 200 {
		t.Errorf("only %d crashes were tried", crashes)
	}
}

func TestEachCallFailsInTurn(t *testing.T) {
	t.Parallel()
	reported := 0
	calls := eachFault(t, session{aborts: true}, func(n int) func(_, _ int) error {
		return func(call, _ int) error {
			if call == n {
				return syscall.EIO
			}
			return nil
		}
	}, func(t *testing.T, n *session, d *disk, err error) {
		if errors.Is(err, syscall.EIO) {
			reported++
		} else if !n.overwritten {
			t.Errorf("the session ended with %v", err)
		}
		n.judge(t, d.afterKill())
	})
	if t.Log(calls, "calls,", reported, "reported"); reported < calls*3/4 {
		t.Errorf("only %d failures of %d were reported", reported, calls)
	}
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	for _, aborts := range []bool{false, true} {
		eachFault(t, session{aborts: aborts}, func(n int) func(_, _ int) error {
			room := 2000 * n
			return func(_, bytes int) error {
				if room -= max(bytes, 0); room < 0 && bytes > 0 {
					return syscall.ENOSPC
				}
				return nil
			}
		}, func(t *testing.T, n *session, d *disk, err error) {
			if !errors.Is(err, syscall.ENOSPC) && !n.overwritten {
				t.Errorf("the session ended with %v", err)
			}
			n.judge(t, d.afterKill())
		})
	}
}

var endless = fixture.Match{Ticks: 1 << 20, Noise: 100}

// TestMain lets the test binary be a process that records until it is killed.
func TestMain(m *testing.M) {
	if dir := os.Getenv("RECORD_UNTIL_KILLED"); dir != "" {
		w := must(must(Open(dir)).Create("open", endless.Header(), Options{Force: true}))
		must(endless.Play(recorder.SinkFunc(func(e *recorder.Entry) error {
			if e.Node != "a" {
				fmt.Println(e.Frame.Tick)
			}
			return w.Write(e)
		})))
	}
	m.Run()
}

func TestAKilledProcess(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := must(Open(dir))
	check(t, errors.Join(record(s, "kept", kept), s.Close()))
	for _, name := range []string{"open", "open-unfinished"} {
		child := exec.CommandContext(t.Context(), os.Args[0])
		child.Env = append(os.Environ(), "RECORD_UNTIL_KILLED="+dir)
		lines, ticks := bufio.NewScanner(must(child.StdoutPipe())), -1
		check(t, child.Start())
		for ; lines.Scan(); ticks++ {
			if ticks != 100 {
				continue
			}
			if name == "open" {
				if _, err := Open(dir); !errors.Is(err, ErrLocked) {
					t.Errorf("a store that is in use gave %v", err)
				}
			}
			check(t, child.Process.Kill())
		}
		_ = child.Wait()
		s := must(Open(dir))
		if got := ticksOf(t, s, name, endless); ticks < 100 || got < ticks-ticksInASecond {
			t.Errorf("%d ticks are left of %d", got, ticks)
		}
		wantWhole(t, s, "kept", kept)
		check(t, s.Close())
	}
}
