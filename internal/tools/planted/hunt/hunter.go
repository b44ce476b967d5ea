package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/retick/retick/internal/tools/planted"
)

type hunter struct {
	seed  uint64
	limit time.Duration
	// root is the module, dir a scratch folder, and sound the command with no bug in it.
	root, dir, sound string
}

// catch is how the search for one bug went. With no file, it was missed.
type catch struct {
	file, signature string
	cases, shapes   int
	seconds         float64
	cpu             time.Duration
	// alone and against are the steps that explain blames, by itself and beside the sound build.
	alone, against string
}

// hunt searches in rounds of a fixed number of cases, so that the result doesn't depend on the machine's load.
func (h *hunter) hunt(ctx context.Context, bug planted.Bug) (c catch, err error) {
	const casesInRound = 1000
	dir := filepath.Join(h.dir, bug.Name)
	if err := os.Mkdir(dir, 0o755); err != nil {
		return c, err
	}
	program, err := bug.Build(ctx, h.root, dir)
	if err != nil {
		return c, err
	}
	defer os.Remove(program)
	for round := uint64(0); c.file == "" && c.cpu < h.limit && err == nil; round++ {
		seed := strconv.FormatUint(h.seed+round<<32, 10)
		err = h.search(ctx, &c, program, "fuzz", "--json", "--first", "--workers", "1", "--seed", seed,
			"--cases", strconv.Itoa(casesInRound), "--out", filepath.Join(dir, seed))
	}
	if err == nil && c.file != "" {
		c.alone = blame(ctx, program, c.file)
		c.against = blame(ctx, program, c.file, "--against", h.sound)
	}
	return c, err
}

// blame returns the step that explain names, or else what it did.
func blame(ctx context.Context, program string, args ...string) string {
	var result struct{ Blame struct{ Step string } }
	output, _, err := retick(ctx, program, append([]string{"explain", "--json"}, args...)...)
	if err != nil || json.Unmarshal(output, &result) != nil {
		return "an error"
	}
	return cmp.Or(result.Blame.Step, "nothing")
}

// search counts a finding only if its scenario fails with the bug and passes without.
func (h *hunter) search(ctx context.Context, c *catch, program string, args ...string) error {
	output, state, err := retick(ctx, program, args...)
	if err != nil {
		return err
	}
	var result struct {
		Cases  int
		Groups []struct {
			Signature, File string
			Shapes          int
			Seconds         float64
		}
	}
	if err := json.Unmarshal(output, &result); err != nil {
		return fmt.Errorf("reading the fuzzer's result: %w", err)
	}
	c.cases += result.Cases
	c.cpu += state.UserTime() + state.SystemTime()
	for _, group := range result.Groups {
		_, with, err := retick(ctx, program, "run", group.File)
		if err != nil {
			return err
		}
		_, without, err := retick(ctx, h.sound, "run", group.File)
		if err != nil {
			return err
		}
		if !with.Success() && without.Success() {
			c.file, c.signature, c.shapes, c.seconds = group.File, group.Signature, group.Shapes, group.Seconds
			break
		}
	}
	return nil
}

// retick runs a command. Exit status 1, a finding, is no error.
func retick(ctx context.Context, program string, args ...string) ([]byte, *os.ProcessState, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		return nil, nil, fmt.Errorf("retick %v: %w\n%s", args, err, &complaint)
	}
	return output, cmd.ProcessState, nil
}
