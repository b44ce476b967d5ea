package mesh

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const triangleOBJ = "v 0 0 0\nv 1.5 0 0\nv 0 2 3\nf 1 2 3\n"

func TestOBJSpellings(t *testing.T) {
	want := []geom.Triangle{{{}, {X: 150}, {Y: -300, Z: 200}}}
	for _, text := range []string{
		triangleOBJ,
		"\ufeffv 0 0 0\r\nv\t1,5  0 0 1 # a comment\r\nv 0 .2e1 +3\r\nf -3/1 -2//1 -1/1/1",
		"mtllib C:\\models\\\nf 1 2 \\\n 3\nv 0 0 0\nv 1.5 0 0\nvn 1 0 0\nv 0 2 3\nl 1 2\n",
	} {
		m, err := Load(write(t, t.TempDir(), "m.obj", text), geom.Space{YUp: true, Unit: 100})
		if err != nil || !slices.Equal(m.Triangles, want) {
			t.Errorf("%q: got %v, error %v", text, m.Triangles, err)
		}
	}
}

func TestOBJFaults(t *testing.T) {
	for text, want := range map[string]string{
		"v 1 2\n":                      "m.obj:1: a vertex needs x, y and z",
		"\nv 1 nan 2\n":                `m.obj:2: the coordinate "nan"`,
		triangleOBJ + "f 1 2 4\n":      "m.obj:5: the face names vertex 4, and the file has 3",
		triangleOBJ + "f 1 2 -4\n":     "m.obj:5: the face names vertex -4",
		triangleOBJ + "f 0 1 2\n":      `m.obj:5: the corner "0"`,
		triangleOBJ + "f 1 2\n":        "m.obj:5: a face needs 3 to",
		"v 0 0 1e300\nf 1 1 1\n":       "coordinates must be within",
		"hello\n":                      "holds no triangles",
		"Kaydara FBX Binary  \x00\x1a": "export it as OBJ, glTF or GLB",
		"version https://git-lfs":      "Git LFS pointer",
	} {
		_, err := Load(write(t, t.TempDir(), "m.obj", text), geom.Space{})
		wantError(t, err, want)
	}
}

// squareData is four corners as bytes with a stride of four, then the sparse index 3, then its value.
const squareData = "\x00\x00\x00." + "\x01\x00\x00." + "\x00\x01\x00." + "\x01\x01\x00." + "\x03" + "\x01\x01\x05"

var squareURI = "data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString([]byte(squareData))

// square is a glTF of a unit square as a strip, with pairs of old and new text replaced.
func square(edits ...string) string {
	return strings.NewReplacer(edits...).Replace(`{"asset":{"version":"2.0"},
"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0},"mode":5}]}],
"accessors":[{"bufferView":0,"componentType":5121,"count":4,"type":"VEC3"}],
"bufferViews":[{"buffer":0,"byteLength":16,"byteStride":4},{"buffer":0,"byteOffset":16,"byteLength":4}],
"buffers":[{"byteLength":20,"uri":"` + squareURI + `"}]}`)
}

func squareGLB() string {
	chunk := func(head []byte, size int) []byte { return binary.LittleEndian.AppendUint32(head, uint32(size)) }
	text := square(squareURI, "")
	data := chunk(chunk([]byte("glTF"), 2), 28+len(text)+len(squareData))
	data = append(chunk(data, len(text)), "JSON"+text...)
	return string(chunk(data, len(squareData))) + "BIN\x00" + squareData
}

const (
	plainNode = `{"mesh":0}`
	instanced = `{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0}}}}`
	sparse    = `"sparse":{"count":1,"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":1,"byteOffset":1}},"type"`
)

func TestGLTFGeometry(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a b.bin", squareData)
	for name, c := range map[string]struct {
		text     string
		count    int
		min, max geom.Vec3
	}{
		"strip":      {square(), 2, geom.Vec3{}, geom.V(1, 1, 0)},
		"binary":     {squareGLB(), 2, geom.Vec3{}, geom.V(1, 1, 0)},
		"file":       {square(squareURI, "a%20b.bin"), 2, geom.Vec3{}, geom.V(1, 1, 0)},
		"no scene":   {square(`"scenes":[{"nodes":[0]}],`, ""), 2, geom.Vec3{}, geom.V(1, 1, 0)},
		"looks only": {square(`"scenes"`, `"extensionsRequired":["KHR_texture_basisu"],"scenes"`), 2, geom.Vec3{}, geom.V(1, 1, 0)},
		"triangles":  {square(`,"mode":5`, ""), 1, geom.Vec3{}, geom.V(1, 1, 0)},
		"normalised": {square(`"type"`, `"normalized":true,"type"`), 2, geom.Vec3{}, geom.V(1.0/255, 1.0/255, 0)},
		"sparse":     {square(`"type"`, sparse), 2, geom.Vec3{}, geom.V(1, 1, 5)},
		"instanced":  {square(plainNode, instanced), 8, geom.Vec3{}, geom.V(2, 2, 0)},
		"nested, mirrored": {
			square(plainNode, `{"children":[1],"rotation":[0,0,1,1]},{"mesh":0,"translation":[10,0,0],"scale":[-2,1,1]}`),
			2, geom.V(-1, 8, 0), geom.V(0, 10, 0),
		},
	} {
		m, err := Load(write(t, dir, "m.gltf", c.text), geom.Space{})
		if err != nil {
			t.Fatal(name, err)
		}
		wantShape(t, name, m.Triangles, c.count, geom.Bounds{Min: c.min, Max: c.max}, 1e-12)
		if slices.ContainsFunc(m.Triangles, func(t geom.Triangle) bool { return t.Normal().Z <= 0 }) {
			t.Errorf("%s: a triangle faces down", name)
		}
	}
}

func TestGLTFFaults(t *testing.T) {
	var doubling string
	for i := range 60 {
		doubling += fmt.Sprintf(`{"children":[%d,%[1]d]},`, i+1)
	}
	for text, want := range map[string]string{
		square(`"meshes":`, `"meshes"`):                                               "m.gltf:3: not valid JSON",
		square(`"count":4`, `"count":"4"`):                                            "m.gltf:4: not valid glTF",
		square(`"2.0"`, `"1.0"`):                                                      "glTF 1",
		square(plainNode, `{"mesh":1}`):                                               "meshes[1] doesn't exist",
		square(plainNode, `{"children":[0]}`):                                         "its own ancestor",
		square(plainNode, doubling+"{}"):                                              "more than one parent",
		square(plainNode, `{"matrix":[1]}`):                                           "matrix has 1 numbers",
		square(`"count":4`, `"count":5`):                                              "don't fit",
		square(`"count":4`, `"count":2000000000`):                                     "the limit is",
		square(`"byteLength":16`, `"byteLength":21`):                                  "outside its buffer",
		square(plainNode, instanced, `"bufferView":0,`, "", `t":4`, `t":9999`):        "more than the limit",
		square(`"scenes"`, `"extensionsRequired":["EXT_meshopt_compression"],"x"`):    "meshopt",
		square(`"scenes"`, `"extensionsRequired":["KHR_draco_mesh_compression"],"x"`): "Draco",
		square(squareURI, "missing.bin"):                                              `can't read "missing.bin"`,
		square(plainNode, strings.Repeat("{},", maxItems)+"{}"):                       "nodes, meshes, accessors and views",
		squareGLB()[:100]:                                                             "cut off",
	} {
		_, err := Load(write(t, t.TempDir(), "m.gltf", text), geom.Space{})
		wantError(t, err, want)
	}
}

func TestGLTFStaysInItsFolder(t *testing.T) {
	outer := t.TempDir()
	inner, outside := filepath.Join(outer, "inner"), write(t, outer, "outside.bin", squareData)
	if err := os.Mkdir(inner, 0o700); err != nil {
		t.Fatal(err)
	}
	slashed := filepath.ToSlash(outside)
	for _, uri := range []string{"../outside.bin", "%2e%2e%2Foutside.bin", `..\\outside.bin`, slashed, "file://" + slashed} {
		_, err := Load(write(t, inner, "m.gltf", square(squareURI, uri)), geom.Space{})
		wantError(t, err, "not in the glTF's own folder")
	}
	if os.Symlink(outside, filepath.Join(inner, "link.bin")) == nil {
		_, err := Load(write(t, inner, "m.gltf", square(squareURI, "link.bin")), geom.Space{})
		wantError(t, err, "escapes")
	}
}

func fuzzParse(f *testing.F, name, engine string, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	path := filepath.Join(f.TempDir(), name)
	f.Fuzz(func(t *testing.T, data []byte) {
		r := reader{sim.Mesh{File: path, Engine: engine}}
		var err error
		if r.Triangles, err = r.parse(bytes.NewReader(data), int64(len(data))); err != nil || r.convert() != nil {
			return
		}
		for _, triangle := range r.Triangles {
			if !triangle.Normal().IsFinite() {
				t.Fatalf("accepted %v", triangle)
			}
		}
	})
}

func FuzzOBJ(f *testing.F) {
	fuzzParse(f, "m.obj", "unreal", "o a\ng UCX_a b\n"+triangleOBJ, triangleOBJ+"v 4 4 4\nf -1/1 1//2 \\\n2 3 2")
}

func FuzzGLTF(f *testing.F) {
	fuzzParse(f, "m.gltf", "godot", fixture(f, "physics-shape.gltf"), square(`"type"`, sparse), square(plainNode, instanced), squareGLB())
}
