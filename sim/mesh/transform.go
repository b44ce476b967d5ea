package mesh

import (
	"fmt"

	"github.com/retick/retick/sim/geom"
)

// transform is an affine map: where it takes the three axes and the origin.
type transform struct{ x, y, z, origin geom.Vec3 }

var identity = transform{x: geom.V(1, 0, 0), y: geom.V(0, 1, 0), z: geom.V(0, 0, 1)}

func (t transform) direction(v geom.Vec3) geom.Vec3 {
	return t.x.Scale(v.X).AddScaled(t.y, v.Y).AddScaled(t.z, v.Z)
}

func (t transform) point(p geom.Vec3) geom.Vec3 { return t.direction(p).Add(t.origin) }

// after returns inner followed by t.
func (t transform) after(inner transform) transform {
	return transform{t.direction(inner.x), t.direction(inner.y), t.direction(inner.z), t.point(inner.origin)}
}

func (t transform) mirrors() bool { return t.x.Cross(t.y).Dot(t.z) < 0 }

// pose scales, then turns, then moves.
type pose struct {
	translation, scale geom.Vec3
	rotation           geom.Quat
}

var restPose = pose{scale: geom.V(1, 1, 1), rotation: geom.Quat{W: 1}}

func (p pose) transform() transform {
	q := p.rotation.Unit()
	return transform{
		q.Rotate(identity.x).Scale(p.scale.X), q.Rotate(identity.y).Scale(p.scale.Y), q.Rotate(identity.z).Scale(p.scale.Z),
		p.translation,
	}
}

func (n *node) transform() (transform, error) {
	for _, part := range []struct {
		name    string
		numbers []float64
		want    int
	}{{"matrix", n.Matrix, 16}, {"translation", n.Translation, 3}, {"rotation", n.Rotation, 4}, {"scale", n.Scale, 3}} {
		if part.numbers != nil && len(part.numbers) != part.want {
			return identity, fmt.Errorf("its %s has %d numbers, and needs %d", part.name, len(part.numbers), part.want)
		}
	}
	vec := func(v []float64) geom.Vec3 { return geom.V(v[0], v[1], v[2]) }
	if m := n.Matrix; m != nil {
		return transform{vec(m), vec(m[4:]), vec(m[8:]), vec(m[12:])}, nil
	}
	p := restPose
	if n.Translation != nil {
		p.translation = vec(n.Translation)
	}
	if n.Scale != nil {
		p.scale = vec(n.Scale)
	}
	if r := n.Rotation; r != nil {
		p.rotation = geom.Quat{X: r[0], Y: r[1], Z: r[2], W: r[3]}
	}
	return p.transform(), nil
}

// instances are the copies that EXT_mesh_gpu_instancing makes of a node's mesh. Without it there is one, at rest.
type instances struct {
	translation, rotation, scale *array
	count                        int
}

func (b *buffers) instances(n *node) (in instances, err error) {
	in.count = 1
	if n.Extensions.Instancing == nil {
		return in, nil
	}
	from, counted := n.Extensions.Instancing.Attributes, false
	for _, part := range []struct {
		into     **array
		accessor *int
		kind     string
	}{{&in.translation, from.Translation, "VEC3"}, {&in.rotation, from.Rotation, "VEC4"}, {&in.scale, from.Scale, "VEC3"}} {
		if part.accessor == nil {
			continue
		}
		a, err := b.array(*part.accessor, part.kind)
		if err != nil {
			return in, err
		}
		if counted && a.count != in.count {
			return in, fmt.Errorf("its instance attributes have different counts, %d and %d", in.count, a.count)
		}
		*part.into, in.count, counted = a, a.count, true
	}
	return in, nil
}

func (in *instances) at(i int) transform {
	p := restPose
	if in.translation != nil {
		p.translation = in.translation.vec(i)
	}
	if in.scale != nil {
		p.scale = in.scale.vec(i)
	}
	if r := in.rotation; r != nil {
		p.rotation = geom.Quat{X: r.at(i, 0), Y: r.at(i, 1), Z: r.at(i, 2), W: r.at(i, 3)}
	}
	return p.transform()
}
