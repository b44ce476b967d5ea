package props

import (
	"slices"

	"github.com/retick/retick/props/internal/oracle"
	"github.com/retick/retick/sim"
)

// DepthGauge returns a function that tells how deep an entity is in the level, where its rows show it to a player. The
// shape is that of the game's pawns. The function is not safe for concurrent use.
func DepthGauge(sc *sim.Scenario, shape sim.Shape, entity string) func(*sim.Row) float64 {
	site := oracle.Of(sc.Level).Site()
	body := slices.IndexFunc(sc.Bodies, func(b sim.Body) bool { return b.Name == entity })
	var contacts []oracle.Contact
	return func(row *sim.Row) float64 {
		if site.Time = row.Time; row.Has.All(sim.HasBaseTime) {
			site.Time = row.BaseTime
		}
		hull := oracle.Pawn(shape, row.Seen(), row.Height)
		if body >= 0 {
			hull = oracle.Body(&sc.Bodies[body], row.Seen(), row.Rot)
		}
		contacts = site.AppendContacts(contacts[:0], hull, 0)
		return max(0, -oracle.Nearest(contacts).Gap)
	}
}
