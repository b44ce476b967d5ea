package harness

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/retick/retick/harness/internal/bisect"
	"github.com/retick/retick/harness/internal/compare"
	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/explain"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/internal/view"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

// Source is an open scenario, recording, log or golden. Each job reads or plays it anew, so one source serves any
// number of jobs, one at a time.
type Source struct {
	src    *source.Source
	opener *source.Opener
}

// Open opens a scenario (.toml), a recording (.rtk), a move log (.moves.jsonl), a log (.csv, .jsonl, .log, .txt, .tsv,
// .json) or a golden. Any other name is that of a recording in the store, which other processes can't open until the
// source is closed.
func Open(ctx context.Context, game *sim.Game, name string, options job.OpenOptions) (*Source, error) {
	return Config{Game: game}.Open(ctx, name, options)
}

// Open is like the function [Open].
func (c Config) Open(ctx context.Context, name string, options job.OpenOptions) (*Source, error) {
	if c.Game == nil {
		return nil, errors.New("harness.Open needs a game")
	}
	opener := &source.Opener{Game: c.Game, Rules: c.Rules, StoreDir: cmp.Or(options.Store, source.DefaultStore), Sets: options.Set, Encoding: options.Encoding}
	src, err := opener.Open(ctx, name, options)
	if err != nil {
		return nil, errors.Join(err, opener.Close())
	}
	return &Source{src, opener}, nil
}

// Close releases the source's files.
func (s *Source) Close() error { return errors.Join(s.src.Close(), s.opener.Close()) }

// Judge applies the invariants and the scenario's expectations to the source's rows, as the commands run and check do.
// A log needs [job.OpenOptions.Scenario]. If there is nothing to judge, the error is [job.ErrNothingChecked].
func (s *Source) Judge(ctx context.Context, options job.JudgeOptions) (*job.Verdict, error) {
	return s.src.Judge(ctx, options)
}

// Diff compares the source's rows with those that are wanted. A log is compared in the fields and at the times that
// both sides have, and must not end early; anything else must agree in every bit.
//
// If want is nil, the source is compared with itself: two of its nodes if the options name two, or else the match
// without its overrides, or else, if [job.OpenOptions.Replay] asked for one, a replay with its recording.
func (s *Source) Diff(ctx context.Context, want *Source, options job.DiffOptions) (*job.Difference, error) {
	return diff.Sources(ctx, want.inner(), s.src, options)
}

// Explain plays the tick of the earliest finding again with tracing on, and names the step that caused it. A log is
// traced by playing its [job.OpenOptions.Scenario], and if it breaks no rule its finding is where it differs from that.
func (s *Source) Explain(ctx context.Context, options job.ExplainOptions) (*job.Explanation, error) {
	return explain.Source(ctx, s.src, options)
}

// Shrink returns the smallest scenario that has the source's finding. If the context ends, that is the smallest so far.
// A log is shrunk by playing its [job.OpenOptions.Scenario]. If today's code gives no such finding, the error is
// [job.ErrNothingToShrink].
func (s *Source) Shrink(ctx context.Context, options job.ShrinkOptions) (*job.Shrunk, error) {
	return s.src.Shrink(ctx, options)
}

// Bisect finds the commit that brought a finding to a scenario or a recording. It runs git and builds each commit in a
// temporary clone, and only reads your checkout.
func (s *Source) Bisect(ctx context.Context, options job.BisectOptions) (*job.Bisection, error) {
	search, err := bisect.Playing(s.src, options)
	if err != nil {
		return nil, err
	}
	return bisect.Run(ctx, search)
}

// Compare plays a scenario under each sync strategy, or with each value of a setting, and measures how well the clients
// follow the server.
func (s *Source) Compare(ctx context.Context, options job.CompareOptions) (*job.Comparison, error) {
	return compare.Source(ctx, s.src, options)
}

// View judges the source, and writes an HTML page that shows it in 3D and needs no server. The ghost is drawn beside it,
// and compared with it as by [Source.Diff]. If that is nil, it is the source's golden or recording, where those differ.
func (s *Source) View(ctx context.Context, w io.Writer, ghost *Source, options job.ViewOptions) (*job.Page, error) {
	page, err := view.Inspect(ctx, s.src, ghost.inner(), options)
	if err != nil {
		return nil, err
	}
	return page.Write(ctx, w)
}

func (s *Source) inner() *source.Source {
	if s == nil {
		return nil
	}
	return s.src
}
