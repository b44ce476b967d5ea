package planted

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// The programs that a bug can be built into. The probe links in a fraction of the command's time.
const (
	Command = "./cmd/retick"
	Probe   = "./internal/tools/planted/probe"
)

// Builder builds the programs of the module at Root into the folder Dir. Both paths must be absolute. A program that is
// already there and up to date isn't linked again.
type Builder struct{ Root, Dir string }

// Build compiles a program with the bug in it, and returns its path. The zero Bug gives the sound program. Any more
// are planted after it.
func (b Builder) Build(ctx context.Context, program string, bug Bug, more ...Bug) (string, error) {
	stem := filepath.Join(b.Dir, path.Base(program)+"-"+bug.Name)
	args := []string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", stem + ".exe"} // Windows needs the ending
	if bug.File != "" {
		overlay, err := writeOverlay(b.Root, stem, append([]Bug{bug}, more...))
		if err != nil {
			return "", err
		}
		args = append(args, "-overlay", overlay)
	}
	build := exec.CommandContext(ctx, "go", append(args, program)...)
	build.Dir = b.Root
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building with bug %q: %w\n%s", bug.Name, err, output)
	}
	return stem + ".exe", nil
}

// patch returns the bug's file, in the module at root, with the bug in it.
func (b Bug) patch(root string) ([]byte, error) {
	source, err := os.ReadFile(filepath.Join(root, b.File))
	if err != nil {
		return nil, err
	}
	return b.apply(source)
}

func (b Bug) apply(source []byte) ([]byte, error) {
	text := strings.ReplaceAll(string(source), "\r\n", "\n")
	if n := strings.Count(text, b.Old); n != 1 {
		return nil, fmt.Errorf("bug %s: %s has %q %d times, not once; update the patch", b.Name, b.File, b.Old, n)
	}
	return []byte(strings.Replace(text, b.Old, b.New, 1)), nil
}

// writeOverlay writes the patched files and the compiler's overlay at paths that begin with stem, and returns the latter.
func writeOverlay(root, stem string, bugs []Bug) (string, error) {
	sources, replace := map[string][]byte{}, map[string]string{}
	for i, bug := range bugs {
		source, err := bug.patch(root)
		if earlier, ok := sources[bug.File]; ok {
			source, err = bug.apply(earlier)
		}
		if err != nil {
			return "", err
		}
		patched := fmt.Sprintf("%s.%d.go.txt", stem, i)
		if err := os.WriteFile(patched, source, 0o644); err != nil {
			return "", err
		}
		sources[bug.File], replace[filepath.Join(root, bug.File)] = source, patched
	}
	overlay := stem + ".json"
	data, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", err
	}
	return overlay, os.WriteFile(overlay, data, 0o644)
}
