package recorder_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/live"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/recorder/store"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

const players = 16

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// cpuTime is that of the process or of the thread, which other work on the machine doesn't inflate.
func cpuTime(who int) time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(who, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// humanMatch is 16 players at 60 Hz in a real level, with recorded human input.
func humanMatch(b *testing.B, seconds int, link string) *sim.Scenario {
	b.Helper()
	data := filepath.Join("..", "..", "shared", "data")
	inputs, _ := filepath.Glob(filepath.Join(data, "inputs", "*.csv"))
	if len(inputs) == 0 {
		b.Skip("needs a level and recorded input in", data)
	}
	text := fmt.Sprintf("seconds = %d\n[[mesh]]\nfile = '%s'\n", seconds, filepath.Join(data, "levels", "recast_dungeon.obj"))
	for i := range players {
		spawn := [...][2]int{{867, 2234}, {2117, 5384}, {2867, -16}}[i%3]
		text += fmt.Sprintf("[[player]]\nname = 'p%02d'\nat = [%d, %d, 1003]\ninput = '%s'\nlink = '%s'\nobserves = false\n",
			i, spawn[0]+i/3%3*80-80, spawn[1]+i/9*80, inputs[i%len(inputs)], link)
	}
	return must(scenario.Parse("match.toml", []byte(text), reference.Game()))
}

// recordServer plays a match, and feeds what its server got to one that is recorded live.
func recordServer(b *testing.B, sc *sim.Scenario, lean bool) string {
	b.Helper()
	dir := b.TempDir()
	node := must(live.NewNode(reference.Game(), sc, sim.ServerName, live.Host{Transmit: func(sim.Packet) {}}))
	recording := must(node.Record(live.Folder(dir, live.Keep{}), live.Options{Lean: lean}))
	must(0, replay.Run(b.Context(), reference.Game(), sc, replay.Options{Node: sim.ServerName}, recorder.SinkFunc(func(e *recorder.Entry) error {
		for _, call := range e.Calls {
			if call.Event != nil {
				must(0, node.Apply(*call.Event))
			} else {
				node.Receive(call.Packet)
			}
		}
		for e.Frame.Tick-recording.Stats().Ticks > 500 {
			time.Sleep(time.Millisecond) // no real match runs this fast
		}
		_, err := node.Tick(e.Frame)
		return err
	})))
	must(0, node.Close())
	return must(filepath.Glob(filepath.Join(dir, "*.rtk")))[0]
}

func BenchmarkLeanSize(b *testing.B) {
	for _, link := range []string{"perfect", "average", "bad"} {
		b.Run(link, func(b *testing.B) {
			sc := humanMatch(b, 60, link)
			for b.Loop() {
				b.ReportMetric(float64(must(os.Stat(recordServer(b, sc, true))).Size())/1000/players, "KB/player-minute")
			}
		})
	}
}

// replayServer replays and compares, and returns the CPU time of the whole process.
func replayServer(b *testing.B, rec recorder.Recording, options replay.Options) time.Duration {
	b.Helper()
	start := cpuTime(syscall.RUSAGE_SELF)
	var comparer replay.Comparer
	options.Node = sim.ServerName
	must(0, replay.Isolated(b.Context(), reference.Game(), rec, options, func(recorded, got *recorder.Entry) error {
		comparer.AddEntries(recorded, got)
		return nil
	}))
	if d := comparer.Result(); d.Rows == 0 || d.Differing+d.Sent > 0 {
		b.Fatalf("the replay gives %+v", d)
	}
	return cpuTime(syscall.RUSAGE_SELF) - start
}

func BenchmarkReplay(b *testing.B) {
	for _, mode := range []string{"full", "lean"} {
		b.Run(mode, func(b *testing.B) {
			file := must(rtk.Open(recordServer(b, humanMatch(b, 60, "average"), mode == "lean")))
			defer file.Close()
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			var used time.Duration
			for b.Loop() {
				used += replayServer(b, file, replay.Options{})
			}
			b.ReportMetric(float64(b.N)*60/used.Seconds(), "x-real-time")
			b.ReportMetric(float64(file.Summary().Bytes)/1000/players, "KB/player-minute")
		})
	}
}

func firstMinuteOver(script []sim.Cue, times time.Duration) (long []sim.Cue) {
	for round := range times {
		for _, cue := range script {
			if cue.Time < time.Minute {
				long = append(long, sim.Cue{Time: round*time.Minute + cue.Time, Input: cue.Input})
			}
		}
	}
	return long
}

// BenchmarkSeek replays to ticks all over an hour, each the last before a keyframe, which is the farthest from one.
func BenchmarkSeek(b *testing.B) {
	sc := humanMatch(b, 3600, "average")
	for i := range sc.Players {
		sc.Players[i].Script = firstMinuteOver(sc.Players[i].Script, 60)
	}
	file := must(rtk.Open(recordServer(b, sc, false)))
	defer file.Close()
	s := must(store.Open(b.TempDir()))
	defer s.Close()
	must(0, s.Import("hour", file, store.Options{}))
	for name, rec := range map[string]recorder.Recording{"file": file, "store": must(s.Recording("hour"))} {
		b.Run(name, func(b *testing.B) {
			replayServer(b, rec, replay.Options{To: time.Second}) // builds the level
			var used, worst time.Duration
			for i := 0; b.Loop(); i++ {
				at := time.Duration(1+i*701%1800) * 2 * time.Second
				took := replayServer(b, rec, replay.Options{From: at, To: at})
				used, worst = used+took, max(worst, took)
			}
			b.ReportMetric(used.Seconds()*1000/float64(b.N), "mean-ms")
			b.ReportMetric(worst.Seconds()*1000, "worst-ms")
		})
	}
}

// inert is a node that does nothing, so that what is measured is the tap.
type inert struct {
	sim.Node
	rows []sim.Row
}

func (inert) Receive(sim.Packet)                    {}
func (inert) Tick(sim.Frame) error                  { return nil }
func (inert) Save() ([]byte, error)                 { return []byte("{}"), nil }
func (n inert) AppendRows(rows []sim.Row) []sim.Row { return append(rows, n.rows...) }

// BenchmarkTap gives the time that a tick costs the game's own thread, while a recording is written.
func BenchmarkTap(b *testing.B) {
	for _, load := range []struct{ packets, rows int }{{0, 0}, {players, 0}, {0, players}} {
		b.Run(fmt.Sprintf("packets=%d,rows=%d", load.packets, load.rows), func(b *testing.B) {
			game := &sim.Game{NewNode: func(sim.NodeConfig) (sim.Node, error) { return inert{rows: make([]sim.Row, load.rows)}, nil }}
			node := must(live.NewNode(game, &sim.Scenario{}, sim.ServerName, nil))
			defer node.Close()
			recording := must(node.Record(live.Folder(b.TempDir(), live.Keep{}), live.Options{MaxLoss: time.Minute}))
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			packet, start := sim.Packet{Peer: "a", Data: make([]byte, 60)}, cpuTime(syscall.RUSAGE_THREAD)
			for tick := time.Duration(0); b.Loop(); tick++ {
				for range load.packets {
					node.Receive(packet)
				}
				must(node.Tick(sim.Frame{Start: tick * time.Second / 60, End: (tick + 1) * time.Second / 60}))
				for tick%256 == 0 && int64(tick)-recording.Stats().Ticks > 600 {
					time.Sleep(time.Millisecond) // a dropped tick would cost less
				}
			}
			b.ReportMetric(float64(cpuTime(syscall.RUSAGE_THREAD)-start)/float64(b.N), "thread-ns/tick")
		})
	}
}
