package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

const delay = 150 * time.Millisecond

// TestMain lets the test binary be the example.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_EXAMPLE") != "" {
		main()
		return
	}
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startServer starts the example as a server with some flags. It also returns a maker of clients with the same flags.
func startServer(t *testing.T, flags ...string) (server *exec.Cmd, address string, command func(...string) *exec.Cmd) {
	t.Helper()
	command = func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), os.Args[0], slices.Concat(flags, args)...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "BE_THE_EXAMPLE=1"), os.Stderr
		return cmd
	}
	server = command("server")
	out, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	return server, strings.TrimSpace(line), command
}

// playMatch runs three processes, and returns what they recorded.
func playMatch(t *testing.T, flags ...string) (files []*rtk.File) {
	t.Helper()
	dir := t.TempDir()
	server, address, command := startServer(t, append([]string{"-dir", dir, "-frames", "150", "-delay", delay.String()}, flags...)...)
	a, b := command("-to", address, "a"), command("-to", address, "b")
	for _, step := range []func() error{a.Start, b.Start, a.Wait, b.Wait, server.Wait} {
		check(t, step())
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.rtk"))
	for _, path := range paths {
		file, err := rtk.Open(path)
		check(t, err)
		t.Cleanup(func() { file.Close() })
		files = append(files, file)
	}
	return files
}

// replayed is what came of replaying one file alone.
type replayed struct {
	replay.Difference
	first sim.Frame
	// airborne says that the first tick has a pawn in the air, and inFlight counts packets that were sent before it.
	airborne bool
	inFlight int
	roles    map[sim.Role]int
}

func replayAlone(t *testing.T, file *rtk.File, sets ...string) (r replayed) {
	t.Helper()
	game := reference.Game()
	sc, err := scenario.Override(file.Header().Scenario, game, sets...)
	check(t, err)
	var comparer replay.Comparer
	check(t, replay.Isolated(t.Context(), game, file, replay.Options{Scenario: sc}, func(recorded, got *recorder.Entry) error {
		if r.roles == nil {
			r.first, r.roles = got.Frame, map[sim.Role]int{}
			r.airborne = slices.ContainsFunc(got.Rows, func(row sim.Row) bool { return row.Mode == sim.Falling })
		}
		if got.Frame.Start < r.first.Start+delay {
			r.inFlight += len(got.Calls)
		}
		for _, row := range got.Rows {
			r.roles[row.Role]++
		}
		comparer.AddEntries(recorded, got)
		return nil
	}))
	r.Difference = comparer.Result()
	return r
}

func TestEachLogReplaysAloneWithEveryBitEqual(t *testing.T) {
	for _, flags := range []string{"", "-mid-jump", "-mid-jump -lean", "-own", "-own -mid-jump"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			files, roles := playMatch(t, strings.Fields(flags)...), map[sim.Role]int{}
			for _, file := range files {
				node, r := file.Header().Nodes[0], replayAlone(t, file)
				if r.Rows < 50 || r.Differing > 0 || r.Sent > 0 || file.Summary().Unfinished {
					t.Errorf("%s replays with %+v", node, r.Difference)
				}
				if strings.Contains(flags, "-mid-jump") && (r.first.Tick == 0 || !r.airborne || r.inFlight == 0) {
					t.Errorf("%s was not recorded from mid-jump with packets in flight: %+v", node, r)
				}
				if replayAlone(t, file, "tuning.max_speed=590").Differing == 0 {
					t.Errorf("%s replays the same with another setting", node)
				}
				for role, rows := range r.roles {
					roles[role] += rows
				}
			}
			// With netcode of its own, only the server records.
			if want := map[bool]int{false: 3, true: 1}[strings.Contains(flags, "-own")]; len(files) != want || len(roles) != want {
				t.Errorf("%d files have rows in the roles %v", len(files), roles)
			}
		})
	}
}
