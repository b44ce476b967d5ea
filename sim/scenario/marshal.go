package scenario

import (
	"fmt"
	"path/filepath"

	"github.com/retick/retick/internal/atomicfile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

// Marshal writes a valid scenario as a short TOML file that loads back to the same bits and needs no other file:
// meshes, traces and input are written into it.
func Marshal(sc *sim.Scenario, game *sim.Game) ([]byte, error) { return marshal(sc, game, &files{}) }

// MarshalIn is [Marshal] for a file in a folder. It refers to a mesh or a trace by a relative path if its File
// still holds exactly that data, and reads those files to find out.
func MarshalIn(dir string, sc *sim.Scenario, game *sim.Game) ([]byte, error) {
	return marshal(sc, game, beside(filepath.Join(dir, "scenario.toml")))
}

// Save writes a scenario to a file, atomically, as [MarshalIn] gives it.
func Save(path string, sc *sim.Scenario, game *sim.Game) error {
	data, err := MarshalIn(filepath.Dir(path), sc, game)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return atomicfile.WriteBytes(path, data)
}

func marshal(sc *sim.Scenario, game *sim.Game, f *files) ([]byte, error) {
	if err := Validate(sc, game); err != nil {
		return nil, err
	}
	if sc.Duration == 0 {
		return nil, faultf("seconds", "must be more than 0")
	}
	data := tomltree.Print(sc.About, schema{game, f}.scenario().write(sc))
	if err := tomltree.CheckSize(data); err != nil {
		return nil, fmt.Errorf("the scenario can't be written as one file, which %w", err)
	}
	return data, nil
}
