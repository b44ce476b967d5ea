package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// measure runs retick in a process of its own, and reports its CPU time and its peak memory.
func measure(b *testing.B, dir string, env []string, args ...string) {
	var seconds, peak float64
	for b.Loop() {
		cmd := exec.CommandContext(b.Context(), "retick", args...) // TestMain put it on the path
		cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), os.Stderr
		if err := cmd.Run(); err != nil {
			b.Fatalf("%v: %v", args, err)
		}
		seconds += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
		peak = max(peak, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
	}
	b.ReportMetric(seconds/float64(b.N), "cpu-s/op")
	b.ReportMetric(peak, "peak-MB")
}

// longMatch has three players run about the courtyard, turning every second and jumping every third.
func longMatch(b *testing.B, seconds int) string {
	level, err := filepath.Abs("../../../corpus/recordings/_sources/courtyard.obj")
	if err != nil {
		b.Fatal(err)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "seconds = %d\nmesh = [{file = %q}]\n", seconds, level)
	for i, link := range []string{"perfect", "average", "bad"} {
		fmt.Fprintf(&text, "[[player]]\nname = %q\nlink = %[1]q\nat = [-400, %d, 2.15]\nscript = [\n", link, 200*i-200)
		for t := range seconds {
			fmt.Fprintf(&text, "{time = %d, forward = 1, yaw = %d, jump = %v},\n", t, (t*t*37+i*101)%360, t%3 == 2)
		}
		text.WriteString("]\n")
	}
	dir := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "match.toml"), []byte(text.String()), 0o666); err != nil {
		b.Fatal(err)
	}
	return dir
}

// BenchmarkLength shows how time and memory grow with the length of a match. Each step needs those before it.
func BenchmarkLength(b *testing.B) {
	for _, seconds := range []int{180, 1800} {
		dir := longMatch(b, seconds)
		for _, step := range [][2]string{
			{"record", "record match.toml --name m --force"},
			{"replay", "replay m"},
			{"dump", "dump m --out rows.jsonl"},
			{"check", "check rows.jsonl --scenario match.toml"},
			{"update", "test --update"},
			{"test", "test"},
		} {
			b.Run(fmt.Sprintf("%ds/%s", seconds, step[0]), func(b *testing.B) { measure(b, dir, nil, strings.Fields(step[1])...) })
		}
	}
}

// BenchmarkCorpus runs ten copies of the corpus on one core and on two. Compare their wall times on an idle machine.
func BenchmarkCorpus(b *testing.B) {
	dir := b.TempDir()
	for i := range 10 {
		if err := os.CopyFS(filepath.Join(dir, fmt.Sprint(i)), os.DirFS("../../../corpus")); err != nil {
			b.Fatal(err)
		}
	}
	for _, cores := range []string{"1", "2"} {
		b.Run("cores="+cores, func(b *testing.B) { measure(b, dir, []string{"GOMAXPROCS=" + cores}, "test") })
	}
}
