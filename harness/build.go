package harness

import (
	"context"
	"errors"

	"github.com/retick/retick/harness/internal/otherbuild"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
)

// Build is another build of a game, which runs in processes of its own. It is a [fuzz.Build], for [Search.Against] and
// [fuzz.Options.Against].
type Build struct {
	program *otherbuild.Program
	player  *otherbuild.Player
}

// OpenBuild starts a program that calls [Main], of this release or an earlier one. If there is no file of that name, it
// is a git revision, which is built as [Source.Bisect] would build it. The game is today's.
func OpenBuild(ctx context.Context, game *sim.Game, programOrRevision string, options job.BuildOptions) (*Build, error) {
	if game == nil {
		return nil, errors.New("harness.OpenBuild needs a game")
	}
	program, err := otherbuild.Find(ctx, otherbuild.Options{Name: programOrRevision, Dir: options.Dir, Package: options.Package, Build: options.Build})
	if err != nil {
		return nil, err
	}
	player, err := otherbuild.NewPlayer(ctx, program, game)
	if err != nil {
		return nil, errors.Join(err, program.Close())
	}
	return &Build{program, player}, nil
}

// Play implements [fuzz.Build].
func (b *Build) Play(ctx context.Context, request fuzz.PlayRequest) (*fuzz.Played, error) {
	return b.player.Play(ctx, request)
}

// Close ends the build's processes, and removes what was built.
func (b *Build) Close() error {
	b.player.Close()
	return b.program.Close()
}
