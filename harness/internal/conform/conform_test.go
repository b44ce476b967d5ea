package conform_test

import (
	"slices"
	"testing"

	"github.com/retick/retick/harness/internal/conform"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
)

func failures(t *testing.T, game *sim.Game) (names []string) {
	t.Helper()
	results, err := conform.Run(t.Context(), game)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range results {
		if r.Finding != nil {
			names = append(names, r.Name)
		}
	}
	return names
}

func TestASoundGameConforms(t *testing.T) {
	if failed := failures(t, reference.Game()); len(failed) > 0 {
		t.Errorf("these checks failed: %v", failed)
	}
}

func TestAShapeThatIsNotAsDeclaredFails(t *testing.T) {
	game, honest := *reference.Game(), reference.Game().Traits
	game.Traits = func(settings sim.Settings) sim.Traits {
		traits := honest(settings)
		traits.Shape.Radius *= 2
		return traits
	}
	if failed := failures(t, &game); !slices.Contains(failed, "axes") {
		t.Errorf("these checks failed: %v", failed)
	}
}
