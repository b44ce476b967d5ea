package replay

import (
	"errors"
	"fmt"
	"slices"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// NewHeader returns the header for a recording of [Run], made now, by this build.
func NewHeader(game *sim.Game, sc *sim.Scenario) *recorder.Header {
	header := recorder.NewHeader(game, sc, nodeNames(sc)...)
	header.OneClock = true
	return header
}

// MovedDefault is a setting whose default is not what it was when a recording was made.
type MovedDefault struct {
	Name      string
	Then, Now float64
}

// MovedDefaults lists the changed defaults that a recording doesn't override. Replay uses today's.
func MovedDefaults(game *sim.Game, header *recorder.Header) []MovedDefault {
	var moved []MovedDefault
	for _, s := range game.Settings {
		_, overridden := header.Scenario.Tuning[s.Name]
		if then, known := header.Defaults[s.Name]; known && !overridden && then != s.Default {
			moved = append(moved, MovedDefault{s.Name, then, s.Default})
		}
	}
	return moved
}

func checkGame(game *sim.Game, header *recorder.Header) error {
	if header.Game != game.Name {
		return fmt.Errorf("the recording is of the game %q, and this is %q", header.Game, game.Name)
	}
	return nil
}

// prepare checks that the game can play the scenario, and returns its settings.
func prepare(game *sim.Game, sc *sim.Scenario) (sim.Settings, error) {
	if game.NewNode == nil || game.Traits == nil {
		return nil, errors.New("a game needs both NewNode and Traits")
	}
	if err := scenario.Validate(sc, game); err != nil {
		return nil, err
	}
	settings, err := game.Resolve(sc.Tuning)
	if err != nil {
		return nil, err
	}
	// Loading allows such a mesh, since the level may only be that of another game's log.
	traits := game.Traits(settings)
	i := slices.IndexFunc(sc.Level.Meshes, func(m sim.Mesh) bool { return m.OneSided })
	if i >= 0 && !traits.OneSided && !traits.Accepts.Has(sim.OneSidedMeshes) {
		return nil, fmt.Errorf("mesh[%d].one_sided: the game %q can't play it, since both sides of its triangles collide", i, game.Name)
	}
	return settings, nil
}
