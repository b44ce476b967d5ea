package mesh

import (
	"fmt"
	"maps"
	"slices"

	"github.com/retick/retick/sim/geom"
)

const maxNodeDepth = 1000

// scene first finds and counts everything to be drawn, so that a small file that asks for too much costs nothing.
type scene struct {
	doc     *document
	buffers *buffers
	// open marks the nodes from the root down to the one in hand.
	open   []bool
	visits int
	models map[int]*model

	// colliders says to place those of OMI_physics_shape too.
	colliders bool

	parts  []*part
	placed []placement
	// unread holds a sentence for each kind of thing that was not applied.
	unread map[string]bool
}

// model is a mesh's surfaces that have triangles.
type model struct {
	surfaces  []surface
	triangles int64
}

// boxMesh stands for a cube one unit wide, in place of a mesh's index.
const boxMesh = -1

type placement struct {
	part      *part
	mesh      int
	transform transform
	instances instances
}

func (r *reader) buildScene(doc *document, b *buffers) ([]geom.Triangle, error) {
	s := scene{doc: doc, buffers: b, open: make([]bool, len(doc.Nodes)), models: map[int]*model{}, unread: map[string]bool{}}
	s.colliders = r.Engine == "godot"
	if len(doc.Nodes) == 0 && len(doc.Scenes) == 0 {
		// A library of meshes with no scene: each stands where it was modelled.
		for i := range doc.Meshes {
			if err := s.place(&node{Mesh: &i}, s.addPart(&node{Mesh: &i}, nil), identity); err != nil {
				return nil, err
			}
		}
	}
	roots, err := doc.roots()
	if err != nil {
		return nil, err
	}
	for _, root := range roots {
		if err := s.visit(root, nil, identity, 0); err != nil {
			return nil, err
		}
	}
	if doc.Scene == nil && len(doc.Scenes) > 1 {
		r.notef("it has %d scenes and names no default, so the first is read", len(doc.Scenes))
	}
	r.Notes = append(r.Notes, slices.Sorted(maps.Keys(s.unread))...)
	if err := r.choose(s.parts); err != nil {
		return nil, err
	}
	return s.draw()
}

// addPart names a node by its own name and its mesh's.
func (s *scene) addPart(n *node, parent *part) *part {
	p := &part{parent: parent}
	if n.Name != "" {
		p.names = append(p.names, n.Name)
	}
	if n.Mesh != nil && *n.Mesh >= 0 && *n.Mesh < len(s.doc.Meshes) && s.doc.Meshes[*n.Mesh].Name != "" {
		p.names = append(p.names, s.doc.Meshes[*n.Mesh].Name)
	}
	s.parts = append(s.parts, p)
	return p
}

// roots returns the nodes of the default scene, or of the first, or failing that every node without a parent.
func (d *document) roots() ([]int, error) {
	if d.Scene != nil {
		chosen, err := item(d.Scenes, *d.Scene, "scenes")
		if err != nil {
			return nil, err
		}
		return chosen.Nodes, nil
	}
	if len(d.Scenes) > 0 {
		return d.Scenes[0].Nodes, nil
	}
	isChild := map[int]bool{}
	for _, n := range d.Nodes {
		for _, child := range n.Children {
			isChild[child] = true
		}
	}
	var roots []int
	for i := range d.Nodes {
		if !isChild[i] {
			roots = append(roots, i)
		}
	}
	return roots, nil
}

func (s *scene) visit(index int, owner *part, parent transform, depth int) error {
	n, err := item(s.doc.Nodes, index, "nodes")
	if err != nil {
		return err
	}
	s.visits++
	switch {
	case s.open[index]:
		return fmt.Errorf("nodes[%d] is its own ancestor", index)
	case depth == maxNodeDepth:
		return fmt.Errorf("nodes[%d] is nested deeper than the limit of %d", index, maxNodeDepth)
	case s.visits > min(maxItems, 100*len(s.doc.Nodes)):
		// The format gives each node one parent. Some exporters share a few, but sharing can double at every level.
		return fmt.Errorf("nodes[%d]: too many nodes have more than one parent", index)
	}
	local, err := n.transform()
	world, p := parent.after(local), s.addPart(n, owner)
	if err == nil && n.Mesh != nil {
		err = s.place(n, p, world)
	}
	if err == nil && s.colliders && n.Extensions.Body.Collider.Shape != nil {
		err = s.placeCollider(n, p, world)
	}
	if err != nil {
		return fmt.Errorf("nodes[%d]: %w", index, err)
	}
	s.open[index] = true
	for _, child := range n.Children {
		if err := s.visit(child, p, world, depth+1); err != nil {
			return err
		}
	}
	s.open[index] = false
	return nil
}

func (s *scene) place(n *node, p *part, world transform) error {
	m, err := s.model(*n.Mesh)
	if err != nil || m.triangles == 0 {
		return err
	}
	copies, err := s.buffers.instances(n)
	if err != nil {
		return err
	}
	weights := n.Weights
	if weights == nil {
		weights = s.doc.Meshes[*n.Mesh].Weights
	}
	if n.Skin != nil || slices.ContainsFunc(weights, func(w float64) bool { return w != 0 }) {
		s.unread["skins and morph weights are not applied, so those meshes stand as they were modelled"] = true
	}
	p.filled = true
	s.placed = append(s.placed, placement{p, *n.Mesh, world, copies})
	return nil
}

func (s *scene) model(index int) (*model, error) {
	if m, ok := s.models[index]; ok {
		return m, nil
	}
	source, err := item(s.doc.Meshes, index, "meshes")
	if err != nil {
		return nil, err
	}
	m := &model{}
	for i, p := range source.Primitives {
		found, err := s.buffers.surface(p)
		if err != nil {
			return nil, fmt.Errorf("meshes[%d].primitives[%d]: %w", index, i, err)
		}
		if m.triangles += int64(found.triangles); m.triangles > maxTriangles {
			return nil, errTooManyTriangles
		}
		if found.triangles > 0 {
			m.surfaces = append(m.surfaces, found)
		}
	}
	s.models[index] = m
	return m, nil
}

func (s *scene) draw() (triangles []geom.Triangle, err error) {
	s.placed = slices.DeleteFunc(s.placed, func(p placement) bool { return !p.part.kept })
	s.models[boxMesh] = &model{triangles: int64(len(unitCube))}
	var total int64
	for _, p := range s.placed {
		if total += s.models[p.mesh].triangles * int64(p.instances.count); total > maxTriangles {
			return nil, errTooManyTriangles
		}
	}
	triangles = make([]geom.Triangle, 0, total)
	for _, p := range s.placed {
		if p.mesh == boxMesh {
			triangles = appendBox(triangles, p.transform)
			continue
		}
		for i := range p.instances.count {
			world := p.transform.after(p.instances.at(i))
			for _, surface := range s.models[p.mesh].surfaces {
				if triangles, err = surface.appendTo(triangles, world); err != nil {
					return nil, fmt.Errorf("meshes[%d]: %w", p.mesh, err)
				}
			}
		}
	}
	return triangles, nil
}
