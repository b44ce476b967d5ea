package mesh

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim/geom"
)

const (
	glbMagic = "glTF"
	// Values in the JSON, and above all nodes and the like, take far more room decoded than written.
	maxValues = 1 << 22
	maxItems  = 1 << 19
)

// document is the part of glTF 2.0 that holds geometry.
type document struct {
	Asset              struct{ Version string }
	ExtensionsRequired []string
	Scene              *int
	Scenes             []struct{ Nodes []int }
	Nodes              []node
	Meshes             []struct{ Primitives []primitive }
	Accessors          []accessor
	BufferViews        []bufferView
	Buffers            []buffer
}

type node struct {
	Children                             []int
	Mesh                                 *int
	Matrix, Translation, Rotation, Scale []float64
	Extensions                           struct {
		Instancing *struct{ Attributes instanceAccessors } `json:"EXT_mesh_gpu_instancing"`
	}
}

type instanceAccessors struct{ Translation, Rotation, Scale *int }

type primitive struct {
	Attributes    struct{ Position *int }
	Indices, Mode *int
	Extensions    struct {
		Draco *struct{} `json:"KHR_draco_mesh_compression"`
	}
}

// parseGLB splits the binary container: a 12-byte header, then chunks of length, type and content.
func parseGLB(data []byte, path string) ([]geom.Triangle, error) {
	if len(data) < 12 {
		return nil, errors.New("the GLB header is cut off")
	}
	if version := binary.LittleEndian.Uint32(data[4:]); version != 2 {
		return nil, fmt.Errorf("this is GLB version %d; export it as glTF 2.0", version)
	}
	size := int64(binary.LittleEndian.Uint32(data[8:]))
	if size < 12 || size > int64(len(data)) {
		return nil, fmt.Errorf("the file is cut off or damaged: it has %d bytes, and its header says %d", len(data), size)
	}
	var text, blob []byte
	for rest := data[12:size]; len(rest) >= 8; {
		length, kind := int64(binary.LittleEndian.Uint32(rest)), string(rest[4:8])
		if rest = rest[8:]; length > int64(len(rest)) {
			return nil, fmt.Errorf("the %q chunk runs past the end of the file", kind)
		}
		if kind == "JSON" && text == nil {
			text = rest[:length]
		} else if kind == "BIN\x00" && blob == nil {
			blob = rest[:length]
		}
		rest = rest[length:]
	}
	if text == nil {
		return nil, errors.New("the GLB has no JSON chunk")
	}
	return parseGLTF(bytes.TrimRight(text, "\x00"), blob, path)
}

func parseGLTF(text, blob []byte, path string) ([]geom.Triangle, error) {
	if err := checkCounts(text); err != nil {
		return nil, err
	}
	var doc document
	err := json.Unmarshal(text, &doc)
	if strings.HasPrefix(doc.Asset.Version, "1") {
		return nil, errors.New("this is glTF 1; export it as glTF 2.0")
	}
	if err != nil {
		return nil, explainJSON(err, text, path)
	}
	if !strings.HasPrefix(doc.Asset.Version, "2") {
		return nil, fmt.Errorf("not glTF 2.0: asset.version is %.20q", doc.Asset.Version)
	}
	for _, name := range doc.ExtensionsRequired {
		if err := checkExtension(name); err != nil {
			return nil, err
		}
	}
	return buildScene(&doc, &buffers{doc: &doc, blob: blob, folder: filepath.Dir(path)})
}

// checkCounts decodes the long lists into elements of no size, which costs no memory.
func checkCounts(text []byte) error {
	if bytes.Count(text, []byte(",")) > maxValues {
		return fmt.Errorf("the JSON has more than the limit of %d values", maxValues)
	}
	var lists struct{ Scenes, Nodes, Meshes, Accessors, BufferViews, Buffers []struct{} }
	_ = json.Unmarshal(text, &lists) // decoding in earnest reports any error
	if len(lists.Scenes)+len(lists.Nodes)+len(lists.Meshes)+len(lists.Accessors)+len(lists.BufferViews)+len(lists.Buffers) > maxItems {
		return fmt.Errorf("the file has more than the limit of %d nodes, meshes, accessors and views", maxItems)
	}
	return nil
}

func explainJSON(err error, text []byte, path string) error {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset, err = syntax.Offset, fmt.Errorf("not valid JSON: %w", err)
	} else if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset, err = kind.Offset, fmt.Errorf("not valid glTF: %q can't be %.40s", kind.Field, kind.Value)
	}
	return textfile.At(path, 1+bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")), err)
}

var errDraco = errors.New("the geometry is compressed with Draco, which retick doesn't read; export it again with " +
	"compression off (in Blender: Data > Compression), or run: gltf-transform copy IN OUT")

// checkExtension refuses a required extension that packs geometry in a way of its own. The rest are about looks.
func checkExtension(name string) error {
	switch {
	case strings.Contains(name, "draco"):
		return errDraco
	case strings.Contains(name, "meshopt"):
		return errors.New("the geometry is compressed with meshopt, which retick doesn't read; export it again with " +
			"compression off (gltfpack without -c or -cc), or run: gltf-transform copy IN OUT")
	}
	return nil
}

// item follows a reference from one part of the document to another.
func item[T any](list []T, index int, name string) (*T, error) {
	if index < 0 || index >= len(list) {
		return nil, fmt.Errorf("%s[%d] doesn't exist: the file has %d", name, index, len(list))
	}
	return &list[index], nil
}
