package cli_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/retick/retick/golden"
	"github.com/retick/retick/harness"
	"github.com/retick/retick/harness/internal/cli"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
)

import gocmp "github.com/google/go-cmp/cmp"

// match is a runner at a step, which it may or may not climb in time, and the form in which a job gets it.
type match struct {
	Height, MaxStep int
	Link            string
	Form            string
}

// forms are the kinds of source. A log may lack a node, or be cut short.
var forms = []string{"m.toml", "m.rtk", "golden", "all.csv", "thin.csv", "cut.csv"}

var matches = rapid.Custom(func(t *rapid.T) match {
	return match{
		Height:  rapid.SampledFrom([]int{10, 30}).Draw(t, "height"),
		MaxStep: rapid.SampledFrom([]int{20, 35}).Draw(t, "max_step"),
		Link:    rapid.SampledFrom([]string{"perfect", "average"}).Draw(t, "link"),
		Form:    rapid.SampledFrom(forms).Draw(t, "form"),
	}
})

var referenceGame = cli.Config{Game: reference.Game()}

// write puts the match in a folder, and returns the source and its scenario.
func (m match) write(t *testing.T) (name, level string) {
	dir := t.TempDir()
	name, level = filepath.Join(dir, m.Form), filepath.Join(dir, "m.toml")
	must(t, os.WriteFile(level, fmt.Appendf(nil, `seconds = 0.6
		tuning = {max_step = %d}
		box = [{min = [-500, -500, -20], max = [900, 500, 0]}, {min = [60, -500, 0], max = [900, 500, %d]}]
		player = [{name = "a", at = [0, 0, 2.15], link = %q, script = [{time = 0, forward = 1}]}]
		expect = [{entity = "a", node = "a", from = 0.55, x = [60, 900]}]`, m.MaxStep, m.Height, m.Link), 0o666))
	switch m.Form {
	case "m.toml":
	case "m.rtk":
		command(t, "record", level, "--out", name)
	case "golden":
		name += ".golden"
		check, err := golden.NewCheck(name, golden.Options{Update: true})
		must(t, err)
		defer check.Close()
		_, err = open(t, level, "").Judge(t.Context(), job.JudgeOptions{Sinks: []recorder.Sink{check}})
		must(t, errors.Join(err, check.Approve()))
	default:
		command(t, "dump", level, "--out", name)
		text, err := os.ReadFile(name)
		must(t, err)
		lines := slices.Collect(strings.Lines(string(text)))
		switch m.Form {
		case "cut.csv":
			lines = lines[:len(lines)/2]
		case "thin.csv":
			lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "server,") })
		}
		must(t, os.WriteFile(name, []byte(strings.Join(lines, "")), 0o666))
	}
	return name, level
}

// answer is a verdict and its first finding, without the words that depend on who asked.
type answer struct {
	Status int
	First  sim.Finding
}

func answerOf(findings []sim.Finding) answer {
	if len(findings) == 0 {
		return answer{}
	}
	f := findings[0]
	return answer{1, sim.Finding{Rule: f.Rule, Kind: f.Kind, Node: f.Node, Entity: f.Entity, Tick: f.Tick, Time: f.Time, Field: f.Field, Want: f.Want, Got: f.Got}}
}

func command(t *testing.T, args ...string) answer {
	var stdout bytes.Buffer
	config := referenceGame
	config.Stdout, config.Stderr = &stdout, io.Discard
	status := cli.Run(t.Context(), config, append(args, "--json"))
	var out output
	must(t, json.Unmarshal(stdout.Bytes(), &out))
	if len(out.Findings) == 0 || status != 1 {
		return answer{Status: status}
	}
	return answerOf([]sim.Finding{out.Findings[0].Finding})
}

func open(t *testing.T, name, level string) *harness.Source {
	src, err := harness.Open(t.Context(), referenceGame.Game, name, job.OpenOptions{Scenario: level})
	must(t, err)
	t.Cleanup(func() { src.Close() })
	return src
}

func agree(t *testing.T, what string, want, got answer) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("%s disagrees (-want +got):\n%s", what, diff)
	}
}

func TestTheAPIAndTheCommandsAgreeOnASource(t *testing.T) {
	t.Parallel()
	statuses := map[int]int{}
	for seed := range 18 {
		m := matches.Example(seed)
		m.Form = forms[seed%len(forms)]
		t.Run(fmt.Sprint(m), func(t *testing.T) { statuses[judgeEveryWay(t, m)]++ })
	}
	if statuses[0] < 3 || statuses[1] < 3 || statuses[2] > 0 {
		t.Errorf("the exit statuses %v don't put both verdicts to the test", statuses)
	}
}

func judgeEveryWay(t *testing.T, m match) (status int) {
	name, level := m.write(t)
	args, out, bare := []string{name}, t.TempDir(), !strings.HasPrefix(m.Form, "m.")
	if bare {
		args = append(args, "--scenario", level)
	} else {
		level = ""
	}
	src := open(t, name, level)
	verdict, err := src.Judge(t.Context(), job.JudgeOptions{})
	must(t, err)
	want := answerOf(verdict.Findings)
	agree(t, "check", want, command(t, append([]string{"check"}, args...)...))
	agree(t, "view", want, command(t, append([]string{"view", "--out", filepath.Join(out, "p.html")}, args...)...))
	e, err := src.Explain(t.Context(), job.ExplainOptions{Alone: true})
	must(t, err)
	if e.Finding != nil {
		agree(t, "Explain", want, answerOf([]sim.Finding{*e.Finding}))
	}
	agree(t, "explain", want, command(t, append([]string{"explain", "--alone"}, args...)...))
	if bare {
		return want.Status
	}
	agree(t, "run", want, command(t, "run", name))
	agree(t, "test", want, command(t, "test", name, "--update", "--all-rules"))
	agree(t, "replay", answer{}, command(t, "replay", name))
	if m.Form == "m.toml" {
		agree(t, "record", want, command(t, "record", name, "--out", filepath.Join(out, "r.rtk")))
	}
	shrunk := answer{Status: 2}
	if small, err := src.Shrink(t.Context(), job.ShrinkOptions{}); err == nil {
		shrunk = answerOf([]sim.Finding{small.Finding})
	}
	agree(t, "shrink", shrunk, command(t, "shrink", name, "--out", filepath.Join(out, "s.toml")))
	if shrunk.First.Rule != want.First.Rule {
		t.Errorf("Shrink keeps %q, and the verdict has %q", shrunk.First.Rule, want.First.Rule)
	}
	return want.Status
}

func TestTheAPIAndTheCommandsAgreeOnAPair(t *testing.T) {
	t.Parallel()
	for seed := range len(forms) * len(forms) {
		a, b := matches.Example(seed), matches.Example(seed+seed%2*1000)
		if seed%4 == 1 {
			b = a // one match in two forms
		}
		a.Form, b.Form = forms[seed/len(forms)], forms[seed%len(forms)]
		t.Run(fmt.Sprint(a, b), func(t *testing.T) { compareEveryWay(t, a, b) })
	}
}

func compareEveryWay(t *testing.T, a, b match) {
	wanted, _ := a.write(t)
	name, _ := b.write(t)
	d, err := open(t, name, "").Diff(t.Context(), open(t, wanted, ""), job.DiffOptions{})
	must(t, err)
	want := answerOf(d.Findings)
	agree(t, "diff", want, command(t, "diff", wanted, name))
	// Two forms of one match agree, unless only one of them is cut short.
	if cutA, cutB := a.Form == "cut.csv", b.Form == "cut.csv"; cutA != cutB && want.Status != 1 {
		t.Error("a log that is cut short passes")
	} else if a.Form = b.Form; a == b && cutA == cutB && want.Status != 0 {
		t.Errorf("one match differs from itself: %v", want.First)
	}
	// The page leads with the difference, under a rule of its own. Only finite is applied, so nothing else is found.
	args := []string{"view", name, wanted, "--out", filepath.Join(t.TempDir(), "p.html")}
	if !strings.HasPrefix(b.Form, "m.") && !strings.HasPrefix(filepath.Base(wanted), "m.") {
		args = append(args, "--scenario", filepath.Join(filepath.Dir(name), "m.toml"))
	}
	if want.Status == 1 {
		want.First.Rule = "diff"
	}
	agree(t, "view", want, command(t, append(args, "--rule", "finite")...))
}

func TestTwoRecordingsOfOneStoreAreOpenTogether(t *testing.T) {
	name, _ := match{Height: 10, MaxStep: 20, Link: "perfect", Form: "m.rtk"}.write(t)
	t.Chdir(t.TempDir())
	run(t, referenceGame, 0, "import", name, "--name", "monday")
	run(t, referenceGame, 0, "import", name, "--name", "crash.log")
	want, got := open(t, "monday", ""), open(t, "crash.log", "")
	d, err := got.Diff(t.Context(), want, job.DiffOptions{})
	must(t, errors.Join(err, want.Close()))
	if d.Compared.Rows != 72 || len(d.Findings) > 0 {
		t.Errorf("got %+v", d)
	}
	_, err = got.Judge(t.Context(), job.JudgeOptions{})
	must(t, err)
}
