package props

import (
	"math"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim/geom"
)

// footing is what a pawn could stand on.
type footing struct {
	// touches says that something is under it, and holds that this is a floor.
	touches, holds bool
	// height is that of the lowest point that holds it, and slope the steepest rise of any, for each centimetre.
	height, slope float64
	// tangent is the same for the foot itself, which is round where it rests on an edge.
	tangent float64
	// wedged says that steep faces hold it, and height is then that of its feet. By a steep face, a crease may lead up.
	wedged, bySteepFace bool
}

func (t *track) stance() footing {
	if !t.footingKnown {
		t.footing, t.footingKnown = t.footingOn(t.contacts, t.row.Pos), true
	}
	return t.footing
}

func (m *match) footingOn(contacts []oracle.Contact, feet geom.Vec3) footing {
	f := footing{height: math.Inf(1)}
	for i := range contacts {
		c := &contacts[i]
		if c.Normal.Z <= 0 {
			continue
		}
		f.touches = f.touches || c.Gap <= m.limits.hover
		if m.isFloor(c) {
			f.holds, f.height = true, min(f.height, c.Point.Z)
		}
		if c.Normal.Z >= m.walkableZ {
			f.tangent = max(f.tangent, rise(c.Normal.Z))
		}
		if c.Face.Up.Z >= m.walkableZ-slopeLatitude {
			f.slope = max(f.slope, rise(c.Face.Up.Z))
		} else if c.Face.Up.Z > slopeLatitude {
			f.bySteepFace = true
		}
	}
	if !f.holds && f.touches && m.wedges(contacts) {
		f.holds, f.wedged, f.height = true, true, feet.Z
	}
	f.holds = f.holds && f.touches
	return f
}

// slopeLatitude, in the Z of a unit normal, is about a twentieth of a degree: what float32 corners can do to a face.
const slopeLatitude = 1e-3

// isFloor is true of a walkable contact, and of any contact with the edge of a walkable face.
func (m *match) isFloor(c *oracle.Contact) bool {
	return max(c.Normal.Z, c.Face.Up.Z) >= m.walkableZ-slopeLatitude
}

// rise returns the height that a plane gains in each centimetre uphill.
func rise(normalZ float64) float64 { return math.Sqrt(max(0, 1-normalZ*normalZ)) / normalZ }

// creaseLatitude is wider than slopeLatitude: the normals of edges turn as the pawn settles by its floor gap.
const creaseLatitude = 0.1

// wedges reports whether two steep contacts make a walkable crease, or three leave no way down.
func (m *match) wedges(contacts []oracle.Contact) bool {
	for i := range contacts {
		for j := range i {
			a, b := contacts[i].Normal, contacts[j].Normal
			crease := a.Cross(b).Unit()
			if crease == (geom.Vec3{}) || !leansOn(a, b) || !leansOn(b, a) {
				continue
			}
			if crease.Flat().Len() >= m.walkableZ-creaseLatitude {
				return true
			}
			down := crease.Scale(-crease.Z)
			for k := range contacts {
				if contacts[k].Normal.Dot(down) < -slopeLatitude {
					return true
				}
			}
		}
	}
	return false
}

// leansOn reports whether sliding down a face leads into another, or nearly so.
func leansOn(face, other geom.Vec3) bool {
	return face.Scale(face.Z).Sub(geom.V(0, 0, 1)).Dot(other) < creaseLatitude
}
