package harness

import (
	"context"
	"errors"

	"github.com/retick/retick/harness/internal/search"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

// Grow adds to a corpus the fewest generated cases that reach what it doesn't, with their goldens, as the command grow
// does. It never approves a case that breaks a rule.
func Grow(ctx context.Context, game *sim.Game, options job.GrowOptions) (*job.Grown, error) {
	return Config{Game: game}.Grow(ctx, options)
}

// Grow is like the function [Grow].
func (c Config) Grow(ctx context.Context, options job.GrowOptions) (*job.Grown, error) {
	if c.Game == nil || options.Dir == "" {
		return nil, errors.New("harness.Grow needs a game and a folder")
	}
	return search.Grow(ctx, &source.Opener{Game: c.Game, Rules: c.Rules}, options)
}
