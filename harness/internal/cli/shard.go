package cli

import (
	"context"
	"slices"

	"github.com/retick/retick/harness/internal/shards"
)

type (
	// shard is the flag --shard.
	shard = shards.Shard
	// sharded is embedded in a result that merge can join.
	sharded = shards.Label
)

// sharded labels a result. The parts are all that the job's shards must agree on, beside the code and the overrides.
func (a *app) sharded(command string, s shard, parts ...string) sharded {
	v, checkout := a.version(), ""
	if s.Count > 1 && (v.Revision == "" || a.mover.running != nil) {
		checkout = shards.CheckedOut(context.Background())
	}
	return s.Label(command, slices.Concat([]string{v.Game, v.Revision, v.Mover, checkout}, a.sets, parts)...)
}
