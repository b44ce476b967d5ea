// This program is built in a module of its own. It takes a log in metres from a bug report to a small case and a page.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/retick/retick/harness"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx, game, logFile, level := context.Background(), reference.Game(), os.Args[1], os.Args[2]
	options := job.OpenOptions{Scenario: level, Set: []string{"tuning.max_step=20"}}
	options.Log.Space.Unit = 100
	reported := must(harness.Open(ctx, game, logFile, options))
	defer reported.Close()
	intended := must(harness.Open(ctx, game, level, job.OpenOptions{}))
	defer intended.Close()

	verdict := must(reported.Judge(ctx, job.JudgeOptions{Only: []string{"expect"}}))
	fmt.Println("judged:", verdict.Findings[0].Field)
	difference := must(reported.Diff(ctx, intended, job.DiffOptions{Tolerance: 0.01}))
	fmt.Println("differs:", difference.Findings[0].Field)
	explanation := must(reported.Explain(ctx, job.ExplainOptions{Rule: "expect"}))
	fmt.Println("traced:", len(explanation.Trace) > 0)
	small := must(reported.Shrink(ctx, job.ShrinkOptions{Rule: "expect"}))
	fmt.Println("players:", len(small.Scenario.Players), scenario.Save("small.toml", small.Scenario, game))
	file := must(os.Create("page.html"))
	page := must(reported.View(ctx, file, intended, job.ViewOptions{Only: []string{"expect"}, Tolerance: 0.01}))
	fmt.Println("shown:", len(page.Findings), file.Close())
}
