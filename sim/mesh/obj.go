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
	// defaultGroup is what the format calls the group of faces that were given none.
	defaultGroup = "default"
)

// objFile holds what has been read. Faces are resolved last, since they may name vertices that come later.
type objFile struct {
	vertices pile[geom.Vec3]
	faces    pile[objFace]
	corners  pile[int32] // every face's, one after another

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
	obj := objFile{groups: []objGroup{{part: &part{names: []string{defaultGroup}}}}}
	var words [][]byte
	for lines.Next() {
		line := lines.Number()
		words = words[:0]
		for word := range bytes.FieldsSeq(statement(lines)) {
			words = append(words, word)
		}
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

// statement returns a line without its comment. It goes on after a backslash, unless that is more likely to end a
// Windows path.
func statement(lines *textfile.Lines) []byte {
	var joined []byte
	for {
		line, continues := bytes.CutSuffix(withoutComment(lines.Bytes()), []byte(`\`))
		if !continues && joined == nil {
			return line
		}
		joined = append(append(joined, line...), ' ')
		endsPath := joined[0] != 'v' && joined[0] != 'f' && !bytes.HasSuffix(line, []byte(" "))
		if !continues || endsPath || len(joined) > textfile.MaxLine || !lines.Next() {
			return joined
		}
	}
}

// withoutComment keeps a # inside a name, such as 3ds Max's Box#001.
func withoutComment(line []byte) []byte {
	line, mark := bytes.TrimSpace(line), "#"
	if len(line) > 0 && (line[0] == 'g' || line[0] == 'o') {
		mark = " # "
	}
	line, _, _ = bytes.Cut(line, []byte(mark))
	return bytes.TrimSpace(line)
}

func (o *objFile) read(words [][]byte, line int) error {
	if len(words) == 0 {
		return nil
	}
	switch keyword := bytes.TrimPrefix(words[0], []byte("\ufeff")); string(keyword) {
	case "v", "V":
		return o.readVertex(words[1:])
	case "f", "F", "fo":
		return o.readFace(words[1:], line)
	case "surf":
		return errors.New("free-form surfaces are not read; export them as polygons")
	case "o", "g":
		return o.startGroup(keyword[0] == 'o', strings.Fields(string(bytes.Join(words[1:], []byte(" ")))))
	default:
		if !strings.Contains(objSurplus, " "+string(keyword)+" ") {
			o.strange, o.firstStrange = o.strange+1, cmp.Or(o.firstStrange, line)
		}
	}
	return nil
}

// startGroup takes a g statement's words as names, each alone and all together, since exporters leave spaces in names.
func (o *objFile) startGroup(isObject bool, words []string) error {
	if len(o.groups) == maxItems {
		return fmt.Errorf("the file has more than the limit of %d objects and groups", maxItems)
	}
	names := []string{cmp.Or(strings.Join(words, " "), defaultGroup)}
	if isObject {
		o.object = names[0]
	} else {
		names = slices.DeleteFunc(slices.Compact(slices.Concat(names, words, []string{o.object})), func(name string) bool { return name == "" })
	}
	o.groups = append(o.groups, objGroup{&part{names: names}, o.faces.length})
	return nil
}

// readVertex leaves out what follows the position: a weight, or a colour.
func (o *objFile) readVertex(words [][]byte) error {
	if len(words) < 3 {
		return fmt.Errorf("a vertex needs x, y and z, and this has %d numbers", len(words))
	}
	if o.vertices.length == maxVertices {
		return fmt.Errorf("the mesh has more than the limit of %d vertices", maxVertices)
	}
	p, err := parsePoint(words)
	o.vertices.add(p)
	return err
}

func (o *objFile) readFace(words [][]byte, line int) error {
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
		o.corners.add(index)
	}
	o.faces.add(objFace{int32(line), int32(n)})
	o.groups[len(o.groups)-1].filled = true
	return nil
}

// vertexIndex reads v, v/vt, v//vn or v/vt/vn. A negative v counts back from the latest vertex.
func (o *objFile) vertexIndex(word []byte) (int32, error) {
	position, _, _ := bytes.Cut(word, []byte("/"))
	n, err := strconv.ParseInt(string(position), 10, 32)
	switch {
	case err != nil || n == 0:
		return 0, fmt.Errorf("the corner %.40q is not a vertex number; they count from 1", word)
	case n > 0:
		return int32(n - 1), nil
	case -n > int64(o.vertices.length):
		return 0, fmt.Errorf("the face names vertex %d, and only %d come before it", n, o.vertices.length)
	}
	return int32(int64(o.vertices.length) + n), nil
}

func (o *objFile) triangulate(path string) ([]geom.Triangle, error) {
	triangles := make([]geom.Triangle, 0, o.triangles)
	var points []geom.Vec3
	corner, groups := 0, o.groups
	for i := range o.faces.length {
		face := o.faces.at(i)
		for len(groups) > 1 && groups[1].first <= i {
			groups = groups[1:]
		}
		points = points[:0]
		for range face.corners {
			index := o.corners.at(corner)
			corner++
			if int(index) >= o.vertices.length {
				return nil, textfile.Errorf(path, int(face.line), "the face names vertex %d, and the file has %d", index+1, o.vertices.length)
			}
			points = append(points, o.vertices.at(int(index)))
		}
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
