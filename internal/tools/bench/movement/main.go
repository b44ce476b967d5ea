// Command movement measures the reference pawn's step against other character controllers.
//
//	go run ./internal/tools/bench/movement -jolt PREFIX -bullet /usr LEVEL...
//
// Every contestant gets the same triangles, spawn points and headings in a file, and runs in a process of its own,
// which times its own loop by CPU time. The peers are built with g++ from the sources in peers/.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"text/tabwriter"
)

type options struct {
	jolt, bullet string
	scale        float64
	rounds       int
}

func main() {
	var o options
	flag.StringVar(&o.jolt, "jolt", "", "`prefix` under which Jolt Physics is installed, such as conda-forge's jolt-physics")
	flag.StringVar(&o.bullet, "bullet", "", "`prefix` under which Bullet is installed, such as /usr")
	flag.Float64Var(&o.scale, "scale", 100, "centimetres in a unit of the Y-up levels")
	flag.IntVar(&o.rounds, "rounds", 3, "runs of each contestant, in turn; the quickest counts")
	play := flag.String("play", "", "run retick alone on this workload `file`")
	flag.Parse()
	var err error
	if *play != "" {
		err = playFile(*play)
	} else {
		err = compare(o, flag.Args())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "movement:", err)
		os.Exit(2)
	}
}

func compare(o options, levels []string) error {
	if len(levels) == 0 || o.rounds < 1 {
		return errors.New("name at least one level, and at least one round")
	}
	dir, err := os.MkdirTemp("", "retick-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	contestants, err := buildContestants(o, dir)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "level\tengine\tpawn-ticks/CPU s\tretick is\tm per pawn\ton the ground\tallocations")
	for _, level := range levels {
		file := filepath.Join(dir, "workload")
		if err := writeWorkload(file, level, o.scale); err != nil {
			return err
		}
		results, err := race(contestants, file, o.rounds)
		if err != nil {
			return err
		}
		for i, r := range results {
			fmt.Fprintf(table, "%s\t%s\t%.0f\t%.1fx\t%.0f\t%.0f%%\t%s\n", filepath.Base(level), contestants[i].name,
				pawns*ticks/r.seconds, r.seconds/results[0].seconds, r.metres/pawns, 100*r.grounded/(pawns*ticks), r.allocations)
		}
	}
	return table.Flush()
}
