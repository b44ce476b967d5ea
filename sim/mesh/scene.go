package mesh

import (
	"fmt"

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

	placed    []placement
	triangles int64
}

// model is a mesh's surfaces that have triangles.
type model struct {
	surfaces  []surface
	triangles int64
}

type placement struct {
	mesh      int
	transform transform
	instances instances
}

func buildScene(doc *document, b *buffers) ([]geom.Triangle, error) {
	s := scene{doc: doc, buffers: b, open: make([]bool, len(doc.Nodes)), models: map[int]*model{}}
	if len(doc.Nodes) == 0 && len(doc.Scenes) == 0 {
		// A library of meshes with no scene: each stands where it was modelled.
		for i := range doc.Meshes {
			if err := s.place(&node{Mesh: &i}, identity); err != nil {
				return nil, err
			}
		}
	}
	roots, err := doc.roots()
	if err != nil {
		return nil, err
	}
	for _, root := range roots {
		if err := s.visit(root, identity, 0); err != nil {
			return nil, err
		}
	}
	return s.draw()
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

func (s *scene) visit(index int, parent transform, depth int) error {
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
	world := parent.after(local)
	if err == nil && n.Mesh != nil {
		err = s.place(n, world)
	}
	if err != nil {
		return fmt.Errorf("nodes[%d]: %w", index, err)
	}
	s.open[index] = true
	for _, child := range n.Children {
		if err := s.visit(child, world, depth+1); err != nil {
			return err
		}
	}
	s.open[index] = false
	return nil
}

func (s *scene) place(n *node, world transform) error {
	m, err := s.model(*n.Mesh)
	if err != nil || m.triangles == 0 {
		return err
	}
	copies, err := s.buffers.instances(n)
	if err != nil {
		return err
	}
	if s.triangles += m.triangles * int64(copies.count); s.triangles > maxTriangles {
		return errTooManyTriangles
	}
	s.placed = append(s.placed, placement{*n.Mesh, world, copies})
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
	triangles = make([]geom.Triangle, 0, s.triangles)
	for _, p := range s.placed {
		for i := range p.instances.count {
			world := p.transform.after(p.instances.at(i))
			for _, part := range s.models[p.mesh].surfaces {
				if triangles, err = part.appendTo(triangles, world); err != nil {
					return nil, fmt.Errorf("meshes[%d]: %w", p.mesh, err)
				}
			}
		}
	}
	return triangles, nil
}
