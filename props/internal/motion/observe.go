package motion

// observe tells the pawn's observer, if it has one, of the span that a value is held to.
func (p *Pawn) observe(field string, want span, got float64) {
	if p.Observe != nil {
		p.Observe(field, want.lo, want.hi, got)
	}
}

// The names of a velocity and a move along the axes of [bounds].
var (
	velocityFields = [...]string{"speed", "speed aside", "vel.z"}
	moveFields     = [...]string{"travel", "travel aside", "rise"}
)

func (p *Pawn) observeBounds(b *bounds, got outcome) {
	if p.Observe == nil {
		return
	}
	for i, axis := range b.axes {
		p.observe(velocityFields[i], b.vel[i], got.vel.Dot(axis))
		p.observe(moveFields[i], b.move[i], got.move.Dot(axis))
	}
}
