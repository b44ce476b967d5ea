// Package mesh reads a level's triangles from a Wavefront OBJ, glTF or GLB file.
//
// Only geometry is read, so materials and textures may be missing. A glTF reads no file outside its own folder, and
// fetches nothing.
package mesh

import (
	"bytes"
	"errors"
	"fmt"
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
	data, err := textfile.ReadRaw(path, maxFileBytes)
	if err != nil {
		return sim.Mesh{}, err
	}
	triangles, err := parse(data, path)
	if err == nil {
		err = convert(triangles, space)
	}
	if err != nil {
		return sim.Mesh{}, textfile.At(path, 0, err)
	}
	return sim.Mesh{File: path, Space: space, Triangles: triangles}, nil
}

// parse goes by the content where it can, since files get renamed.
func parse(data []byte, path string) ([]geom.Triangle, error) {
	if bytes.HasPrefix(data, []byte(glbMagic)) {
		return parseGLB(data, path)
	}
	text := textfile.Clean(data)
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case bytes.HasPrefix(text, []byte("version https://git-lfs")):
		return nil, errors.New("this is a Git LFS pointer, not the mesh; run git lfs pull")
	case extension == ".gltf", bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")):
		return parseGLTF(text, nil, path)
	case extension == ".glb":
		return nil, errors.New(`not a GLB file: it doesn't start with "glTF"`)
	case bytes.IndexByte(text, 0) >= 0:
		return nil, errors.New("not a mesh that retick reads; export it as OBJ, glTF or GLB")
	}
	return parseOBJ(text, path)
}

func convert(triangles []geom.Triangle, space geom.Space) error {
	if len(triangles) == 0 {
		return errors.New("holds no triangles; expected an OBJ with faces, or a glTF or GLB with a mesh in its scene")
	}
	for i := range triangles {
		t := &triangles[i]
		for c, p := range t {
			p = space.From(p.X, p.Y, p.Z)
			if !p.IsFinite() || max(math.Abs(p.X), math.Abs(p.Y), math.Abs(p.Z)) > maxCoordinate {
				return fmt.Errorf("triangle %d has a corner at %v cm; coordinates must be within ±%g", i+1, p, maxCoordinate)
			}
			t[c] = p
		}
		if space.LeftHanded {
			t[1], t[2] = t[2], t[1]
		}
	}
	return nil
}
