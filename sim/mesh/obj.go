package mesh

import (
	"bytes"
	"errors"
	"fmt"
	"math"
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

	triangles, work int
}

type objFace struct{ line, corners int }

func parseOBJ(text []byte, path string) ([]geom.Triangle, error) {
	var obj objFile
	var words []string
	lines := textfile.NewLines(bytes.NewReader(text), path)
	for lines.Next() {
		line := lines.Number()
		words = words[:0]
		for word := range strings.FieldsSeq(statement(lines)) {
			words = append(words, word)
		}
		if err := obj.read(words, line); err != nil {
			return nil, textfile.At(path, line, err)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	return obj.triangulate(path)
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
	switch strings.TrimPrefix(words[0], "\ufeff") {
	case "v", "V":
		return o.readVertex(words[1:])
	case "f", "F", "fo":
		return o.readFace(words[1:], line)
	case "surf":
		return errors.New("free-form surfaces are not read; export them as polygons")
	}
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
	var p [3]float64
	for i := range p {
		// Exporters that follow the locale write decimal commas.
		number, err := strconv.ParseFloat(strings.Replace(words[i], ",", ".", 1), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return fmt.Errorf("the coordinate %.40q is not a finite number", words[i])
		}
		p[i] = number
	}
	o.vertices = append(o.vertices, geom.V(p[0], p[1], p[2]))
	return nil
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
	o.faces = append(o.faces, objFace{line, n})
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
	corners := o.corners
	for _, face := range o.faces {
		points = points[:0]
		for _, index := range corners[:face.corners] {
			if int(index) >= len(o.vertices) {
				return nil, textfile.Errorf(path, face.line, "the face names vertex %d, and the file has %d", index+1, len(o.vertices))
			}
			points = append(points, o.vertices[index])
		}
		corners = corners[face.corners:]
		if len(points) == 3 {
			triangles = append(triangles, geom.Triangle(points))
		} else {
			triangles = append(triangles, geom.Triangulate(points)...)
		}
	}
	return triangles, nil
}
