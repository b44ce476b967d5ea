package mesh

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim/geom"
)

const (
	maxCorners = 1 << 14
	// maxCornerWork bounds the sum of each face's corners squared, which is what cutting up concave faces can cost.
	maxCornerWork = 1 << 29
)

// objFile holds what has been read. Faces are resolved last, since they may name vertices that come later.
type objFile struct {
	vertices []geom.Vec3
	faces    []objFace
	corners  []int32 // every face's, one after another

	groups []objGroup
	// object is the latest o statement's name, which the groups after it also go by.
	object string

	triangles, work int
	// strange counts the unknown statements. A damaged vertex among them would shift every later index.
	strange, firstStrange int
}

type objFace struct{ line, corners int32 }

// objGroup is the faces from first up to the next group's.
type objGroup struct {
	*part
	first int
}

// objSurplus are the format's statements that make no solid face.
const objSurplus = " vt vn vp l p s mg usemtl mtllib usemap maplib cstype deg bmat step curv curv2 parm trim hole scrv sp end con " +
	"bevel c_interp d_interp lod shadow_obj trace_obj ctech stech "

func (r *reader) parseOBJ(lines *textfile.Lines) ([]geom.Triangle, error) {
	obj := objFile{groups: []objGroup{{part: &part{}}}}
	var words []string
	for lines.Next() {
		line := lines.Number()
		words = slices.AppendSeq(words[:0], strings.FieldsSeq(statement(lines)))
		if err := obj.read(words, line); err != nil {
			return nil, textfile.At(r.File, line, err)
		}
	}
	var parts []*part
	for _, group := range obj.groups {
		parts = append(parts, group.part)
	}
	if err := cmp.Or(lines.Err(), r.choose(parts)); err != nil {
		return nil, err
	}
	if obj.strange > 0 {
		r.notef("passed over %d lines that are no statement of OBJ that retick reads, from line %d", obj.strange, obj.firstStrange)
	}
	return obj.triangulate(r.File)
}

// statement returns a line without its comment. A vertex or face goes on after a backslash; other lines that end in one
// are more likely to hold a Windows path.
func statement(lines *textfile.Lines) string {
	var joined []byte
	for {
		line, _, _ := bytes.Cut(lines.Bytes(), []byte("#"))
		line, continues := bytes.CutSuffix(bytes.TrimSpace(line), []byte(`\`))
		if !continues && joined == nil {
			return string(line)
		}
		joined = append(append(joined, line...), ' ')
		if !continues || joined[0] != 'v' && joined[0] != 'f' || len(joined) > textfile.MaxLine || !lines.Next() {
			return string(joined)
		}
	}
}

func (o *objFile) read(words []string, line int) error {
	if len(words) == 0 {
		return nil
	}
	switch keyword := strings.TrimPrefix(words[0], "\ufeff"); keyword {
	case "v", "V":
		return o.readVertex(words[1:])
	case "f", "F", "fo":
		return o.readFace(words[1:], line)
	case "surf":
		return errors.New("free-form surfaces are not read; export them as polygons")
	case "o", "g":
		return o.startGroup(keyword, words[1:])
	default:
		if !strings.Contains(objSurplus, " "+keyword+" ") {
			o.strange, o.firstStrange = o.strange+1, cmp.Or(o.firstStrange, line)
		}
	}
	return nil
}

// startGroup takes a g statement's words as names, each alone and all together, since exporters leave spaces in names.
func (o *objFile) startGroup(keyword string, words []string) error {
	if len(o.groups) == maxItems {
		return fmt.Errorf("the file has more than the limit of %d objects and groups", maxItems)
	}
	names := []string{strings.Join(words, " ")}
	if keyword == "o" {
		o.object = names[0]
	} else {
		names = slices.DeleteFunc(slices.Compact(slices.Concat(names, words, []string{o.object})), func(name string) bool { return name == "" })
	}
	o.groups = append(o.groups, objGroup{&part{names: names}, len(o.faces)})
	return nil
}

// readVertex leaves out what follows the position: a weight, or a colour.
func (o *objFile) readVertex(words []string) error {
	if len(words) < 3 {
		return fmt.Errorf("a vertex needs x, y and z, and this has %d numbers", len(words))
	}
	if len(o.vertices) == maxVertices {
		return fmt.Errorf("the mesh has more than the limit of %d vertices", maxVertices)
	}
	p, err := parsePoint(words)
	o.vertices = append(o.vertices, p)
	return err
}

func (o *objFile) readFace(words []string, line int) error {
	n := len(words)
	if n < 3 || n > maxCorners {
		return fmt.Errorf("a face needs 3 to %d corners, and this has %d", maxCorners, n)
	}
	if o.triangles += n - 2; o.triangles > maxTriangles {
		return errTooManyTriangles
	}
	if o.work += n * n; o.work > maxCornerWork {
		return errors.New("too many faces have thousands of corners; export the mesh as triangles")
	}
	for _, word := range words {
		index, err := o.vertexIndex(word)
		if err != nil {
			return err
		}
		o.corners = append(o.corners, index)
	}
	o.faces = append(o.faces, objFace{int32(line), int32(n)})
	o.groups[len(o.groups)-1].filled = true
	return nil
}

// vertexIndex reads v, v/vt, v//vn or v/vt/vn. A negative v counts back from the latest vertex.
func (o *objFile) vertexIndex(word string) (int32, error) {
	position, _, _ := strings.Cut(word, "/")
	n, err := strconv.ParseInt(position, 10, 32)
	switch {
	case err != nil || n == 0:
		return 0, fmt.Errorf("the corner %.40q is not a vertex number; they count from 1", word)
	case n > 0:
		return int32(n - 1), nil
	case -n > int64(len(o.vertices)):
		return 0, fmt.Errorf("the face names vertex %d, and only %d come before it", n, len(o.vertices))
	}
	return int32(int64(len(o.vertices)) + n), nil
}

func (o *objFile) triangulate(path string) ([]geom.Triangle, error) {
	triangles := make([]geom.Triangle, 0, o.triangles)
	var points []geom.Vec3
	corners, groups := o.corners, o.groups
	for i, face := range o.faces {
		for len(groups) > 1 && groups[1].first <= i {
			groups = groups[1:]
		}
		points = points[:0]
		for _, index := range corners[:face.corners] {
			if int(index) >= len(o.vertices) {
				return nil, textfile.Errorf(path, int(face.line), "the face names vertex %d, and the file has %d", index+1, len(o.vertices))
			}
			points = append(points, o.vertices[index])
		}
		corners = corners[face.corners:]
		switch {
		case !groups[0].kept:
		case len(points) == 3:
			triangles = append(triangles, geom.Triangle(points))
		default:
			triangles = append(triangles, geom.Triangulate(points)...)
		}
	}
	return triangles, nil
}
