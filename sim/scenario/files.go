package scenario

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
	"github.com/retick/retick/sim/link"
	"github.com/retick/retick/sim/mesh"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

// files reads what one scenario refers to.
type files struct {
	// dir is where relative paths start. If it is empty, nothing is written as a path.
	dir string
	// loaded counts triangles, cues, probes and slots, and bytes the sizes of their files.
	loaded int
	bytes  int64
	traces map[string]*sim.LinkTrace
}

// beside returns the files of the scenario at path. Links are followed first, so that ".." means what it does in a shell.
func beside(path string) *files {
	dir := filepath.Dir(path)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return &files{dir: dir}
}

func realPath(path string) (string, error) {
	if filepath.IsAbs(path) {
		return filepath.EvalSymlinks(path)
	}
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(here + string(filepath.Separator) + path) // Join would drop a link before ".."
}

// path is relative to the scenario in its file, and to the working directory in memory.
func (f *files) path() codec[string] {
	return convert(prose, f.relative, func(path string) string {
		if path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")); filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(f.dir, path)
	})
}

func (f *files) relative(path string) string {
	from, fromErr := realPath(f.dir)
	to, toErr := realPath(filepath.Dir(path))
	relative, err := filepath.Rel(from, to)
	if errors.Join(fromErr, toErr, err) != nil {
		relative = to // such as on another drive
	}
	return filepath.ToSlash(filepath.Join(relative, filepath.Base(path)))
}

// reachable returns the file that a scenario in dir would open, were this path written into it.
func (f *files) reachable(path string) (string, bool) {
	if f.dir == "" || path == "" {
		return "", false
	}
	err := f.path().read(f.path().write(&path), &path)
	return path, err == nil
}

func (f *files) count(n int) error {
	if f.loaded += n; f.loaded > maxLoaded {
		return fmt.Errorf("the scenario's files hold more than %d triangles, input rows and trace lines in all", maxLoaded)
	}
	return nil
}

// admit is called before a file is read, and leaves it to the reader to say why one can't be.
func (f *files) admit(path string) error {
	if info, err := os.Stat(path); err == nil {
		f.bytes += min(info.Size(), maxLoadedBytes+1)
	}
	if f.bytes > maxLoadedBytes {
		return fmt.Errorf("%s: the scenario's files are larger than %d GiB in all", path, maxLoadedBytes>>30)
	}
	return nil
}

func (f *files) fillMesh(m *sim.Mesh) error {
	if err := f.admit(m.File); err != nil {
		return err
	}
	loaded, err := mesh.Load(m.File, m.Space)
	if err != nil {
		return err
	}
	world := geom.Bounds{}.Grow(maxCoordinate)
	for i, t := range loaded.Triangles {
		if b := t.Bounds(); !world.Contains(b.Min) || !world.Contains(b.Max) {
			return fmt.Errorf("%s: at scale %v, triangle %d is more than 1000 km from the origin",
				m.File, tomltree.NewNumber(m.Space.Unit), i+1)
		}
	}
	m.Triangles = loaded.Triangles
	return f.count(len(m.Triangles))
}

// holdsMesh reports whether a mesh can be written as its path. A shrinker may have cut it, or someone the file.
func (f *files) holdsMesh(m *sim.Mesh) bool {
	path, ok := f.reachable(m.File)
	if !ok {
		return false
	}
	loaded, err := mesh.Load(path, m.Space)
	return err == nil && slices.Equal(loaded.Triangles, m.Triangles)
}

func (f *files) trace(v *value) (*sim.LinkTrace, error) {
	var path string
	if err := f.path().read(v, &path); err != nil {
		return nil, err
	}
	return f.loadTrace(path)
}

// loadTrace reads each file once, however many channels use it.
func (f *files) loadTrace(path string) (*sim.LinkTrace, error) {
	if t := f.traces[path]; t != nil {
		return t, nil
	}
	if err := f.admit(path); err != nil {
		return nil, err
	}
	t, err := link.LoadTrace(path)
	if err != nil {
		return nil, err
	}
	if f.traces == nil {
		f.traces = map[string]*sim.LinkTrace{}
	}
	f.traces[path] = t
	return t, f.count(len(t.Probes) + len(t.Slots))
}

// holdsTrace is holdsMesh for a trace.
func (f *files) holdsTrace(t *sim.LinkTrace) bool {
	path, ok := f.reachable(t.File)
	if !ok {
		return false
	}
	loaded, err := f.loadTrace(path)
	return err == nil && loaded.Period == t.Period && slices.Equal(loaded.Probes, t.Probes) && slices.Equal(loaded.Slots, t.Slots)
}
