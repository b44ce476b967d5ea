package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/tools/planted"
)

// table prints a row for each bug, and keeps the totals.
type table struct {
	shrunk, explained bool
	// idle counts the bugs that change no row, which are left out of tried, as are those that failed to build or run.
	tried, found, idle, failed int
	alone, against             score
}

func printCells(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

func (t *table) printHead() {
	head := []string{"bug", "found as", "cases", "CPU s"}
	if t.shrunk {
		head = append(head, "shapes", "seconds")
	}
	if t.explained {
		head = append(head, "`explain`", "`--against`")
	}
	printCells(head...)
	fmt.Println(strings.Repeat("| --- ", len(head)) + "|")
}

func (t *table) printRow(bug planted.Bug, c catch, err error) {
	if err != nil {
		t.failed++
		printCells(bug.Name, "**error**")
		fmt.Fprintln(os.Stderr, err)
		return
	}
	cells := []string{bug.Name, t.verdict(bug, c), strconv.Itoa(c.Cases), fmt.Sprintf("%.1f", c.CPU.Seconds())}
	if c.Shared > 0 {
		cells[2] += fmt.Sprintf(" (the sound build fails %d)", c.Shared)
	}
	if t.shrunk && c.Signature != "" {
		cells = append(cells, strconv.Itoa(c.Shapes), fmt.Sprintf("%.2f", c.Seconds))
	} else if t.shrunk {
		cells = append(cells, "", "")
	}
	if t.explained {
		cells = append(cells, t.alone.add(c.alone), t.against.add(c.against))
	}
	printCells(cells...)
}

// verdict counts the bug, and says what became of it.
func (t *table) verdict(bug planted.Bug, c catch) string {
	switch {
	case bug.Name == soundName && c.Signature == "":
		return "nothing"
	case bug.Name == soundName:
		return fmt.Sprintf("`%s`: %s", c.Signature, c.Message)
	case c.changed == 0:
		t.idle++
		return "changes no row"
	}
	t.tried++
	switch {
	case c.Signature != "":
		t.found++
		return "`" + c.Signature + "`"
	case c.changed > 0:
		return fmt.Sprintf("**missed**; it changes %d cases", c.changed)
	}
	return "**missed**"
}

func (t *table) printTotals() error {
	fmt.Printf("\n%d of %d are found.", t.found, t.tried)
	if t.idle > 0 {
		fmt.Printf(" %d more change no row.", t.idle)
	}
	if t.explained {
		fmt.Printf(" `explain` names the right step for %v by itself, and for %v against the sound build.", t.alone, t.against)
	}
	if fmt.Println(); t.failed > 0 {
		return fmt.Errorf("%d could not be built or run", t.failed)
	}
	return nil
}
