package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retick/retick/internal/textfile"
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
	traces map[link.Source]*link.Reading
	// encoding is that of text with no byte order mark, here; a player's own key replaces usualEncoding for its files.
	encoding, usualEncoding string
}

// beside returns the files of the scenario at path. Links are followed first, so that ".." means what it does in a shell.
func beside(path string) *files {
	dir := filepath.Dir(path)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return &files{dir: dir}
}

// realPath follows the links in a path, as far as it exists.
func realPath(path string) (string, error) {
	if _, err := os.Lstat(path); errors.Is(err, os.ErrNotExist) && filepath.Dir(path) != path {
		parent, err := realPath(filepath.Dir(path))
		return filepath.Join(parent, filepath.Base(path)), err
	}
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
	}).as("path")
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

var encodingName = text(func(name string) error {
	_, err := textfile.EncodingOf(name)
	return err
}).as(`such as "windows-1251"`)

// encodingKey applies to the files that later keys name, so it comes before them in its table.
func encodingKey[S any](into ...*string) key[S] {
	return readOnly("encoding", encodingName.form, func(v *value, _ *S) error {
		var name string
		err := cmp.Or(encodingName.read(v, &name), encodingName.check(&name))
		for _, field := range into {
			*field = name
		}
		return err
	})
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
	m.Encoding = cmp.Or(m.Encoding, f.encoding)
	loaded, err := mesh.Read(*m)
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
	*m = loaded
	return f.count(len(m.Triangles))
}

// holdsMesh reports whether a mesh can be written as its path. A shrinker may have cut it, or someone the file.
func (f *files) holdsMesh(m *sim.Mesh) bool {
	path, ok := f.reachable(m.File)
	if !ok {
		return false
	}
	again := *m
	again.File = path
	loaded, err := mesh.Read(again)
	return err == nil && slices.Equal(loaded.Triangles, m.Triangles)
}

// traceSource is a trace's path, or a table that also says how to read it.
func (f *files) traceSource(v *value) (source link.Source, err error) {
	if v.Kind != tomltree.Table {
		err = f.path().read(v, &source.File)
		return source, err
	}
	err = f.traceSourceTable().read(v, &source)
	return source, err
}

func (f *files) traceSourceTable() table[link.Source] {
	type S = link.Source
	return table[S]{keys: []key[S]{
		required("file", f.path(), func(s *S) *string { return &s.File }).
			means("the trace"),
		optional("other_end", f.path(), func(s *S) *string { return &s.OtherEnd }).
			means("a capture of the same flow at its other end, from which each packet's delay is known"),
		optional("flow", prose, func(s *S) *string { return &s.Flow }).
			means("a capture's UDP flow, as \"[CLIENT-]SERVER\", each a port, an address or both").byDefault("the busiest"),
		optional("hz", number(0, maxHz), func(s *S) *float64 { return &s.Hz }).
			means("the rate at which each end sends, for a capture whose jitter hides it").byDefault("measured"),
		optional("encoding", encodingName, func(s *S) *string { return &s.Encoding }).
			means("the file's encoding").byDefault("the player's"),
	}}
}

// loadTrace reads each file once, however many channels use it.
func (f *files) loadTrace(source link.Source, direction link.Direction) (_ *sim.LinkTrace, err error) {
	source.Encoding = cmp.Or(source.Encoding, f.encoding)
	r := f.traces[source]
	if r == nil {
		if err := cmp.Or(f.admit(source.File), f.admit(source.OtherEnd)); err != nil {
			return nil, err
		}
		if r, err = link.Read(source); err != nil {
			return nil, err
		}
		if f.traces == nil {
			f.traces = map[link.Source]*link.Reading{}
		}
		f.traces[source], err = r, f.count(max(len(r.Up.Probes), len(r.Down.Probes))+len(r.Up.Slots))
	}
	if direction == link.Up {
		return r.Up, err
	}
	return r.Down, err
}

// holdsTrace is holdsMesh for a trace.
func (f *files) holdsTrace(t *sim.LinkTrace, direction link.Direction) bool {
	path, ok := f.reachable(t.File)
	if !ok {
		return false
	}
	loaded, err := f.loadTrace(link.Source{File: path}, direction)
	return err == nil && loaded.Period == t.Period && slices.Equal(loaded.Probes, t.Probes) && slices.Equal(loaded.Slots, t.Slots)
}
