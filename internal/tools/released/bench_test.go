//go:build long && linux

package released_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// crowd starts players 4 m apart among pillars, on average links. Each turns, and may jump, twice a second.
func crowd(players, seconds int) string {
	r := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	fmt.Fprintf(&text, "seconds = %d\n[[box]]\nmin = [-9000, -9000, -20]\nmax = [9000, 9000, 0]\n", seconds)
	for i := range 36 {
		x, y := i%6*800-600, i/6*800-600
		fmt.Fprintf(&text, "[[box]]\nmin = [%d, %d, 0]\nmax = [%d, %d, 300]\n", x-50, y-50, x+50, y+50)
	}
	for i := range players {
		fmt.Fprintf(&text, "[[player]]\nname = 'p%03d'\nat = [%d, %d, 2.15]\nlink = 'average'\nscript = [", i, i%10*400, i/10*400)
		for half := range 2 * seconds {
			fmt.Fprintf(&text, "{time = %g, forward = 1, yaw = %d, jump = %t},", float64(half)/2, r.IntN(360)-180, r.IntN(6) == 0)
		}
		text.WriteString("]\n")
	}
	return text.String()
}

func (b *bench) rowsOf(c cost) float64 {
	var result struct{ Rows float64 }
	if err := json.NewDecoder(strings.NewReader(c.output)).Decode(&result); err != nil || result.Rows == 0 {
		b.Fatal(err, c.output)
	}
	return result.Rows
}

// BenchmarkPlayers gives the cost of a row, with the rules on, when 100 players see each other and when 10 do. The small
// match is the longer, so that starting the program doesn't flatter the ratio.
func BenchmarkPlayers(tb *testing.B) {
	b := newBench(tb)
	b.write("few.toml", crowd(10, 60))
	b.write("many.toml", crowd(100, 1))
	b.write("long.toml", crowd(100, 10))
	for tb.Loop() {
		few, short, many := b.judged("new", "run", "few.toml", "--json"), b.judged("new", "run", "many.toml"), b.judged("new", "run", "long.toml", "--json")
		perFew, perMany := few.cpu.Seconds()/b.rowsOf(few), many.cpu.Seconds()/b.rowsOf(many)
		tb.ReportMetric(perMany*1e6, "µs/row-of-100")
		tb.ReportMetric(perMany/perFew, "×row-of-10")
		tb.ReportMetric(short.peakMB, "MB-in-1s")
		tb.ReportMetric(many.peakMB, "MB-in-10s")
	}
}

// BenchmarkMillionTriangles gives the peak memory of run on rolling terrain.
func BenchmarkMillionTriangles(tb *testing.B) {
	const side = 708
	var obj strings.Builder
	for i := range (side + 1) * (side + 1) {
		x, y := i%(side+1), i/(side+1)
		fmt.Fprintf(&obj, "v %d %.3f %d\n", x, math.Sin(float64(x)/5)*math.Cos(float64(y)/7)/2, -y)
	}
	for i := range side * side {
		at := 1 + i%side + i/side*(side+1)
		fmt.Fprintf(&obj, "f %d %d %d\nf %[1]d %[3]d %d\n", at, at+1, at+side+2, at+side+1)
	}
	b := newBench(tb)
	b.write("terrain.obj", obj.String())
	b.write("terrain.toml", "seconds = 10\nmesh = [{file = 'terrain.obj'}]\nplayer = [{name = 'a', at = [5000, 5000, 100], script = [{time = 0, forward = 1}]}]")
	for tb.Loop() {
		for _, program := range []string{"old", "new"} {
			tb.ReportMetric(b.judged(program, "run", "terrain.toml").peakMB, program+"-MB")
		}
	}
}

// BenchmarkWorstScenario gives the peak memory and the time of running files that go to each limit in turn. The release
// is left out, since it takes 10 GB on one of them.
func BenchmarkWorstScenario(tb *testing.B) {
	const marks, player = 8<<20 - 99, "seconds = 0.1\n[[player]]\nname = 'a'\n"
	b := newBench(tb)
	for _, c := range []struct{ name, head, item, tail string }{
		{"numbers", "x = [", "0,", "]"},
		{"lists", "box = [", "[],", "]"},
		{"headers", "", "[[box]]\n", ""},
		{"key", "", "a.", "a = 1"},
		{"boxes", player, "[[box]]\nmin=[0,0,-9]\nmax=[9,9,-1]\n", ""},
		{"cues", player + "script = [", "{time = 0, forward = 1, right = 1, yaw =              100},", "]"},
		{"triangles", player + "[[mesh]]\ntriangles = [", "[[0.12345678,0.12345678,-9.1234567],[100.1,0,-9.1234567],[0,100.12345678,-9.1234567]],", "]"},
	} {
		each := 0
		for _, mark := range ",.=[{" {
			each += strings.Count(c.item, string(mark))
		}
		count := min(marks/each, (64<<20-99)/len(c.item))
		if strings.Contains(c.item, "{") {
			count = min(count, 1<<20)
		}
		b.write("worst.toml", c.head+strings.Repeat(c.item, count)+c.tail)
		tb.Run(c.name, func(tb *testing.B) {
			for tb.Loop() {
				now := b.measure("new", "run", "worst.toml")
				tb.ReportMetric(now.peakMB, "MB")
				tb.ReportMetric(now.cpu.Seconds(), "cpu-s")
				tb.ReportMetric(float64(now.status), "status")
			}
		})
	}
}

// releasedRules are those that the release applies to every case.
const releasedRules = "finite,no-penetration,no-tunnelling,speed-cap,climb-limit,grounded,progress,rest,convergence," +
	"no-false-correction,input-once,proxy-path,restore"

// BenchmarkFuzz gives today's fuzzed cases a CPU second over the release's, with the release's rules and with all.
func BenchmarkFuzz(tb *testing.B) {
	b := newBench(tb)
	// The release refuses a hello with a key that it doesn't know.
	b.shell("mkdir mover; cd mover; ../new init --lang js; rm -r corpus; sed -i 's/ echo: true,//' retick.mjs")
	for name, flags := range map[string][]string{
		"go":      {"--cases", "500"},
		"process": {"--cases", "60", "--mover", "node mover/mover.mjs"},
	} {
		tb.Run(name, func(tb *testing.B) {
			b := &bench{tb, b.dir, b.root}
			args := append([]string{"fuzz", "--seed", "1", "--workers", "1", "--json"}, flags...)
			for tb.Loop() {
				for unit, args := range map[string][]string{"×all-rules": args, "×same-rules": append(args, "--rule", releasedRules)} {
					old, now := b.judged("old", args...), b.judged("new", args...)
					tb.ReportMetric(old.cpu.Seconds()/now.cpu.Seconds(), unit)
					tb.ReportMetric(b.rowsOf(now)/b.rowsOf(old), "×rows")
				}
			}
		})
	}
}
