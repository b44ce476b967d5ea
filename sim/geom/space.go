package geom

// Space describes another program's coordinates, and converts between them and retick's.
// The zero value is retick's own: centimetres, right-handed, Z up.
type Space struct {
	// YUp says that Y is the vertical: (x, y, z) becomes (x, −z, y).
	YUp bool
	// LeftHanded mirrors the horizontal axis that isn't X.
	LeftHanded bool
	// Unit is the centimetres in one unit, such as 100 for metres. Zero means 1.
	Unit float64
}

// From converts a point or a velocity from this space to retick's.
func (s Space) From(x, y, z float64) Vec3 {
	if s.YUp {
		y, z = 0-z, y
	}
	if s.LeftHanded {
		y = 0 - y
	}
	return Vec3{x, y, z}.Scale(s.unit())
}

// To converts a point or a velocity from retick's space to this one.
func (s Space) To(v Vec3) (x, y, z float64) {
	x, y, z = v.X/s.unit(), v.Y/s.unit(), v.Z/s.unit()
	if s.LeftHanded {
		y = 0 - y
	}
	if s.YUp {
		y, z = z, 0-y
	}
	return x, y, z
}

func (s Space) unit() float64 {
	if s.Unit == 0 {
		return 1
	}
	return s.Unit
}

// From32 is From for a vector of float32.
func (s Space) From32(v [3]float32) Vec3 { return s.From(float64(v[0]), float64(v[1]), float64(v[2])) }

// To32 is To for a vector of float32.
func (s Space) To32(v Vec3) [3]float32 {
	x, y, z := s.To(v)
	return [3]float32{float32(x), float32(y), float32(z)}
}
