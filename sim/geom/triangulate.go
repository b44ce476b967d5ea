package geom

import "slices"

// Triangulate cuts a flat polygon of n corners, concave or not, into n − 2 triangles of the same winding.
func Triangulate(corners []Vec3) []Triangle {
	if len(corners) < 3 {
		return nil
	}
	var normal Vec3
	for i := 2; i < len(corners); i++ {
		normal = normal.Add(corners[i-1].Sub(corners[0]).Cross(corners[i].Sub(corners[0])))
	}
	ring := slices.Clone(corners)
	triangles := make([]Triangle, 0, len(ring)-2)
	for len(ring) > 2 {
		tip := findEar(ring, normal)
		triangles = append(triangles, cornerAt(ring, tip))
		ring = slices.Delete(ring, tip, tip+1)
	}
	return triangles
}

func cornerAt(ring []Vec3, i int) Triangle {
	return Triangle{ring[(i+len(ring)-1)%len(ring)], ring[i], ring[(i+1)%len(ring)]}
}

func findEar(ring []Vec3, normal Vec3) int {
	side := func(a, b, p Vec3) float64 { return b.Sub(a).Cross(p.Sub(a)).Dot(normal) }
	for n := range ring {
		i := (n + 1) % len(ring)
		t := cornerAt(ring, i)
		covered := func(p Vec3) bool {
			return !slices.Contains(t[:], p) && side(t[0], t[1], p) >= 0 && side(t[1], t[2], p) >= 0 && side(t[2], t[0], p) >= 0
		}
		if side(t[0], t[1], t[2]) > 0 && !slices.ContainsFunc(ring, covered) {
			return i
		}
	}
	return 1
}
