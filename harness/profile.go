package harness

import (
	"context"
	"errors"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

// Profile measures a game on a few plain courses, and compares it with a corpus's profile.toml or writes that, as the
// command profile does.
func Profile(ctx context.Context, game *sim.Game, options job.ProfileOptions) (*job.Profiled, error) {
	if game == nil {
		return nil, errors.New("harness.Profile needs a game")
	}
	return (&source.Opener{Game: game, Sets: options.Set}).Profile(ctx, options)
}
