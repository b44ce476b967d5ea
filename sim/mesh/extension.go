package mesh

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/retick/retick/sim/geom"
)

var errDraco = errors.New("the geometry is compressed with Draco, which retick doesn't read; export it again with " +
	"compression off (in Blender: Data > Compression), or run: gltf-transform copy IN OUT")

var (
	// harmless are the extensions that are read, or that move no triangle.
	harmless = regexp.MustCompile(`(?i)^KHR_mesh_quantization$|^EXT_mesh_gpu_instancing$|` +
		`texture|material|light|technique|blend|shader|anim|audio|xmp|metadata|features|visibility|interactivity|outline|GODOT_single_root`)
	physics = regexp.MustCompile(`(?i)physics|collider|collision|rigid|implicit_shapes`)
)

// checkExtensions refuses a required extension that may change the geometry, as glTF asks, and names any other.
func (r *reader) checkExtensions(doc *document) error {
	all := slices.Concat(doc.ExtensionsRequired, doc.ExtensionsUsed)
	slices.Sort(all)
	var colliders, unknown []string
	for _, name := range slices.Compact(all) {
		required := slices.Contains(doc.ExtensionsRequired, name)
		switch compressed := strings.Contains(name, "draco") || strings.Contains(name, "meshopt"); {
		case required && strings.Contains(name, "draco"):
			return errDraco
		case required && compressed:
			return errors.New("the geometry is compressed with meshopt, which retick doesn't read; export it again with " +
				"compression off (gltfpack without -c or -cc), or run: gltf-transform copy IN OUT")
		case compressed, harmless.MatchString(name), r.Engine == "godot" && strings.HasPrefix(name, "OMI_physics_"):
		case physics.MatchString(name):
			colliders = append(colliders, name)
		case required:
			return fmt.Errorf("the file requires the extension %.60q, which retick doesn't read and which may move its geometry; export it without", name)
		default:
			unknown = append(unknown, name)
		}
	}
	if len(colliders) > 0 {
		r.notef("its colliders (%s) are not used, only its meshes; the engine godot uses those of OMI_physics_shape", someOf(colliders))
	}
	if len(unknown) > 0 {
		r.notef("extensions not read: %s", someOf(unknown))
	}
	return nil
}

// physicsShape is a collider of OMI_physics_shape, which is how Godot exports a CollisionShape3D.
type physicsShape struct {
	Type            string
	Box             struct{ Size []float64 }
	Convex, Trimesh struct{ Mesh *int }
}

var unitCube = geom.Bounds{Min: geom.V(-0.5, -0.5, -0.5), Max: geom.V(0.5, 0.5, 0.5)}.Triangles()

// placeCollider adds a node's collider, as a part of its own under the node's.
func (s *scene) placeCollider(n *node, owner *part, world transform) error {
	shape, err := item(s.doc.Extensions.Physics.Shapes, *n.Extensions.Body.Collider.Shape, "OMI_physics_shape.shapes")
	if err != nil {
		return err
	}
	p := &part{names: owner.names, parent: owner, collider: true}
	s.parts = append(s.parts, p)
	switch size := shape.Box.Size; {
	case shape.Type == "box" && (size == nil || len(size) == 3):
		scaled := restPose
		if size != nil {
			scaled.scale = geom.V(size[0], size[1], size[2])
		}
		p.filled = true
		s.placed = append(s.placed, placement{part: p, mesh: boxMesh, transform: world.after(scaled.transform()), instances: instances{count: 1}})
	case shape.Type == "trimesh" && shape.Trimesh.Mesh != nil:
		return s.place(&node{Mesh: shape.Trimesh.Mesh}, p, world)
	case shape.Type == "convex" && shape.Convex.Mesh != nil:
		return s.place(&node{Mesh: shape.Convex.Mesh}, p, world)
	default:
		s.unread["colliders of the type "+fmt.Sprintf("%.20q", shape.Type)+" are left out"] = true
	}
	return nil
}

func appendBox(triangles []geom.Triangle, place transform) []geom.Triangle {
	for _, t := range unitCube {
		if t = (geom.Triangle{place.point(t[0]), place.point(t[1]), place.point(t[2])}); place.mirrors() {
			t[1], t[2] = t[2], t[1]
		}
		triangles = append(triangles, t)
	}
	return triangles
}
