// Package mesh reads a level's triangles from a Wavefront OBJ, glTF, GLB or Quake .map file.
//
// Only geometry is read, so materials and textures may be missing. A glTF reads no file outside its own folder, and
// fetches nothing.
package mesh

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

const (
	maxFileBytes = 512 << 20
	maxTriangles = 1 << 22
	maxVertices  = 3 * maxTriangles
	// maxCoordinate is in centimetres. A float64 there still tells a ten-thousandth of a centimetre apart.
	maxCoordinate = 1e11
)

var errTooManyTriangles = fmt.Errorf("the mesh has more than the limit of %d triangles", maxTriangles)

// Load reads a mesh whose coordinates are in the given space, and returns it in retick's. Most files are in
// geom.Space{YUp: true, Unit: 100}. Triangles keep the file's order.
func Load(path string, space geom.Space) (sim.Mesh, error) {
	return Read(sim.Mesh{File: path, Space: space})
}

// Read is [Load] with every choice: it returns m with the Triangles and Notes of the file that its other fields
// describe. [SpaceOf] gives the usual Space.
func Read(m sim.Mesh) (sim.Mesh, error) {
	file, size, err := textfile.OpenRaw(m.File)
	if err != nil {
		return sim.Mesh{}, err
	}
	defer file.Close()
	if size > maxFileBytes {
		return sim.Mesh{}, textfile.Errorf(m.File, 0, "has %d bytes, and the limit is %d", size, maxFileBytes)
	}
	r := reader{Mesh: m}
	r.Notes = nil
	if r.Triangles, err = r.parse(io.LimitReader(file, size), size); err == nil {
		err = r.convert()
	}
	if err != nil {
		return sim.Mesh{}, textfile.At(m.File, 0, err)
	}
	return r.Mesh, nil
}

// SpaceOf returns the space that such a file is usually in: metres with Y up, but centimetres for an OBJ from Unreal,
// and inches with Z up for a .map.
func SpaceOf(path, engine string) geom.Space {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case extension == ".map":
		return geom.Space{Unit: 2.54}
	case extension == ".obj" && engine == "unreal":
		return geom.Space{YUp: true, Unit: 1}
	}
	return geom.Space{YUp: true, Unit: 100}
}

// reader is a mesh that is being read.
type reader struct{ sim.Mesh }

func (r *reader) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// parse goes by the content where it can, since files get renamed. OBJ and .map are streamed, as their text can take
// more memory than their triangles.
func (r *reader) parse(file io.Reader, size int64) ([]geom.Triangle, error) {
	encoding, err := textfile.EncodingOf(r.Encoding)
	if err != nil {
		return nil, err
	}
	if _, known := namingRules[r.Engine]; !known {
		return nil, fmt.Errorf("the engine %q is not one of godot, unity, unreal", r.Engine)
	}
	raw := bufio.NewReader(file)
	if head, _ := raw.Peek(len(glbMagic)); string(head) == glbMagic { // an error comes up again when the rest is read
		return readWhole(raw, size, r.parseGLB)
	}
	text := bufio.NewReader(encoding.Decode(raw))
	head, _ := text.Peek(text.Size())
	switch extension := strings.ToLower(filepath.Ext(r.File)); {
	case bytes.HasPrefix(head, []byte("version https://git-lfs")):
		return nil, errors.New("this is a Git LFS pointer, not the mesh; run git lfs pull")
	case extension == ".glb" && !bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")):
		return nil, errors.New(`not a GLB file: it doesn't start with "glTF"`)
	case extension != ".gltf" && bytes.IndexByte(head, 0) >= 0:
		return nil, errors.New("not a mesh that retick reads; export it as OBJ, glTF or GLB")
	case extension == ".map":
		return r.parseMap(textfile.NewLines(text, r.File))
	case extension == ".gltf", bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")):
		return readWhole(text, size, func(data []byte) ([]geom.Triangle, error) { return r.parseGLTF(data, nil) })
	}
	return r.parseOBJ(textfile.NewLines(text, r.File))
}

func readWhole(from io.Reader, size int64, parse func([]byte) ([]geom.Triangle, error)) ([]geom.Triangle, error) {
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := data.ReadFrom(from); err != nil {
		return nil, err
	}
	return parse(data.Bytes())
}

func (r *reader) convert() error {
	if len(r.Triangles) == 0 {
		return errors.New("holds no triangles; expected an OBJ with faces, a glTF or GLB with a mesh in its scene, or a .map with brushes")
	}
	for i := range r.Triangles {
		t := &r.Triangles[i]
		for c, p := range t {
			p = r.Space.From(p.X, p.Y, p.Z)
			if !p.IsFinite() || max(math.Abs(p.X), math.Abs(p.Y), math.Abs(p.Z)) > maxCoordinate {
				return fmt.Errorf("triangle %d has a corner at %v cm; coordinates must be within ±%g", i+1, p, maxCoordinate)
			}
			if t[c] = p; r.Engine == "unity" {
				// Unity's exporters change hands by negating X, and its logs are read by negating Z. That is a half turn.
				t[c].X, t[c].Y = 0-p.X, 0-p.Y
			}
		}
		if r.Space.LeftHanded {
			t[1], t[2] = t[2], t[1]
		}
	}
	return nil
}
