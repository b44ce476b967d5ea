package mesh

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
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
	ExtensionsUsed     []string
	Extensions         struct {
		Physics struct{ Shapes []physicsShape } `json:"OMI_physics_shape"`
	}
	Scene       *int
	Scenes      []struct{ Nodes []int }
	Nodes       []node
	Meshes      []gltfMesh
	Accessors   []accessor
	BufferViews []bufferView
	Buffers     []buffer
}

type gltfMesh struct {
	Name       string
	Primitives []primitive
	Weights    []float64
}

type node struct {
	Name                                 string
	Skin                                 *int
	Weights                              []float64
	Children                             []int
	Mesh                                 *int
	Matrix, Translation, Rotation, Scale []float64
	Extensions                           struct {
		Instancing *struct{ Attributes instanceAccessors } `json:"EXT_mesh_gpu_instancing"`
		Body       struct{ Collider struct{ Shape *int } } `json:"OMI_physics_body"`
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
func (r *reader) parseGLB(data []byte) ([]geom.Triangle, error) {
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
	return r.parseGLTF(bytes.TrimRight(text, "\x00"), blob)
}

func (r *reader) parseGLTF(text, blob []byte) ([]geom.Triangle, error) {
	if err := checkCounts(text); err != nil {
		return nil, err
	}
	var doc document
	err := json.Unmarshal(text, &doc)
	if kind, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && strings.HasPrefix(kind.Value, "number") {
		text, doc = stringsAndNumbers.ReplaceAllFunc(text, plainInteger), document{}
		err = json.Unmarshal(text, &doc)
	}
	if strings.HasPrefix(doc.Asset.Version, "1") {
		return nil, errors.New("this is glTF 1; export it as glTF 2.0")
	}
	if err != nil {
		return nil, explainJSON(err, text, r.File)
	}
	if !strings.HasPrefix(doc.Asset.Version, "2") {
		return nil, fmt.Errorf("not glTF 2.0: asset.version is %.20q", doc.Asset.Version)
	}
	if err := r.checkExtensions(&doc); err != nil {
		return nil, err
	}
	return r.buildScene(&doc, &buffers{doc: &doc, blob: blob, folder: filepath.Dir(r.File)})
}

var stringsAndNumbers = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[\d.eE+-]+`)

// plainInteger respells 3.0 and 3e0, which glTF allows for an integer and encoding/json doesn't.
func plainInteger(word []byte) []byte {
	if x, err := strconv.ParseFloat(string(word), 64); err == nil && x == math.Trunc(x) && math.Abs(x) < 1<<53 {
		return strconv.AppendFloat(nil, x, 'f', 0, 64)
	}
	return word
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

// item follows a reference from one part of the document to another.
func item[T any](list []T, index int, name string) (*T, error) {
	if index < 0 || index >= len(list) {
		return nil, fmt.Errorf("%s[%d] doesn't exist: the file has %d", name, index, len(list))
	}
	return &list[index], nil
}
