package motion

import (
	"math"
	"slices"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// obstacles is what a pawn may have touched in one tick.
type obstacles struct {
	// floor says that a walkable face was in reach, and step that the edge of one was.
	floor, step bool
	// slope is the steepest rise of those faces, for each centimetre.
	slope float64
	// ground is the normal of one of them.
	ground geom.Vec3
	// wall is the normal of the one plane that was in the way, if there was just one.
	wall geom.Vec3
	// cluttered says that more was in the way: a corner, an edge, another pawn or a moving box.
	cluttered bool
}

func (o *obstacles) blocked() bool { return o.cluttered || o.wall != geom.Vec3{} }

func (o *obstacles) any() bool { return o.blocked() || o.floor || o.step }

// passage is the way that a pawn went in one tick.
type passage struct {
	from, to geom.Vec3
	// length bounds the length of the path, and height is the most that the pawn stood.
	length, height float64
	// boxTravel bounds how far moving boxes went meanwhile.
	boxTravel float64
	// onFoot says that it set out on a floor, and so can take steps. leaves says that it then walked off an edge.
	onFoot, leaves bool
	// floats says that it swam or flew, so that a floor is a wall like any other.
	floats bool
	// bases are what it stood on at each end, and rides says that those are one moving box.
	bases [2]string
	rides bool
}

// contactMargin, in centimetres, is how far beyond its skin a game may take a surface to be touched.
const contactMargin = 0.5

// surveyor finds obstacles.
type surveyor struct {
	*Pawn
	contacts, more []oracle.Contact
}

// survey measures from the middle of the passage. No point of a path is farther from there than half its length.
func (s *surveyor) survey(way *passage) obstacles {
	var o obstacles
	if o.cluttered = s.Neighbours() > 0; o.cluttered || s.Site == nil {
		return o
	}
	hull := oracle.Pawn(s.Traits.Shape, way.from.Lerp(way.to, 0.5), way.height)
	reach := way.length/2 + s.Hover + s.Traits.Skin + contactMargin
	s.contacts = s.Site.AppendContacts(s.contacts[:0], hull, reach)
	for i := range s.contacts {
		s.classify(&o, &s.contacts[i], way)
	}
	if o.wall != (geom.Vec3{}) && !o.cluttered {
		o.cluttered = o.step || !s.staysOnFace(o.wall, way) || way.onFoot && !isUpright(o.wall)
	}
	if way.onFoot && (o.step || o.slope > 0) && !o.cluttered {
		o.cluttered = s.lacksHeadroom(hull, reach, way)
	}
	return o
}

// The cosine above which two normals are one, and the Z of a unit normal under which it is level.
const parallel, level = 1 - 1e-9, 1e-6

func isUpright(normal geom.Vec3) bool { return math.Abs(normal.Z) < level }

func (s *surveyor) isWalkable(f *oracle.Face) bool {
	return f.Up.Z >= s.WalkableZ+1e-3 || f.Up.Z > parallel
}

func (s *surveyor) classify(o *obstacles, c *oracle.Contact, way *passage) {
	normal, flat := planeOf(c, s.contacts)
	switch {
	case c.Face.Moves && !slices.Contains(way.bases[:], c.Face.Shape):
		o.cluttered = true
	case way.rides && !c.Face.Moves && c.Normal.Z > level:
		o.cluttered = true // it may have stepped off its base, and back on
	case flat && normal.Z > 0 && s.isWalkable(c.Face) && !way.floats && !s.isKerb(c, way):
		o.floor, o.ground, o.slope = true, normal, max(o.slope, normal.Flat().Len()/normal.Z)
	case way.onFoot && s.isStep(c, way):
		o.step = true
		if s.isWalkable(c.Face) {
			o.slope = max(o.slope, c.Face.Up.Flat().Len()/c.Face.Up.Z)
		}
	case !flat || c.Face.Moves || o.wall != geom.Vec3{} && o.wall.Dot(normal) < parallel:
		o.cluttered = true
	default:
		o.wall = normal
	}
}

// planeOf returns the normal of a contact's face, and whether the hull is over that face or another in its plane.
func planeOf(c *oracle.Contact, all []oracle.Contact) (normal geom.Vec3, flat bool) {
	for i := range all {
		other := &all[i]
		if math.Abs(other.Normal.Dot(other.Face.Up)) > parallel && math.Abs(other.Normal.Dot(c.Face.Up)) > parallel &&
			math.Abs(c.Face.Triangle[0].Sub(other.Face.Triangle[0]).Dot(other.Normal)) < 1e-3 {
			return other.Normal, true
		}
	}
	return geom.Vec3{}, false
}

func topOf(f *oracle.Face) float64 { return max(f.Triangle[0].Z, f.Triangle[1].Z, f.Triangle[2].Z) }

// isKerb reports whether a face forbids stepping, and is above the floor that the pawn set out on.
func (s *surveyor) isKerb(c *oracle.Contact, way *passage) bool {
	return c.Face.NoStepUp && way.onFoot && topOf(c.Face) > s.lowestFloor(way)
}

// lowestFloor returns the height of the lowest walkable face in reach, which a step may be counted from.
func (s *surveyor) lowestFloor(way *passage) float64 {
	lowest := min(way.from.Z, way.to.Z) - s.Hover
	for i := range s.contacts {
		if c := &s.contacts[i]; s.isWalkable(c.Face) && c.Normal.Z > 0 {
			lowest = min(lowest, c.Point.Z)
		}
	}
	return lowest
}

// isStep reports whether a contact is with the tread or the upright riser of a step that a walker takes in its stride.
func (s *surveyor) isStep(c *oracle.Contact, way *passage) bool {
	switch {
	case c.Normal.Z < 0 || s.isKerb(c, way):
		return false
	case way.leaves:
		// Once it falls, an edge that it turns back to is in its way.
		if c.Normal.Flat().Dot(way.to.Sub(way.from)) <= 0 && c.Normal.Z < parallel {
			return false
		}
	}
	highest := s.lowestFloor(way) + s.Traits.MaxStep - contactMargin
	if c.Face.Moves && c.Face.Shape != way.bases[0] {
		highest -= way.boxTravel // it may have been a wall until it came down
	}
	if s.isWalkable(c.Face) {
		return c.Point.Z+way.length*c.Face.Up.Flat().Len()/c.Face.Up.Z <= max(highest, way.from.Z-s.Traits.FloorGap+1e-3)
	}
	top := topOf(c.Face)
	return isUpright(c.Face.Up) && slices.ContainsFunc(s.contacts, func(tread oracle.Contact) bool {
		return tread.Face.Up.Z > parallel && tread.Face.Shape == c.Face.Shape && math.Abs(topOf(tread.Face)-top) < 1e-3
	})
}

// staysOnFace reports whether the pawn is square to the wall at both ends, and so went round no edge of it.
func (s *surveyor) staysOnFace(wall geom.Vec3, way *passage) bool {
	for _, feet := range [...]geom.Vec3{way.from, way.to} {
		hull := oracle.Pawn(s.Traits.Shape, feet, way.height)
		s.more = s.Site.AppendContacts(s.more[:0], hull, way.length+s.Hover+s.Traits.Skin+contactMargin)
		if !slices.ContainsFunc(s.more, func(c oracle.Contact) bool { return c.Normal.Dot(wall) > parallel }) {
			return false
		}
	}
	return true
}

// lacksHeadroom reports whether anything is in the way of a pawn that is lifted by a step.
func (s *surveyor) lacksHeadroom(hull oracle.Hull, reach float64, way *passage) bool {
	s.more = s.Site.AppendContacts(s.more[:0], hull.Moved(up.Scale(s.Traits.MaxStep)), reach)
	return slices.ContainsFunc(s.more, func(c oracle.Contact) bool {
		return !slices.ContainsFunc(s.contacts, func(met oracle.Contact) bool { return met.Face == c.Face }) && c.Point.Z > way.from.Z
	})
}

// isCornered reports whether a row's own contacts show two walls, which spares a survey.
func (s *surveyor) isCornered(contacts []oracle.Contact) bool {
	var first geom.Vec3
	for i := range contacts {
		c := &contacts[i]
		switch {
		case c.Gap > s.Traits.Skin+contactMargin || c.Normal.Z >= s.WalkableZ || c.Normal.Z > 0 && isUpright(c.Face.Up):
		case math.Abs(c.Normal.Dot(c.Face.Up)) < parallel:
		case first == geom.Vec3{}:
			first = c.Normal
		case first.Dot(c.Normal) < parallel:
			return true
		}
	}
	return false
}

// hasRoomToStand reports whether a crouched pawn could stand up with room to spare.
func (s *surveyor) hasRoomToStand(row *sim.Row) bool {
	if s.Site == nil {
		return s.Neighbours() == 0
	}
	margin := s.Traits.Skin + contactMargin + s.Slack
	s.more = s.Site.AppendContacts(s.more[:0], oracle.Pawn(s.Traits.Shape, row.Pos, 0), margin)
	head := row.Pos.Z + s.height(row) - s.Traits.Shape.Radius
	return s.Neighbours() == 0 && !slices.ContainsFunc(s.more, func(c oracle.Contact) bool {
		return c.Normal.Z < -level || c.Gap < 0 || c.Point.Z > head && !isUpright(c.Face.Up) || c.Face.Moves && c.Normal.Z < s.WalkableZ
	})
}
