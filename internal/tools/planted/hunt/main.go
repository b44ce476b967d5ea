// Command hunt plants each bug in turn, sets the fuzzer on it with no corpus, and prints a Markdown table of how it did.
// A finding counts only if the sound build passes its case.
//
// Run it from the module's root: go run ./internal/tools/planted/hunt [FLAGS] [NAME...]
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/internal/tools/planted"
)

// soundName stands for no bug at all, to see that the rules are quiet.
const soundName = "sound"

func main() {
	var h hunter
	flag.Uint64Var(&h.request.Seed, "seed", 1, "the fuzzer's seed")
	flag.IntVar(&h.request.Cases, "cases", 800, "how many cases to try for each bug")
	flag.BoolVar(&h.request.Shrink, "shrink", false, "shrink each finding")
	flag.BoolVar(&h.request.Steer, "steer", false, "vary the cases that reach something new")
	flag.BoolVar(&h.rows, "rows", false, "for each bug missed, count the cases whose rows it changes")
	flag.BoolVar(&h.explain, "explain", false, "shrink each finding, and have explain name the step at fault, alone and against the sound build")
	flag.StringVar(&h.keep, "keep", "", "a `folder` in which to keep each bug's scenario")
	sets := flag.String("set", strings.Join(planted.Sets(), ","), "the `sets` of bugs, with commas between: names, or paths of files")
	rules := flag.String("rule", "", "apply only these `rules`, with commas between")
	flag.Parse()
	if h.request.Shrink = h.request.Shrink || h.explain; *rules != "" {
		h.request.Only = strings.Split(*rules, ",")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, &h, strings.Split(*sets, ","), flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "hunt:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, h *hunter, sets, names []string) error {
	bugs, err := choose(sets, names)
	if err != nil {
		return err
	}
	if h.builder, err = cachedBuilder(); err != nil {
		return err
	}
	if h.steps, err = loadSteps(); err != nil {
		return err
	}
	if h.dir, err = os.MkdirTemp("", "planted"); err != nil {
		return err
	}
	defer os.RemoveAll(h.dir)
	if h.request.Sound, err = h.builder.Build(ctx, planted.Probe, planted.Bug{}); err != nil {
		return err
	}
	t := table{shrunk: h.request.Shrink, explained: h.explain}
	t.printHead()
	for _, bug := range bugs {
		c, err := h.hunt(ctx, bug)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		t.printRow(bug, c, err)
	}
	return t.printTotals()
}

// cachedBuilder keeps the programs of each checkout from one hunt to the next.
func cachedBuilder() (b planted.Builder, err error) {
	if b.Root, err = os.Getwd(); err != nil {
		return b, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return b, err
	}
	b.Dir = filepath.Join(cache, "retick", "planted", fmt.Sprintf("%x", chance.Source(0).WithName(b.Root)))
	return b, os.MkdirAll(b.Dir, 0o755)
}

func choose(sets, names []string) ([]planted.Bug, error) {
	all, err := planted.Load(sets...)
	if err != nil || len(names) == 0 {
		return all, err
	}
	all = append(all, planted.Bug{Name: soundName})
	var bugs []planted.Bug
	for _, name := range names {
		i := slices.IndexFunc(all, func(b planted.Bug) bool { return b.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no bug %q in %s", name, strings.Join(sets, ", "))
		}
		bugs = append(bugs, all[i])
	}
	return bugs, nil
}
