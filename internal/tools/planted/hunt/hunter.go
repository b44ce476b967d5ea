package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/retick/retick/internal/tools/planted"
)

type hunter struct {
	builder       planted.Builder
	request       planted.Request
	rows, explain bool
	steps         stepTable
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
	alone, against blame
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
	broken := ""
	if c.Signature != "" {
		broken, err = request.File, h.save(request.File)
	} else if h.rows {
		c.changed, err = h.countChanged(ctx, probe)
	}
	if err == nil && h.explain && bug.Name != soundName {
		c.alone, c.against, err = h.blames(ctx, bug, broken)
	}
	return c, err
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
