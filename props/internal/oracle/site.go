package oracle

import (
	"math"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Site asks a world questions. It remembers what lies round the last place asked about, so keep one for each thing that
// moves. It is not safe for concurrent use.
type Site struct {
	// Time is the match time that places moving boxes.
	Time time.Duration

	world *World
	// faces and boxes are all that can meet region.
	region geom.Bounds
	known  bool
	faces  []int32
	boxes  []*block

	// posed holds the sides of moving boxes, as last asked for.
	posed map[*block]*[12]Face
	found []int32
	near  []*Face
}

// Site returns a new site, at time zero.
func (w *World) Site() *Site { return &Site{world: w} }

// regionMargin, in centimetres, is a few ticks of running: more means more faces to reject, less means more searches.
const regionMargin = 48

func (s *Site) visit(box *geom.Bounds) {
	r := &s.region
	if s.known && r.Min.X <= box.Min.X && r.Min.Y <= box.Min.Y && r.Min.Z <= box.Min.Z &&
		box.Max.X <= r.Max.X && box.Max.Y <= r.Max.Y && box.Max.Z <= r.Max.Z {
		return
	}
	w := s.world
	s.region, s.known = box.Grow(regionMargin), true
	s.found = w.index.appendMeeting(s.found[:0], s.region)
	s.faces, s.boxes = s.faces[:0], s.boxes[:0]
	for _, item := range s.found {
		if i := int(item); i < len(w.faces) {
			s.faces = append(s.faces, item)
		} else {
			s.boxes = append(s.boxes, &w.boxes[i-len(w.faces)])
		}
	}
}

// facesIn returns the faces whose bounds meet the box, those of moving boxes included. The slice is reused.
func (s *Site) facesIn(box geom.Bounds) []*Face {
	s.visit(&box)
	s.near = s.near[:0]
	for _, i := range s.faces {
		if meet(&s.world.index.bounds[i], &box) {
			s.near = append(s.near, &s.world.faces[i])
		}
	}
	for _, b := range s.boxes {
		if b.solid() && b.Moves() && meet(&b.roams, &box) {
			s.addSides(b, &box)
		}
	}
	return s.near
}

// addSides places those sides of a moving box that may meet the bounds, and adds the ones that do.
func (s *Site) addSides(b *block, box *geom.Bounds) {
	posed := s.posed[b]
	if posed == nil {
		if s.posed == nil {
			s.posed = map[*block]*[12]Face{}
		}
		posed = new([12]Face)
		s.posed[b] = posed
	}
	at := b.At(s.Time)
	x := geom.V(1, 0, 0).Turn(at.Yaw)
	y := up.Cross(x)
	turn := func(v geom.Vec3) geom.Vec3 { return x.Scale(v.X).AddScaled(y, v.Y).AddScaled(up, v.Z) }

	centre := at.Pivot.Add(at.Offset)
	off, half := box.Centre().Sub(centre), box.Max.Sub(box.Min).Scale(0.5)
	middle, wide := at.Pivot.Add(geom.V(off.Dot(x), off.Dot(y), off.Z)), half.Flat().Len()
	half.X, half.Y = wide, wide
	local := geom.Bounds{Min: middle.Sub(half), Max: middle.Add(half)}
	for i := range b.sides {
		if side, f := &b.sides[i], &posed[i]; meet(&b.sideBounds[i], &local) {
			*f = *side
			for j, corner := range side.Triangle {
				f.Triangle[j] = centre.Add(turn(corner.Sub(at.Pivot)))
			}
			f.Up = turn(side.Up)
			if bounds := f.Bounds(); meet(&bounds, box) {
				s.near = append(s.near, f)
			}
		}
	}
}

// AppendContacts appends a contact for each face that is within reach of the hull. A hull whose centre is in a solid
// box gets one more, as deep as the shortest way out.
func (s *Site) AppendContacts(contacts []Contact, h Hull, reach float64) []Contact {
	for _, f := range s.facesIn(h.Bounds().Grow(reach)) {
		if c, ok := h.contact(f, reach); ok && !s.fromBehind(&c) {
			contacts = append(contacts, c)
		}
	}
	for _, b := range s.boxes {
		if b.solid() && b.roams.Contains(h.Centre) {
			if depth := -s.distance(b, h.Centre); depth > 0 {
				inside := &Face{Shape: b.Name, Moves: b.Moves(), box: int32(b.index)}
				contacts = append(contacts, Contact{Gap: -depth - h.Core(), Point: h.Centre, Face: inside})
			}
		}
	}
	return contacts
}

// Clear reports whether the hull overlaps nothing.
func (s *Site) Clear(h Hull) bool {
	var room [8]Contact
	return Nearest(s.AppendContacts(room[:0], h, 0)).Gap >= 0
}

// Nearest returns the contact with the least gap. With none, the gap is infinite.
func Nearest(contacts []Contact) Contact {
	nearest := Contact{Gap: math.Inf(1)}
	for i := range contacts {
		if contacts[i].Gap < nearest.Gap {
			nearest = contacts[i]
		}
	}
	return nearest
}

func (s *Site) distance(b *block, p geom.Vec3) float64 {
	if b.Moves() {
		p = b.At(s.Time).ToLocal(p)
	}
	return outside(b.Bounds, p)
}

// apart is at most the distance between a box and the bounds. Boxes turn only about the vertical, so height is exact.
func (s *Site) apart(b *block, box *geom.Bounds) float64 {
	centre, half := box.Centre(), box.Max.Sub(box.Min).Scale(0.5)
	if b.Moves() {
		centre = b.At(s.Time).ToLocal(centre)
	}
	past := b.Min.Sub(centre).Max(centre.Sub(b.Max))
	if b.Spin == 0 {
		return max(past.X-half.X, past.Y-half.Y, past.Z-half.Z)
	}
	return max(past.Max(geom.Vec3{}).Flat().Len()-half.Flat().Len(), past.Z-half.Z)
}

// MovingBox returns the solid box of that name, if it moves and is near the place last asked about.
func (s *Site) MovingBox(name string) *sim.Box {
	for _, b := range s.boxes {
		if b.Name == name && b.solid() && b.Moves() {
			return &b.Box
		}
	}
	return nil
}

// Submerged reports whether the hull is wholly inside one box of water.
func (s *Site) Submerged(h Hull) bool {
	box := h.Bounds()
	s.visit(&box)
	for _, b := range s.boxes {
		if !b.solid() && !b.Moves() && b.Contains(box.Min) && b.Contains(box.Max) {
			return true
		}
	}
	return false
}

// overhangSpeed is what a turning box adds to the speed of its corners, for a rider in the bounds who is past them.
func (s *Site) overhangSpeed(b *block, rider *geom.Bounds) float64 {
	if b.Spin == 0 {
		return 0
	}
	at := b.At(s.Time)
	axis := at.Pivot.Add(at.Offset)
	farthest := axis.Sub(rider.Min).Max(rider.Max.Sub(axis)).Flat().Len()
	return math.Abs(geom.Radians(b.Spin)) * max(0, farthest-b.sweep)
}

// Surroundings is what, besides still faces, could have acted on something.
type Surroundings struct {
	// Movers counts the solid boxes that move, of which Mover is one.
	Movers int
	Mover  *sim.Box
	// Speed is the sum of the top speeds at which they could carry it.
	Speed float64
	Water bool
}

// Around returns what was within the bounds at any time from since until now. It errs toward finding too much.
func (s *Site) Around(box geom.Bounds, since time.Duration) Surroundings {
	var found Surroundings
	s.visit(&box)
	for _, b := range s.boxes {
		if b.solid() && !b.Moves() || !meet(&b.roams, &box) {
			continue
		}
		speed := b.topSpeed(since, s.Time)
		if s.apart(b, &box) > speed*(s.Time-since).Abs().Seconds() {
			continue
		}
		if b.solid() {
			found.Movers, found.Mover, found.Speed = found.Movers+1, &b.Box, found.Speed+speed+s.overhangSpeed(b, &box)
		} else {
			found.Water = true
		}
	}
	return found
}
