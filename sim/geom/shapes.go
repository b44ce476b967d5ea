package geom

// Triangle is three corners. Every triangle of a level is solid from both sides.
type Triangle [3]Vec3

// Normal returns the unit normal, by the right-hand rule; it is zero if the triangle has no area.
func (t Triangle) Normal() Vec3 { return t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Unit() }

// Area returns the area.
func (t Triangle) Area() float64 { return float64(t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Len() / 2) }

// Bounds returns the box round the triangle.
func (t Triangle) Bounds() Bounds { return Bounds{t[0].Min(t[1]).Min(t[2]), t[0].Max(t[1]).Max(t[2])} }

// Bounds is an axis-aligned box.
type Bounds struct{ Min, Max Vec3 }

// Centre returns the middle of the box.
func (b Bounds) Centre() Vec3 { return b.Min.Add(b.Max).Scale(0.5) }

// Union returns the box round b and c.
func (b Bounds) Union(c Bounds) Bounds { return Bounds{b.Min.Min(c.Min), b.Max.Max(c.Max)} }

// Grow returns the box with a margin on every side.
func (b Bounds) Grow(margin float64) Bounds {
	m := Vec3{margin, margin, margin}
	return Bounds{b.Min.Sub(m), b.Max.Add(m)}
}

// Overlaps reports whether the boxes share a point.
func (b Bounds) Overlaps(c Bounds) bool {
	return b.Min.X <= c.Max.X && c.Min.X <= b.Max.X &&
		b.Min.Y <= c.Max.Y && c.Min.Y <= b.Max.Y &&
		b.Min.Z <= c.Max.Z && c.Min.Z <= b.Max.Z
}

// Contains reports whether p is in the box or on its surface.
func (b Bounds) Contains(p Vec3) bool { return b.Overlaps(Bounds{p, p}) }

// Triangles returns the surface, wound outward: bottom, top, −Y, +Y, −X, +X, two triangles each.
func (b Bounds) Triangles() [12]Triangle {
	var corners [8]Vec3
	for i := range corners {
		corners[i] = Vec3{
			[2]float64{b.Min.X, b.Max.X}[i&1],
			[2]float64{b.Min.Y, b.Max.Y}[i>>1&1],
			[2]float64{b.Min.Z, b.Max.Z}[i>>2],
		}
	}
	var triangles [12]Triangle
	for i, side := range [6][4]int{{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}} {
		triangles[2*i] = Triangle{corners[side[0]], corners[side[1]], corners[side[2]]}
		triangles[2*i+1] = Triangle{corners[side[0]], corners[side[2]], corners[side[3]]}
	}
	return triangles
}
