package fuzz

import (
	"cmp"

	"github.com/retick/retick/internal/grouping"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// Save writes the scenario into a folder, which it makes if need be, and returns the file's path. The name comes from
// the finding's family. It never replaces a file: if one of that name holds something else, the new one is numbered.
func (g *Group) Save(dir string, game *sim.Game) (string, error) {
	return saveNew(dir, cmp.Or(g.Finding.Family(), "finding"), g.Scenario, game)
}

// Save writes the scenario under the addition's name, as [Group.Save] does.
func (a *Addition) Save(dir string, game *sim.Game) (string, error) {
	return saveNew(dir, a.Name, a.Scenario, game)
}

func saveNew(dir, name string, sc *sim.Scenario, game *sim.Game) (string, error) {
	text, err := scenario.MarshalIn(dir, sc, game)
	if err != nil {
		return "", err
	}
	return grouping.Save(dir, name, text)
}
