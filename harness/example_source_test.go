package harness_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/retick/retick/harness"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim/reference"
)

// open opens a source for the reference game, or ends the example.
func open(name string, options job.OpenOptions) *harness.Source {
	src, err := harness.Open(context.Background(), reference.Game(), name, options)
	if err != nil {
		log.Panic(err)
	}
	return src
}

// lowStep makes the step of testdata/step.toml too high to climb.
var lowStep = job.OpenOptions{Set: []string{"tuning.max_step=20"}}

// A log needs the scenario that gives its level, and here its unit of length.
func ExampleOpen() {
	ctx := context.Background()
	options := job.OpenOptions{Scenario: "testdata/step.toml"}
	if err := options.Log.Set("units", "m"); err != nil {
		log.Panic(err)
	}
	src, err := harness.Open(ctx, reference.Game(), "testdata/stuck.csv", options)
	if err != nil {
		log.Panic(err)
	}
	defer src.Close()
	verdict, err := src.Judge(ctx, job.JudgeOptions{Only: []string{"expect"}})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(verdict.Rows, "rows; passed:", verdict.Passed())
	// Output: 40 rows; passed: false
}

func ExampleSource_Judge() {
	src := open("testdata/step.toml", lowStep)
	defer src.Close()
	verdict, err := src.Judge(context.Background(), job.JudgeOptions{})
	if err != nil {
		log.Panic(err)
	}
	for _, f := range verdict.Findings {
		fmt.Printf("%s: %s of %q should be %s, and is %s\n", f.Rule, f.Field, f.Entity, f.Want, f.Got)
	}
	for _, warning := range verdict.Warnings {
		fmt.Println("warning:", warning)
	}
	// Output: expect: z of "a" should be 31 to 33, and is 2.15
}

// A game's log is compared with what its scenario gives on today's code.
func ExampleSource_Diff() {
	var inMetres job.OpenOptions
	inMetres.Log.Space.Unit = 100
	got, want := open("testdata/stuck.csv", inMetres), open("testdata/step.toml", job.OpenOptions{})
	defer got.Close()
	defer want.Close()
	d, err := got.Diff(context.Background(), want, job.DiffOptions{Tolerance: 0.01})
	if err != nil {
		log.Panic(err)
	}
	for _, f := range d.Findings {
		fmt.Printf("%s of %q differs from %.1f s; heals: %v\n", f.Field, f.Entity, f.Time.Seconds(), d.Compared.Healed())
	}
	// Output: pos.x of "a" differs from 0.5 s; heals: false
}

// With an override, the other side is the match without it, so the step at fault is certain.
func ExampleSource_Explain() {
	src := open("testdata/step.toml", lowStep)
	defer src.Close()
	e, err := src.Explain(context.Background(), job.ExplainOptions{})
	if err != nil {
		log.Panic(err)
	}
	if e.Blame != nil {
		fmt.Printf("tick %d on %s: %s; certain: %v\n", e.Tick, e.Node, e.Blame.Step, e.Blame.Certain)
	}
	// Output: tick 23 on a: step 4, step up; certain: true
}

func ExampleSource_Shrink() {
	src := open("testdata/step.toml", lowStep)
	defer src.Close()
	small, err := src.Shrink(context.Background(), job.ShrinkOptions{})
	if err != nil {
		log.Panic(err)
	}
	// scenario.Save(path, small.Scenario, game) would keep it as a case.
	fmt.Println(small.Finding.Rule, "needs", len(small.Scenario.Players), "of", len(small.Original.Players), "players")
	// Output: expect needs 1 of 2 players
}

// Run it in a checkout whose ./cmd/movetest calls [harness.Main].
func ExampleSource_Bisect() {
	src := open("testdata/step.toml", job.OpenOptions{})
	defer src.Close()
	found, err := src.Bisect(context.Background(), job.BisectOptions{Good: "v1.4", Bad: "HEAD", Package: "./cmd/movetest"})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(found.Culprits[0], "changes", found.Change.Field, "from tick", found.Change.Tick)
}

func ExampleSource_Compare() {
	src := open("testdata/step.toml", job.OpenOptions{})
	defer src.Close()
	c, err := src.Compare(context.Background(), job.CompareOptions{Sweep: "server.snapshot_hz=5,60"})
	if err != nil {
		log.Panic(err)
	}
	rare, often := c.Variants[0], c.Variants[1]
	fmt.Println(often.Name, "is closer:", often.PositionRMS < rare.PositionRMS, "and costs more:", often.BytesDown > rare.BytesDown)
	// Output: snapshot_hz=60 is closer: true and costs more: true
}

func ExampleSource_View() {
	src, ghost := open("testdata/step.toml", lowStep), open("testdata/step.toml", job.OpenOptions{})
	defer src.Close()
	defer ghost.Close()
	var html bytes.Buffer // or a file
	page, err := src.View(context.Background(), &html, ghost, job.ViewOptions{})
	if err != nil {
		log.Panic(err)
	}
	for _, f := range page.Findings {
		fmt.Println(f.Rule)
	}
	// Output:
	// diff
	// expect
}
