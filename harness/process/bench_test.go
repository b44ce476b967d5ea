//go:build unix

package process_test

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/retick/retick/harness/process"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
)

// BenchmarkStep reports this process's CPU time, the kernel's share included, for each step of the authority. That
// covers the clients, links and server too, and nothing of the mover's process.
func BenchmarkStep(b *testing.B) {
	for _, players := range []int{1, 16} {
		b.Run(fmt.Sprint("players=", players), func(b *testing.B) {
			game, text := start(b, process.Options{}, "once").Game(), "seconds = 60\n"
			for i := range players {
				text += fmt.Sprintf("[[player]]\nname = 'p%d'\nat = [0, 0, 0]\nscript = [{time = 0, forward = 1, yaw = 31}]\n", i)
			}
			sc, before := parse(b, game, text), cpuTime(b)
			for b.Loop() {
				if err := replay.Run(b.Context(), game, sc, replay.Options{}, recorder.SinkFunc(discard)); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64((cpuTime(b)-before).Microseconds())/float64(b.N*players*3600), "cpu-µs/step")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
