package recorder

import (
	"runtime/debug"
	"time"

	"github.com/retick/retick/sim"
)

// NewHeader returns the header for a recording of some nodes, made now, by this build.
func NewHeader(game *sim.Game, sc *sim.Scenario, nodes ...string) *Header {
	defaults, _ := game.Resolve(nil) // with no overrides there is nothing to refuse
	return &Header{
		Game: game.Name, Wire: game.Wire, Scenario: sc, Defaults: defaults, Nodes: nodes,
		Revision: revision(), Started: time.Now().UTC(),
	}
}

func revision() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	for _, s := range info.Settings {
		if s.Key == "vcs.revision" {
			return s.Value
		}
	}
	return ""
}
