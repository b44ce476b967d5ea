package mesh

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim/geom"
)

const maxBrushFaces = 256

var (
	mapProperty = regexp.MustCompile(`^"([^"]*)"\s*"(.*)"`)
	// The classes and textures that Quake's and Half-Life's compilers, and their heirs, make no solid of.
	hollowClass   = regexp.MustCompile(`(?i)^trigger_|illusionary|^func_(water|areaportal|ladder|buyzone|bomb_target|viscluster)$`)
	liquidTexture = regexp.MustCompile(`(?i)^[*!]|^liquids/|(^|/)(hint|origin)$`)
	toolTexture   = regexp.MustCompile(`(?i)(^|/)(aaatrigger|trigger|hintskip|areaportal|clusterportal|donotenter|nodrop|lightgrid|(monster|bot|weap)_?clip)$`)
	movingClass   = regexp.MustCompile(`(?i)^func_(door|plat|train|rotating|button|bobbing)`)
)

// liquidContents are lava, slime, water and mist, among the flags that Quake II's faces end with.
const liquidContents = 8 | 16 | 32 | 64

// mapFile holds what has been read of a Quake .map: entities in braces, which hold properties and brushes in braces.
type mapFile struct {
	depth  int
	entity *part
	brush  *brush
	// inPatch is set inside a curved surface.
	inPatch bool

	parts     []*part
	solids    []solid
	triangles int
	// patches counts curved surfaces, and broken lists the lines of brushes that enclose nothing.
	patches int
	broken  []string
	moving  []string
}

type solid struct {
	part      *part
	triangles []geom.Triangle
}

func (r *reader) parseMap(lines *textfile.Lines) ([]geom.Triangle, error) {
	if r.Engine != "" {
		return nil, errors.New("a .map is no engine's export, so it takes no engine; give its up and scale")
	}
	var m mapFile
	for lines.Next() {
		if err := m.read(strings.TrimSpace(string(lines.Bytes())), lines.Number()); err != nil {
			return nil, lines.Errorf("%w", err)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	if m.depth > 0 {
		return nil, textfile.Errorf(r.File, lines.Number()-1, "the file is cut off: a brace is still open")
	}
	if err := r.choose(m.parts); err != nil {
		return nil, err
	}
	m.remark(r)
	triangles := make([]geom.Triangle, 0, m.triangles)
	for _, s := range m.solids {
		if s.part.kept {
			triangles = append(triangles, s.triangles...)
		}
	}
	return triangles, nil
}

func (m *mapFile) remark(r *reader) {
	if m.patches > 0 {
		r.notef("left out %d curved patches; export the level as OBJ or glTF to have them", m.patches)
	}
	if len(m.broken) > 0 {
		r.notef("left out brushes that enclose no space, at the lines %s", someOf(m.broken))
	}
	for _, s := range m.solids {
		if class := s.part.parent.name(); s.part.kept && movingClass.MatchString(class) {
			m.moving = append(m.moving, class)
		}
	}
	if len(m.moving) > 0 {
		r.notef("%s stand still where they were drawn; to leave them out, exclude them", someOf(m.moving))
	}
}

func (m *mapFile) read(line string, number int) (err error) {
	for ; err == nil && (strings.HasPrefix(line, "{") || strings.HasPrefix(line, "}")); line = strings.TrimSpace(line[1:]) {
		if line[0] == '{' {
			m.open(number)
		} else {
			err = m.close()
		}
	}
	switch property := mapProperty.FindStringSubmatch(line); {
	case err != nil, line == "", strings.HasPrefix(line, "//"), line[0] == ';', m.inPatch, m.depth == 2 && line == "brushDef":
	case m.depth == 1 && property != nil:
		m.setProperty(property[1], property[2])
	case m.depth == 2 && strings.HasPrefix(line, "patchDef"):
		m.inPatch = true
		m.patches++
	case m.depth >= 2 && line[0] == '(':
		err = m.readFace(line)
	default:
		err = fmt.Errorf("%.60q is not a property or a face of a Quake map, in the standard or the Valve 220 format", line)
	}
	return err
}

func (m *mapFile) open(line int) {
	switch m.depth++; m.depth {
	case 1:
		m.entity = &part{}
		m.parts = append(m.parts, m.entity)
	case 2:
		m.brush = &brush{line: line}
	}
}

func (m *mapFile) close() error {
	switch m.depth--; {
	case m.depth < 0:
		return errors.New("a brace closes that was never opened")
	case m.depth != 1:
		return nil
	case m.inPatch:
		m.inPatch = false
		return nil
	}
	triangles := m.brush.triangles()
	if triangles == nil {
		m.broken = append(m.broken, strconv.Itoa(m.brush.line))
		return nil
	}
	textures := m.brush.textures
	isTool := !slices.ContainsFunc(textures, func(t string) bool { return !toolTexture.MatchString(t) })
	p := &part{names: textures, parent: m.entity, filled: true}
	p.leftOut = m.brush.liquid || isTool || slices.ContainsFunc(textures, liquidTexture.MatchString)
	m.parts, m.solids = append(m.parts, p), append(m.solids, solid{p, triangles})
	if m.triangles += len(triangles); m.triangles > maxTriangles {
		return errTooManyTriangles
	}
	return nil
}

func (m *mapFile) setProperty(key, value string) {
	switch e := m.entity; key {
	case "classname":
		e.names, e.leftOut = slices.Insert(e.names, 0, value), e.leftOut || hollowClass.MatchString(value)
	case "targetname", "_tb_name":
		e.names = append(e.names, value)
	case "_tb_layer_omit_from_export":
		e.leftOut = e.leftOut || value == "1"
	}
}

var spaceBrackets = strings.NewReplacer("(", " ( ", ")", " ) ", "[", " [ ", "]", " ] ")

// readFace takes three points and a texture. The formats differ only in how they lay the texture on, after that.
func (m *mapFile) readFace(line string) error {
	line, _, _ = strings.Cut(line, " //")
	words := strings.Fields(spaceBrackets.Replace(line))
	var points [3]geom.Vec3
	for i := range points {
		if len(words) < 6 || words[0] != "(" || words[4] != ")" {
			return errors.New("a face needs three points, each as ( x y z ), and then a texture")
		}
		var err error
		if points[i], err = parsePoint(words[1:4]); err != nil {
			return err
		}
		words = words[5:]
	}
	if words[0] == "(" { // Quake III's texture matrix
		words = words[min(12, len(words)-1):]
	}
	// Quake II adds contents, flags and a value to the standard format's 6 words, or to Valve's 16.
	if len(words) == 9 || len(words) == 19 {
		contents, _ := strconv.Atoi(words[len(words)-3]) // anything else marks no liquid
		m.brush.liquid = m.brush.liquid || contents&liquidContents != 0
	}
	if len(m.brush.planes) == maxBrushFaces {
		return fmt.Errorf("a brush has more than the limit of %d faces", maxBrushFaces)
	}
	m.brush.add(points, strings.Trim(words[0], `"`))
	return nil
}

// parsePoint also takes decimal commas, which exporters that follow the locale write.
func parsePoint[T string | []byte](words []T) (geom.Vec3, error) {
	var p [3]float64
	for i := range p {
		number, err := strconv.ParseFloat(strings.Replace(string(words[i]), ",", ".", 1), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return geom.Vec3{}, fmt.Errorf("the coordinate %.40q is not a finite number", words[i])
		}
		p[i] = number
	}
	return geom.V(p[0], p[1], p[2]), nil
}
