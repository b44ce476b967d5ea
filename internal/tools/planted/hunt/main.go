// Command hunt plants each bug in turn, sets the fuzzer on it with no corpus, has explain name the step at fault, and
// prints a Markdown table of how they did.
//
// Run it from the module's root: go run ./internal/tools/planted/hunt [NAME...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"time"

	"github.com/retick/retick/internal/tools/planted"
)

func main() {
	var h hunter
	flag.Uint64Var(&h.seed, "seed", 1, "the fuzzer's seed")
	flag.DurationVar(&h.limit, "for", time.Minute, "the CPU time to search for each bug, shrinking included")
	keep := flag.String("keep", "", "a `folder` in which to keep each bug's shrunk scenario")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, &h, flag.Args(), *keep)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "hunt:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, h *hunter, names []string, keep string) error {
	bugs, err := choose(names)
	if err != nil {
		return err
	}
	if h.root, err = os.Getwd(); err != nil {
		return err
	}
	if h.dir, err = os.MkdirTemp("", "planted"); err != nil {
		return err
	}
	defer os.RemoveAll(h.dir)
	if h.sound, err = (planted.Bug{}).Build(ctx, h.root, h.dir); err != nil {
		return err
	}

	var t table
	t.printHead()
	for _, bug := range bugs {
		c, err := h.hunt(ctx, bug)
		if err != nil {
			return err
		}
		t.printRow(bug, c, h.limit)
		if err := save(keep, bug, c.file); err != nil {
			return err
		}
	}
	return t.printTotals()
}

func choose(names []string) ([]planted.Bug, error) {
	all, err := planted.Bugs()
	if err != nil || len(names) == 0 {
		return all, err
	}
	var bugs []planted.Bug
	for _, name := range names {
		i := slices.IndexFunc(all, func(b planted.Bug) bool { return b.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("bugs.toml has no bug %q", name)
		}
		bugs = append(bugs, all[i])
	}
	return bugs, nil
}

func save(dir string, bug planted.Bug, file string) error {
	if dir == "" || file == "" {
		return nil
	}
	text, err := os.ReadFile(file)
	if err = errors.Join(err, os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, bug.Name+".toml"), text, 0o644)
}
