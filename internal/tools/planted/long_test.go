//go:build long

package planted

import (
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"testing"
)

func TestLongEveryPatchCompiles(t *testing.T) {
	root, bugs := everyBug(t)
	for _, bug := range bugs {
		t.Run(bug.Name, func(t *testing.T) {
			t.Parallel()
			overlay, err := writeOverlay(root, filepath.Join(t.TempDir(), bug.Name), []Bug{bug})
			if err != nil {
				t.Fatal(err)
			}
			build := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlay, "./"+path.Dir(bug.File))
			build.Dir = root
			if output, err := build.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

// watched are bugs that between them need most of the rules, so that quieting a false alarm can't blind one unnoticed.
var watched = []string{
	"pushout-through-wall", "air-clamps-knockback", "pitch-inverted", "teleport-forgets-triggers",
	"others-take-my-height", "smoothing-wrong-sign", "guard-saves-up", "impulse-uses-wrong-mass", "never-stops",
	"long-move-unswept", "any-step", "sticky-walls", "short-floor-sweep", "counter-wrap", "correction-loop",
	"jump-key-not-saved", "jump-latch-cleared-each-move", "air-hit-keeps-rising-speed",
	"turntable-turns-rider-backwards", "buff-counts-move-per-slice", "obstacle-not-updated-after-turn",
	"proxy-staleness-reversed", "correction-sent-once", "target-aged-from-arrival",
}

func TestLongTheHuntFindsItsBugs(t *testing.T) {
	root, bugs := everyBug(t)
	builder := Builder{root, t.TempDir()}
	sound, err := builder.Build(t.Context(), Probe, Bug{})
	if err != nil {
		t.Fatal(err)
	}
	hunted := 0
	for _, bug := range bugs {
		if !slices.Contains(watched, bug.Name) {
			continue
		}
		hunted++
		t.Run(bug.Name, func(t *testing.T) {
			t.Parallel()
			probe, err := builder.Build(t.Context(), Probe, bug)
			if err != nil {
				t.Fatal(err)
			}
			reply, err := Ask(t.Context(), probe, Request{Task: Search, Seed: 1, Cases: 800, Sound: sound, File: filepath.Join(t.TempDir(), "case.toml")})
			if err != nil || reply.Signature == "" {
				t.Errorf("%s: not found in %d cases (%v)", bug.About, reply.Cases, err)
			}
		})
	}
	if hunted != len(watched) {
		t.Errorf("only %d of the %d bugs are in a set", hunted, len(watched))
	}
}
