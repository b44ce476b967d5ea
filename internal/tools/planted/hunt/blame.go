package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/retick/retick/internal/tools/planted"
)

// blame is the step that explain names. It is right if that step runs the patched code, or is the bug's label.
type blame struct {
	// step is empty if there was no case to explain.
	step            string
	right, labelled bool
}

// blames has explain name a step by itself, for the case that the rules found, and beside the sound build, for the first
// case that differs from that.
func (h *hunter) blames(ctx context.Context, bug planted.Bug, broken string) (alone, against blame, err error) {
	running, err := h.steps.running(h.builder.Root, bug)
	if err != nil {
		return alone, against, err
	}
	sound, err := h.builder.Build(ctx, planted.Command, planted.Bug{})
	if err != nil {
		return alone, against, err
	}
	// The whole command is too large to keep for each bug.
	program, err := planted.Builder{Root: h.builder.Root, Dir: h.dir}.Build(ctx, planted.Command, bug)
	if err != nil {
		return alone, against, err
	}
	defer os.Remove(program)
	explain := func(args ...string) (blame, error) {
		result, err := ask(ctx, program, append([]string{"explain"}, args...)...)
		step := cmp.Or(result.Blame.Step, "nothing")
		return blame{step, step == bug.Step || slices.Contains(running, step), step == bug.Step}, err
	}
	var aloneErr error
	if broken != "" {
		alone, aloneErr = explain(broken)
	}
	differs, err := ask(ctx, program, "fuzz", "--against", sound, "--first", "--out", filepath.Join(h.dir, bug.Name),
		"--seed", fmt.Sprint(h.request.Seed), "--cases", fmt.Sprint(h.request.Cases))
	if len(differs.Findings) > 0 {
		against, err = explain(differs.Findings[0].Case, "--against", sound)
	}
	return alone, against, errors.Join(aloneErr, err)
}

// answer is what the hunt reads of a command's result.
type answer struct {
	Findings []struct{ Case string }
	Blame    struct{ Step string }
}

func ask(ctx context.Context, program string, args ...string) (a answer, _ error) {
	// It exits with 1 for a finding, so only its output tells whether it worked.
	output, runErr := exec.CommandContext(ctx, program, append(args, "--json")...).Output()
	if err := json.Unmarshal(output, &a); err != nil {
		return a, fmt.Errorf("%s: %w", args[0], cmp.Or(runErr, err))
	}
	return a, nil
}

// score counts the blames of one kind.
type score struct{ asked, right, labelled int }

// add returns the blame's cell in the table.
func (s *score) add(b blame) string {
	if b.step == "" {
		return "no case"
	}
	if s.asked++; !b.right {
		return "**" + b.step + "**"
	}
	if s.right++; !b.labelled {
		return "right: " + b.step
	}
	s.labelled++
	return "right"
}

func (s score) String() string {
	return fmt.Sprintf("%d of %d (%d by the label)", s.right, s.asked, s.labelled)
}
