package props

import (
	"strings"

	"github.com/retick/retick/props/internal/edit"
	"github.com/retick/retick/props/internal/twin"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/geom"
)

// Twin returns the changed scenario that gave a finding of a rule such as same-turned, and a function that takes a place
// in it back to the original. The scenario is nil for a rule that makes none.
func Twin(game *sim.Game, sc *sim.Scenario, f sim.Finding) (changed *sim.Scenario, back func(geom.Vec3) geom.Vec3) {
	changes := map[string]func(*sim.Scenario, sim.Traits) []twin.Change{
		twin.RecutRule: twin.Recut, twin.MovedRule: twin.Moved, twin.WrappedRule: twin.Wrapped,
		twin.TurnedRule: twin.Turned, twin.MirroredRule: twin.Mirrored,
	}[f.Rule]
	traits, err := edit.Traits(game, sc.Tuning)
	if changes == nil || err != nil || len(sc.Players) == 0 {
		return nil, nil
	}
	for _, change := range changes(sc, traits) {
		if !strings.HasSuffix(f.Message, change.What) {
			continue
		}
		changed = edit.Clone(sc)
		if change.Apply(changed); change.Back == nil {
			return changed, func(p geom.Vec3) geom.Vec3 { return p }
		}
		return changed, change.Back
	}
	return nil, nil
}
