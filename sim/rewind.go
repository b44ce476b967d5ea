package sim

import (
	"slices"
	"strings"

	"github.com/retick/retick/sim/geom"
)

// Shot is the [Notice] of a shot: in the shooter's own row when it fires, and in the server's when it runs that move.
const Shot EventKind = "shot"

const (
	rewindPrefix = "rewind."
	rewindMove   = rewindPrefix + "move"
)

// AddRewind notes, in a shooter's row on the server, that lag compensation put a target at a place for the shot of a
// move. A row holds one shot, so a later move replaces an earlier one. It is kept in Extra, where a log can give it
// too, as rewind.move, rewind.TARGET.x, rewind.TARGET.y and rewind.TARGET.z.
func (r *Row) AddRewind(move int64, target string, pos geom.Vec3) {
	name := rewindPrefix + target
	sameShot := r.Extra.Number(rewindMove) == float64(move)
	r.Extra = slices.DeleteFunc(slices.Clone(r.Extra), func(f Field) bool {
		own := f.Name == rewindMove || f.Name == name+".x" || f.Name == name+".y" || f.Name == name+".z"
		return own || !sameShot && strings.HasPrefix(f.Name, rewindPrefix)
	})
	r.Extra = append(r.Extra, Number(name+".x", pos.X), Number(name+".y", pos.Y), Number(name+".z", pos.Z),
		Number(rewindMove, float64(move)))
}

// Rewind returns what [Row.AddRewind] noted of a target.
func (r *Row) Rewind(target string) (move int64, pos geom.Vec3, ok bool) {
	name := rewindPrefix + target
	x, ok := r.Extra.Get(name + ".x")
	if !ok {
		return 0, geom.Vec3{}, false
	}
	return int64(r.Extra.Number(rewindMove)), geom.V(x.Number, r.Extra.Number(name+".y"), r.Extra.Number(name+".z")), true
}
