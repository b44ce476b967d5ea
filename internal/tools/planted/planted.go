// Package planted lists realistic bugs for the reference game, and builds retick with one of them in it. The source is
// never touched: the patched file goes to the compiler as an overlay.
package planted

import (
	"bytes"
	"context"
	_ "embed" // for the list of bugs
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Bug is one patch to the reference game.
type Bug struct {
	Name string
	// Step is the step of a trace in which it acts, and About what goes wrong.
	Step, About string
	// In File, a path from the module's root, the one occurrence of Old becomes New.
	File, Old, New string
}

//go:embed bugs.toml
var list []byte

// Bugs returns them all.
func Bugs() ([]Bug, error) {
	var file struct{ Bug []Bug }
	if err := toml.NewDecoder(bytes.NewReader(list)).DisallowUnknownFields().Decode(&file); err != nil {
		return nil, fmt.Errorf("bugs.toml: %w", err)
	}
	return file.Bug, nil
}

// patch returns the bug's file, in the module at root, with the bug in it.
func (b Bug) patch(root string) ([]byte, error) {
	source, err := os.ReadFile(filepath.Join(root, b.File))
	if err != nil {
		return nil, err
	}
	text := strings.ReplaceAll(string(source), "\r\n", "\n")
	if n := strings.Count(text, b.Old); n != 1 {
		return nil, fmt.Errorf("bug %s: %s has %q %d times, not once; update internal/tools/planted/bugs.toml", b.Name, b.File, b.Old, n)
	}
	return []byte(strings.Replace(text, b.Old, b.New, 1)), nil
}

// Build compiles the retick command into a folder, and returns its path. Both paths must be absolute. The zero Bug
// gives the command as it is.
func (b Bug) Build(ctx context.Context, root, dir string) (string, error) {
	program := filepath.Join(dir, "retick.exe") // Windows needs the ending, and the others don't mind
	args := []string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", program}
	if b.File != "" {
		overlay, err := b.writeOverlay(root, dir)
		if err != nil {
			return "", err
		}
		args = append(args, "-overlay", overlay)
	}
	build := exec.CommandContext(ctx, "go", append(args, "./cmd/retick")...)
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building with bug %q: %w\n%s", b.Name, err, output)
	}
	return program, nil
}

func (b Bug) writeOverlay(root, dir string) (string, error) {
	source, err := b.patch(root)
	if err != nil {
		return "", err
	}
	patched, overlay := filepath.Join(dir, "patched.go.txt"), filepath.Join(dir, "overlay.json")
	if err := os.WriteFile(patched, source, 0o644); err != nil {
		return "", err
	}
	data, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{filepath.Join(root, b.File): patched}})
	if err != nil {
		return "", err
	}
	return overlay, os.WriteFile(overlay, data, 0o644)
}
