package live_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/live"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/recorder/store"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
)

const step = 20 * time.Millisecond

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pair is a server and one client, joined by queues, on a clock that runs as fast as it can.
type pair struct {
	game           *sim.Game
	server, client *live.Node
	up, down       [][]byte
	now            time.Duration
}

func newPair(game *sim.Game) *pair {
	p := &pair{game: game}
	sc := &sim.Scenario{Level: &sim.Level{}, Players: []sim.Player{{Name: "a"}}}
	into := func(queue *[][]byte) live.Host {
		return live.Host{Epoch: time.Now(), Transmit: func(packet sim.Packet) { *queue = append(*queue, bytes.Clone(packet.Data)) }}
	}
	p.server, p.client = must(live.NewNode(game, sc, sim.ServerName, into(&p.down))), must(live.NewNode(game, sc, "a", into(&p.up)))
	must(0, p.server.Apply(sim.Event{Entity: "a", Kind: sim.Join}))
	p.play(step)
	return p
}

func (p *pair) play(length time.Duration) {
	for end := p.now + length; p.now < end; p.now += step {
		frame := sim.Frame{Start: p.now, End: p.now + step, Dt: step}
		for _, data := range p.up {
			p.server.Receive(sim.Packet{Peer: "a", Data: data})
		}
		p.up = nil
		must(p.server.Tick(frame))
		for _, data := range p.down {
			p.client.Receive(sim.Packet{Peer: sim.ServerName, Data: data})
		}
		p.down, frame.Input = nil, sim.Input{Forward: 1, Yaw: p.now.Seconds()}
		must(p.client.Tick(frame))
	}
}

func toyPair() *pair { return newPair(netcode.NewGame(toy.Mover())) }

// replayed replays a recording alone, and returns how it differs.
func replayed(t testing.TB, game *sim.Game, rec recorder.Recording) replay.Difference {
	t.Helper()
	var comparer replay.Comparer
	check(t, replay.Isolated(t.Context(), game, rec, replay.Options{}, func(recorded, got *recorder.Entry) error {
		comparer.AddEntries(recorded, got)
		return nil
	}))
	return comparer.Result()
}

// wantExact demands that a file replays bit for bit, and returns what it holds.
func wantExact(t testing.TB, game *sim.Game, path string) recorder.NodeSummary {
	t.Helper()
	file := must(rtk.Open(path))
	defer file.Close()
	if d := replayed(t, game, file); d.Rows == 0 || d.Differing+d.Sent > 0 {
		t.Fatalf("%s replays with %+v", path, d)
	}
	return file.Summary().Total()
}

func filesIn(dir string) []string { return must(filepath.Glob(filepath.Join(dir, "*.rtk"))) }

func TestBothSidesReplayFromMidMatch(t *testing.T) {
	for _, lean := range []bool{false, true} {
		p, dir := toyPair(), t.TempDir()
		p.play(time.Second - step)
		for _, node := range []*live.Node{p.server, p.client} {
			must(node.Record(live.Folder(dir, live.Keep{}), live.Options{Lean: lean}))
		}
		if _, err := p.server.Record(nil, live.Options{}); err == nil {
			t.Error("a second recording of one node was allowed")
		}
		p.play(3 * time.Second)
		check(t, errors.Join(p.server.Close(), p.client.Close()))
		if len(filesIn(dir)) != 2 {
			t.Fatalf("the folder holds %v", filesIn(dir))
		}
		faster := toy.Mover()
		faster.Settings[0].Default++
		for _, path := range filesIn(dir) {
			if got := wantExact(t, p.game, path); got != (recorder.NodeSummary{Ticks: 150, From: time.Second, To: 4 * time.Second}) {
				t.Errorf("%s holds %+v", path, got)
			}
			file := must(rtk.Open(path))
			if replayed(t, netcode.NewGame(faster), file).Differing == 0 {
				t.Errorf("%s doesn't notice a changed default", path)
			}
			file.Close()
		}
	}
}

// gambler is a node whose rows depend on the host's clock and seeds, from when it is made.
type gambler struct {
	sim.Node
	host sim.Host
	luck uint64
}

func (g *gambler) Tick(f sim.Frame) error {
	g.luck = g.host.Seed() ^ uint64(g.host.Now())
	return g.Node.Tick(f)
}

func (g *gambler) AppendRows(rows []sim.Row) []sim.Row {
	return append(g.Node.AppendRows(rows), sim.Row{Entity: "dice", Move: int64(g.luck)})
}

func TestClockReadsAndSeedsAreRecorded(t *testing.T) {
	game := netcode.NewGame(toy.Mover())
	inner := game.NewNode
	game.NewNode = func(config sim.NodeConfig) (sim.Node, error) {
		return &gambler{must(inner(config)), config.Host, config.Host.Seed()}, nil
	}
	p, dir := newPair(game), t.TempDir()
	must(p.server.Record(live.Folder(dir, live.Keep{}), live.Options{}))
	p.play(time.Second)
	check(t, p.server.Close())
	wantExact(t, game, filesIn(dir)[0])
}

// faulty is a writer whose disk can stall and fail.
type faulty struct {
	recorder.Writer
	stall *sync.Mutex
	room  *int
}

func (f faulty) Write(e *recorder.Entry) error {
	f.stall.Lock()
	defer f.stall.Unlock()
	if *f.room--; *f.room < 0 {
		return syscall.ENOSPC
	}
	return f.Writer.Write(e)
}

func faultyFolder(dir string, stall *sync.Mutex, room int) live.Destination {
	return func(name string, h *recorder.Header) (recorder.Writer, error) {
		w, err := live.Folder(dir, live.Keep{})(name, h)
		return faulty{w, stall, &room}, err
	}
}

func waitFor(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

func TestAStalledDiskLeavesAGapAndNeverStopsTheLoop(t *testing.T) {
	p, dir := toyPair(), t.TempDir()
	var stall sync.Mutex
	stall.Lock()
	r := must(p.server.Record(faultyFolder(dir, &stall, 1e9), live.Options{Queue: 20, Keyframes: time.Hour}))
	p.play(100 * step)
	stall.Unlock()
	waitFor(t, "the queue to drain", func() bool { return r.Stats().Ticks == 20 })
	p.play(10 * step)
	check(t, r.Stop())
	if got := r.Stats(); got != (live.Stats{Ticks: 30, Dropped: 80}) {
		t.Errorf("the stats are %+v", got)
	}
	if got := wantExact(t, p.game, filesIn(dir)[0]); got.Ticks != 30 || got.Gaps != 1 {
		t.Errorf("the file holds %+v", got)
	}
}

func TestAFullDiskLeavesAnUnfinishedFileAndTheHistory(t *testing.T) {
	p, dir := toyPair(), t.TempDir()
	r := must(p.server.Record(faultyFolder(dir, new(sync.Mutex), 150), live.Options{}))
	p.play(10 * time.Second)
	if err := r.Stop(); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("Stop returned %v", err)
	}
	if got := wantExact(t, p.game, filesIn(dir)[0]); got.Ticks < 100 || got.Ticks > 150 {
		t.Errorf("of the 3 s before the disk filled, the file holds %+v", got)
	}
	last := filepath.Join(t.TempDir(), "last.rtk")
	check(t, r.ExportLast(last, time.Second))
	if got := wantExact(t, p.game, last); got.To != p.now {
		t.Errorf("the export holds %+v", got)
	}
}

func TestTheOpenPartReachesTheDiskWhileTheLoopStandsStill(t *testing.T) {
	p, dir := toyPair(), t.TempDir()
	defer p.server.Close()
	must(p.server.Record(live.Folder(dir, live.Keep{}), live.Options{MaxLoss: 100 * time.Millisecond}))
	p.play(step)
	waitFor(t, "the tick to be flushed", func() bool {
		for _, path := range filesIn(dir) {
			if file, err := rtk.Open(path); err == nil {
				defer file.Close()
				return file.Summary().Unfinished && file.Summary().Total().Ticks == 1
			}
		}
		return false
	})
}

func TestExportLastWhileRecordingGoesOn(t *testing.T) {
	p, path := toyPair(), filepath.Join(t.TempDir(), "last.rtk")
	defer p.server.Close()
	r := must(p.server.Record(nil, live.Options{History: 5 * time.Second, Keyframes: time.Second}))
	if r.ExportLast(path, time.Second) == nil {
		t.Error("an empty history was exported")
	}
	p.play(12500*time.Millisecond - step)
	if r.ExportLast(path, 6*time.Second) == nil {
		t.Error("more than the history was exported")
	}
	for length, from := range map[time.Duration]time.Duration{5 * time.Second: 7 * time.Second, time.Second: 11 * time.Second} {
		check(t, r.ExportLast(path, length))
		if got := wantExact(t, p.game, path); got.From != from || got.To != p.now {
			t.Errorf("the last %v are %+v", length, got)
		}
		check(t, os.Remove(path))
	}
}

func TestPartsRollUnderTheirLimitsAndMissNoTick(t *testing.T) {
	for name, opts := range map[string]live.Options{
		"age": {RollAge: 3 * time.Second}, "size": {RollBytes: 30000},
	} {
		p, dir := toyPair(), t.TempDir()
		opts.Keyframes = time.Second
		must(p.server.Record(live.Folder(dir, live.Keep{}), opts))
		p.play(12 * time.Second)
		check(t, p.server.Close())
		next := step
		for _, path := range filesIn(dir) {
			got, size := wantExact(t, p.game, path), must(os.Stat(path)).Size()
			if got.From != next || name == "age" && got.To-got.From > opts.RollAge || name == "size" && size > opts.RollBytes {
				t.Errorf("by %s, the part after %v has %d bytes and holds %+v", name, next, size, got)
			}
			next = got.To
		}
		if parts := len(filesIn(dir)); next != p.now || parts < 3 || parts > 8 {
			t.Errorf("by %s, %d parts reach %v", name, parts, next)
		}
	}
}

func TestAFolderRemovesOnlyItsOwnOldestParts(t *testing.T) {
	p, dir := toyPair(), t.TempDir()
	foreign := []string{filepath.Join(dir, "mine.rtk"), filepath.Join(dir, "server-20200101T000000.000Z-0000.unfinished.rtk")}
	stale := filepath.Join(dir, "server-20200101T000000.000Z-0001.rtk")
	for _, path := range append(foreign, stale) {
		check(t, os.WriteFile(path, nil, 0o666))
		check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-2*time.Hour)))
	}
	must(p.server.Record(live.Folder(dir, live.Keep{Bytes: 12000, Age: time.Hour}), live.Options{RollAge: time.Second}))
	p.play(10*time.Second - step)
	check(t, p.server.Close())
	kept, total := filesIn(dir), int64(0)
	for _, path := range kept {
		total += must(os.Stat(path)).Size()
	}
	if !slices.Equal(kept[:2], foreign) || slices.Contains(kept, stale) || total > 12000 || len(kept) < 4 ||
		wantExact(t, p.game, kept[len(kept)-1]).To != p.now {
		t.Errorf("%d bytes were kept, in %v", total, kept)
	}
}

func TestAStoreIsADestination(t *testing.T) {
	p, s := toyPair(), must(store.Open(t.TempDir()))
	defer s.Close()
	r := must(p.server.Record(s.Begin, live.Options{RollAge: 2 * time.Second, Labels: map[string]string{"map": "flat"}, Revision: "abc"}))
	p.play(4*time.Second - step)
	check(t, r.Stop())
	list := must(s.List())
	if len(list) != 2 {
		t.Fatalf("the store holds %+v", list)
	}
	for _, info := range list {
		d := replayed(t, p.game, must(s.Recording(info.Name)))
		if info.Unfinished || info.Labels["map"] != "flat" || info.Revision != "abc" || d.Rows < 99 || d.Differing > 0 {
			t.Errorf("%+v replays with %+v", info, d)
		}
	}
}

func TestTheTickThatPanickedIsKeptAndPanicsAgain(t *testing.T) {
	mover := toy.Mover()
	inner := mover.Step
	mover.Step = func(w toy.World, p *toy.Puck, m *sim.Move) {
		if inner(w, p, m); p.Steps == 30 {
			panic("the thirtieth step")
		}
	}
	p, dir := newPair(netcode.NewGame(mover)), t.TempDir()
	func() {
		defer func() { _ = recover() }()
		defer p.client.Close()
		must(p.client.Record(live.Folder(dir, live.Keep{}), live.Options{}))
		p.play(time.Second)
	}()
	file := must(rtk.Open(filesIn(dir)[0]))
	defer file.Close()
	err := replay.Isolated(t.Context(), p.game, file, replay.Options{}, func(_, _ *recorder.Entry) error { return nil })
	if crash, ok := errors.AsType[*replay.Crash](err); !ok || crash.Tick != 29 {
		t.Errorf("the replay ended with %v", err)
	}
}
