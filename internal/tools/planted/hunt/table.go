package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/retick/retick/internal/tools/planted"
)

// A bug is caught if its scenario is no larger than this, and nine in ten must be.
const (
	mostShapes  = 6
	mostSeconds = 2
	leastShare  = 0.9
)

// table counts the bugs tried, caught, and put down to the right step in each way.
type table struct{ tried, caught, alone, against int }

func (t *table) printHead() {
	fmt.Println("| step | bug | found as | cases | CPU s | shapes | seconds | `explain` | `--against` |")
	fmt.Println("| --- | --- | --- | --: | --: | --: | --: | --- | --- |")
}

func (t *table) printRow(bug planted.Bug, c catch, limit time.Duration) {
	t.tried++
	if c.file == "" {
		fmt.Printf("| %s | %s | **missed** | %d | %.1f | | | | |\n", bug.Step, bug.About, c.cases, c.cpu.Seconds())
		return
	}
	if c.shapes <= mostShapes && c.seconds <= mostSeconds && c.cpu <= limit {
		t.caught++
	}
	verdict := func(step string, right *int) string {
		if step != bug.Step {
			return step
		}
		*right++
		return "right"
	}
	fmt.Printf("| %s | %s | `%s` | %d | %.1f | %d | %.2f | %s | %s |\n", bug.Step, bug.About, c.signature, c.cases,
		c.cpu.Seconds(), c.shapes, c.seconds, verdict(c.alone, &t.alone), verdict(c.against, &t.against))
}

func (t *table) printTotals() error {
	fmt.Printf("\n%d of %d are found in time, and shrunk to at most %d shapes and %d s. ", t.caught, t.tried, mostShapes, mostSeconds)
	fmt.Printf("`explain` names the right step for %d by itself, and for %d against the sound build.\n", t.alone, t.against)
	if float64(t.caught) < leastShare*float64(t.tried) {
		return errors.New("too few were caught")
	}
	return nil
}
