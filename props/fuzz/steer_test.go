package fuzz_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
)

var onlyFinite = []string{"finite"}

func TestAPoolCarriesWhatWasReached(t *testing.T) {
	dir := t.TempDir()
	first := campaign(t, puck, fuzz.Options{Seed: 1, Cases: 20, Only: onlyFinite, Steer: true})
	if err := fuzz.SavePool(dir, puck, first.Kept); err != nil {
		t.Fatal(err)
	}
	pool, notes, err := fuzz.LoadPool(dir, puck)
	if err != nil || len(notes) > 0 || len(pool) != len(first.Kept) || len(pool) == 0 {
		t.Fatalf("%d cases kept, and %d loaded: %q, %v", len(first.Kept), len(pool), notes, err)
	}
	if again := campaign(t, puck, fuzz.Options{Seed: 1, Cases: 20, Only: onlyFinite, Pool: pool}); len(again.Kept) > 0 || again.PoolCases != len(pool) {
		t.Errorf("after %d cases of the pool, %d of the same cases are new", again.PoolCases, len(again.Kept))
	}

	// It takes more cases than run at once before any is varied.
	options := fuzz.Options{Seed: 2, Cases: 90, Only: onlyFinite, Pool: pool, Workers: 1}
	one := campaign(t, puck, options)
	options.Workers = 5
	if diff := cmp.Diff(one, campaign(t, puck, options)); diff != "" || len(one.Kept) == 0 {
		t.Errorf("%d kept; on more cores:\n%s", len(one.Kept), diff)
	}
}

func TestDamagedAndOutdatedPoolFilesArePassedOver(t *testing.T) {
	dir, level := t.TempDir(), &sim.Level{}
	players := []sim.Player{{Name: "a"}}
	err := fuzz.SavePool(filepath.Join(dir, "shard-1"), puck, []*sim.Scenario{
		{Duration: time.Second, Level: level, Players: players},
		{Duration: time.Second, Level: level, Players: players, Events: []sim.Event{{Entity: "a", Kind: sim.Teleport}}},
	})
	if err != nil || os.WriteFile(filepath.Join(dir, "0123.case"), []byte("seconds = 1"), 0o666) != nil {
		t.Fatal(err)
	}
	mover := toy.Mover()
	mover.Events = nil
	pool, notes, err := fuzz.LoadPool(dir, netcode.NewGame(mover))
	if err != nil || len(pool) != 1 || len(notes) != 2 || !strings.Contains(notes[0], "0123.case is damaged") || !strings.Contains(notes[1], "teleport") {
		t.Errorf("got %d cases, %q, %v", len(pool), notes, err)
	}
}

func TestGrowAddsOnlyWhatIsNewAndBreaksNoRule(t *testing.T) {
	strafer := puckThat(func(p *toy.Puck, m *sim.Move) {
		if m.Input.Right != 0 {
			p.Vel = p.Vel.Scale(3)
		}
	})
	options := fuzz.GrowOptions{Options: fuzz.Options{Seed: 1, Cases: 12, Only: []string{tooFast}}}
	growth, err := fuzz.Grow(t.Context(), strafer, options)
	if err != nil || len(growth.Added) == 0 || len(growth.Rejected) == 0 || growth.After <= growth.Before {
		t.Fatalf("got %+v, %v", growth, err)
	}
	names := map[string]bool{}
	for _, a := range growth.Added {
		report, err := props.Run(t.Context(), strafer, a.Scenario, props.Options{Only: options.Only})
		if err != nil || !report.Passed() || names[a.Name] || !strings.Contains(a.Scenario.About, a.Adds[0]) {
			t.Errorf("%s: %v, %v", a.Name, report, err)
		}
		names[a.Name], options.Corpus = true, append(options.Corpus, a.Scenario)
	}
	if again, err := fuzz.Grow(t.Context(), strafer, options); err != nil || len(again.Added) > 0 || again.Before != growth.After {
		t.Errorf("run again: %+v, %v", again, err)
	}
}

// A case of this game takes over half a minute.
func TestTheTimeLimitEndsACaseMidway(t *testing.T) {
	slow := puckThat(func(*toy.Puck, *sim.Move) { time.Sleep(100 * time.Millisecond) })
	if r := campaign(t, slow, fuzz.Options{Seed: 1, For: time.Millisecond, Only: onlyFinite}); r.Cases > 0 || r.Interrupted {
		t.Errorf("got %+v", r)
	}
}
