package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/retick/retick/internal/tools/planted"
)

type hunter struct {
	builder       planted.Builder
	request       planted.Request
	rows, explain bool
	// dir is a scratch folder, and keep the one for scenarios, if any.
	dir, keep string
	// soundDigests are made when they are first needed.
	soundDigests []uint64
}

// catch is how the search for one bug went.
type catch struct {
	planted.Reply
	// changed counts the cases whose rows the bug changes. It is −1 if they weren't counted.
	changed int
	// alone and against are the steps that explain blames, by itself and beside the sound build.
	alone, against string
}

func (h *hunter) hunt(ctx context.Context, bug planted.Bug) (c catch, err error) {
	c.changed = -1
	probe, request := h.request.Sound, h.request
	request.Task, request.File = planted.Search, filepath.Join(h.dir, bug.Name+".toml")
	if bug.Name == soundName {
		request.Sound = ""
	} else if probe, err = h.builder.Build(ctx, planted.Probe, bug); err != nil {
		return c, err
	}
	if c.Reply, err = planted.Ask(ctx, probe, request); err != nil {
		return c, err
	}
	if c.Signature == "" {
		if h.rows {
			c.changed, err = h.countChanged(ctx, probe)
		}
		return c, err
	}
	if h.explain {
		c.alone, c.against, err = h.blames(ctx, bug, request.File)
	}
	return c, errors.Join(err, h.save(request.File))
}

func (h *hunter) countChanged(ctx context.Context, probe string) (changed int, err error) {
	request := h.request
	request.Task = planted.Digest
	if h.soundDigests == nil {
		sound, err := planted.Ask(ctx, request.Sound, request)
		if err != nil {
			return 0, err
		}
		h.soundDigests = sound.Digests
	}
	reply, err := planted.Ask(ctx, probe, request)
	for i, digest := range reply.Digests {
		if digest != h.soundDigests[i] {
			changed++
		}
	}
	return changed, err
}

func (h *hunter) blames(ctx context.Context, bug planted.Bug, file string) (alone, against string, err error) {
	sound, err := h.builder.Build(ctx, planted.Command, planted.Bug{})
	if err != nil {
		return "", "", err
	}
	// The whole command is too large to keep for each bug.
	program, err := planted.Builder{Root: h.builder.Root, Dir: h.dir}.Build(ctx, planted.Command, bug)
	if err != nil {
		return "", "", err
	}
	defer os.Remove(program)
	return blame(ctx, program, file), blame(ctx, program, file, "--against", sound), nil
}

// blame returns the step that explain names, or else what it did.
func blame(ctx context.Context, program string, args ...string) string {
	var result struct{ Blame struct{ Step string } }
	// It exits with 1 for a finding, so only its output tells whether it worked.
	output, _ := exec.CommandContext(ctx, program, append([]string{"explain", "--json"}, args...)...).Output()
	if json.Unmarshal(output, &result) != nil {
		return "an error"
	}
	return cmp.Or(result.Blame.Step, "nothing")
}

func (h *hunter) save(file string) error {
	if h.keep == "" {
		return nil
	}
	text, err := os.ReadFile(file)
	if err = errors.Join(err, os.MkdirAll(h.keep, 0o755)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(h.keep, filepath.Base(file)), text, 0o644)
}
