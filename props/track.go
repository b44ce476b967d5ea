package props

import "github.com/retick/retick/sim"

type match struct {
	scenario *sim.Scenario
	traits   sim.Traits
	slack    float64
}

func newMatch(game *sim.Game, scenario *sim.Scenario, slack float64) (*match, error) {
	settings, err := game.Resolve(scenario.Tuning)
	if err != nil {
		return nil, err
	}
	m := &match{scenario: scenario, slack: slack}
	if game.Traits != nil {
		m.traits = game.Traits(settings)
	}
	return m, nil
}

type node struct{ tracks map[string]*track }

func (n *node) find(entity string) *track { return n.tracks[entity] }

func (n *node) add(entity string, t *track) { n.tracks[entity] = t }

// track is one entity on one node.
type track struct {
	*match
	before, row *sim.Row
	kept        sim.Row
	watchers    []posted
	expects     []*expectation
}

// posted is a rule's watcher on one track.
type posted struct {
	*trial
	watcher watcher
}
