package props

import (
	"fmt"
	"math"
	"time"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

var groundedRule = Rule{
	Name:  "grounded",
	Doc:   "the mode agrees with the real support: no hop at a crest, no endless fall in a wedge",
	Needs: sim.HasMode,
	Settings: []sim.Setting{
		{Name: "tolerance", Default: 0.5, Max: 1000, Doc: "how far, in cm, a floor may be beyond the game's floor gap: a skin or two"},
		{Name: "slide", Default: 3, Max: 1000, Doc: "how much farther, in cm, the floor may be at the foot of a steep face"},
		{Name: "hang", Default: 2, Max: maxLength, Doc: "a faller that stays within this many cm of one height is not falling"},
		{Name: "patience", Default: 3, Min: 1, Max: 1000, Doc: "how many times longer than the top of a jump it may stay there"},
	},
	watch: watchGrounded,
}

type grounded struct {
	*ruleRun
	*track
	hang     float64
	patience time.Duration

	// stood says that the row before was walking on a floor.
	stood bool
	// level is the height that a faller has stayed near for hung.
	level float64
	hung  time.Duration
}

func watchGrounded(rr *ruleRun, t *track) watcher {
	if t.isBody() || t.entity.player.Static || !t.isSolid(rr) || !t.knowsFloors(rr) {
		return nil
	}
	w := &grounded{ruleRun: rr, track: t, hang: rr.values["hang"] + t.slack}
	if g := t.traits.Gravity; g > 0 {
		// A free flight that peaks at the top of the band takes this long to rise through it and fall back.
		free := 2 * math.Sqrt(4*w.hang/g)
		// A slide on the gentlest face that is no floor takes longer, by the sine of its slope.
		slide := free / math.Sqrt(max(0, 1-w.walkableZ*w.walkableZ))
		w.patience = time.Duration(min(max(free*rr.values["patience"], slide), maxTime) * float64(time.Second))
	}
	return w.judge
}

func (w *grounded) judge() {
	stood := w.stood
	w.stood = false
	if w.row.Mode != sim.Falling {
		w.hung = 0
	}
	if w.buried() {
		w.hung = 0
		return
	}
	switch w.row.Mode {
	case sim.Walking:
		w.judgeWalker()
	case sim.Falling:
		if w.role != sim.Simulated {
			w.judged++
			w.judgeHang()
			if stood && w.hopped() {
				w.fail(w.row, wrongMode("hop", "it left unbroken, walkable ground without a jump", sim.Walking, w.row))
			}
		}
	case sim.Swimming:
		if w.judged++; w.traits.Accepts.Has(sim.Water) && !w.surroundings.Water && w.travelled && w.dt > 0 && w.role != sim.Simulated {
			w.fail(w.row, wrongMode("swimming in air", "it is swimming, with no water near", sim.Falling, w.row))
		}
	}
}

func wrongMode(kind, message string, want sim.Mode, row *sim.Row) sim.Finding {
	return sim.Finding{Kind: kind, Message: message, Field: "mode", Want: string(want), Got: string(row.Mode)}
}

func (w *grounded) judgeWalker() {
	stands := w.stance()
	if w.stood = stands.holds; stands.holds {
		w.judged++
		return
	}
	// A pawn that has only been put somewhere has had no step in which to find its floor, or to miss it.
	if w.dt == 0 || w.before == nil || w.entities[w.row.Base] != nil || w.crowded(0) {
		return
	}
	w.judged++
	if stands.touches && (w.stepsOverAnEdge() || w.isJustAboveAWedge()) {
		return
	}
	if stands.touches {
		message := "it walks on " + w.nearest.Face.Shape + ", which is too steep"
		w.fail(w.row, wrongMode("walking on a steep face", message, sim.Falling, w.row))
		return
	}
	message := fmt.Sprintf("it walks with no floor within %.2f cm", w.limits.hover)
	w.fail(w.row, wrongMode("walking on air", message, sim.Falling, w.row))
}

// stepsOverAnEdge reports whether the pawn is on the upper edge of something with no top, such as a sheet that stands
// upright, and no more than a step above a floor.
func (w *grounded) stepsOverAnEdge() bool {
	const sameNormal = 0.999
	edge := &w.nearest
	if edge.Normal.Z <= 0 || math.Abs(edge.Normal.Dot(edge.Face.Up)) > sameNormal {
		return false
	}
	floor, found := w.underCentre(w.row.Pos, w.traits.MaxStep+w.limits.hover)
	return found && edge.Point.Z-floor.Point.Z <= w.traits.MaxStep
}

// isJustAboveAWedge looks as far aside as a slide down the nearest face goes while it sinks by the floor gap.
func (w *grounded) isJustAboveAWedge() bool {
	reach := min(w.limits.hover/w.nearest.Normal.Flat().Len(), w.traits.Shape.Radius)
	return reach > w.touchReach() && w.wedges(w.site.AppendContacts(nil, w.hull, reach))
}

func (w *grounded) judgeHang() {
	jumped := w.mayJump() && !w.steady && w.row.Has.All(sim.HasInput)
	if !w.travelled || w.any || jumped || w.jostled() || w.surroundings.Water || math.Abs(w.row.Pos.Z-w.level) > w.hang || w.crowded(0) {
		w.level, w.hung = w.row.Pos.Z, 0
		return
	}
	if w.hung += w.dt; w.patience == 0 || w.hung <= w.patience || w.dt > w.patience/2 {
		return
	}
	message := fmt.Sprintf("it has been falling for %.2f s without getting any lower", w.hung.Seconds())
	w.fail(w.row, wrongMode("endless fall", message, sim.Walking, w.row))
	w.hung = 0
}

// hopped reports whether a pawn that has just begun to fall had no reason to.
func (w *grounded) hopped() bool {
	if !w.travelled || w.any || w.jostled() || w.surroundings.Water || w.jumped() || w.crowded(0) {
		return false
	}
	return w.groundIsUnbroken()
}

// jumped goes by the rise where there is no input to go by.
func (w *grounded) jumped() bool {
	if w.seesJumps {
		return w.mayJump()
	}
	return w.row.Pos.Z > w.before.Pos.Z || w.row.Vel.Z > 0 || w.dt > longSilence
}

// The ground is sampled this many centimetres apart, and not at all along a path that needs more than maxSamples.
const (
	sampleSpacing = 1
	maxSamples    = 200
)

// groundIsUnbroken reports whether the pawn stood on a walkable surface that goes on under all of its path, with no
// ledge, no steep part, and no more descent than a step.
func (w *grounded) groundIsUnbroken() bool {
	from, to := w.before.Pos, w.row.Pos
	move := to.Sub(from).Flat()
	samples := math.Ceil(move.Len() / sampleSpacing)
	if samples > maxSamples || w.groundCovered() > move.Len()+sampleSpacing/10.0 {
		return false
	}
	top := max(from.Z, to.Z)
	depth := top - from.Z + w.traits.MaxStep + w.traits.FloorGap
	var last oracle.Contact
	for i := 0.0; i <= samples; i++ {
		feet := from.AddScaled(move, i/max(samples, 1))
		feet.Z = top
		under, found := w.underCentre(feet, depth)
		switch {
		case !found || !w.dropsOnWalkable(feet, depth):
			return false
		case i == 0 && from.Z-under.Point.Z > w.limits.hover+w.overhang(under.Face):
			return false
		case i > 0 && !continues(last, under):
			return false
		}
		last = under
	}
	return true
}

// dropsOnWalkable asks a wider hull too, which meets what lies between two samples but finds an edge less steep.
func (w *grounded) dropsOnWalkable(feet geom.Vec3, depth float64) bool {
	hull := w.hullAt(feet).Moved(geom.V(0, 0, sampleSpacing))
	if _, _, wide := w.site.Drop(hull.Grown(sampleSpacing), depth, w.walkableZ+slopeLatitude); !wide {
		return false
	}
	_, _, exact := w.site.Drop(hull, depth+sampleSpacing, w.walkableZ+slopeLatitude)
	return exact
}

// underCentre finds the walkable face straight below the feet.
func (w *grounded) underCentre(feet geom.Vec3, depth float64) (oracle.Contact, bool) {
	const pin = 0.01
	point := oracle.Body(&sim.Body{Sphere: pin}, feet.Add(geom.V(0, 0, 1)), geom.Quat{})
	_, under, floor := w.site.Drop(point, depth+1+2*w.traits.Shape.Radius, w.walkableZ+slopeLatitude)
	return under, floor && under.Face.Up.Z >= w.walkableZ+slopeLatitude
}

// overhang is how far above a slope the feet of a shape that rests on it are.
func (w *grounded) overhang(slope *oracle.Face) float64 {
	n, shape := slope.Up, w.traits.Shape
	if shape.Box {
		return shape.Radius * (math.Abs(n.X) + math.Abs(n.Y)) / n.Z
	}
	return shape.Radius * (1/n.Z - 1)
}

// continues reports whether the slopes at two points of the ground explain their difference in height.
func continues(a, b oracle.Contact) bool {
	const seam = 0.05
	step := b.Point.Sub(a.Point)
	return math.Abs(step.Z) <= step.Flat().Len()*rise(min(a.Face.Up.Z, b.Face.Up.Z))+seam
}
