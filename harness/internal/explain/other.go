package explain

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/retick/retick/harness/internal/built"
	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/otherbuild"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

// findOtherSide gives the options the best other run of the match that there is. Call release when done with it.
func (o *Options) findOtherSide(ctx context.Context, src *source.Source, against *otherbuild.Program) (release func(), err error) {
	switch {
	case against != nil:
		return o.useBuild(ctx, against)
	case src.Bare():
		o.Other = &Side{Name: src.Name, Rule: diff.Rule, Message: "differs from its scenario", Source: src}
	case len(src.Sets()) > 0 || len(src.MovedDefaults()) > 0:
		before, err := o.Source.Unchanged(ctx)
		if err != nil {
			return nil, err
		}
		o.Other = &Side{
			Name: "without --set", Rule: diff.Rule, Message: "differs from the match without --set", Source: before,
			Trace: func(ctx context.Context, at Place) (LeadUp, error) { return Trace(ctx, before, at) },
		}
		if before.Kind == source.Recording {
			o.Other.Name, o.Other.Rule, o.Other.Message = "as recorded", sim.RuleReplay, "differs from the match under its recorded settings"
		}
		return func() { before.Close() }, nil
	case src.Kind == source.Recording && !src.Recording.Header().Lean:
		o.Other = &Side{Name: "the recording", Rule: sim.RuleReplay, Message: "differs from its recording", Source: src.As(job.AsRecorded)}
	case src.Kind == source.Scenario && src.Approved() != nil:
		o.Other = &Side{Name: "the golden", Rule: sim.RuleGolden, Message: "differs from its golden", Source: src.Approved()}
	}
	return func() {}, nil
}

// useBuild has another program play the source, and trace a tick when asked.
func (o *Options) useBuild(ctx context.Context, other *otherbuild.Program) (release func(), err error) {
	file, remove, err := o.Source.ForProgram()
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "retick-explain-")
	release = func() { remove(); _ = os.RemoveAll(scratch) }
	path := other.Name
	program, rows, sets := other.Program, filepath.Join(scratch, "rows.jsonl"), o.Source.Flags()
	if err == nil {
		_, err = program.Run(ctx, file, rows, sets...)
	}
	if err != nil {
		release()
		return nil, fmt.Errorf("--against %s: %w", path, err)
	}
	trace := func(ctx context.Context, at Place) (LeadUp, error) { return askForTrace(ctx, program, file, at, sets) }
	o.Other = &Side{Name: path, Rule: diff.Rule, Message: "differs from " + path, Source: o.Source.Dumped(rows), Trace: trace}
	return release, nil
}

// TraceCommand is the command on which a build traces a lead-up for another. Its arguments are a source and a [Place] as
// JSON, and its result has the [LeadUp] as "ticks".
const TraceCommand = "trace-lead-up"

// askForTrace gets a single tick from a build that is older than [TraceCommand].
func askForTrace(ctx context.Context, program built.Program, file string, at Place, sets []string) (LeadUp, error) {
	place, err := json.Marshal(at)
	if err != nil {
		return nil, err
	}
	if lead, err := built.Ask[struct{ Ticks LeadUp }](ctx, program, append([]string{TraceCommand, file, string(place)}, sets...)...); err == nil {
		return lead.Ticks, nil
	}
	args := []string{"explain", file, "--alone", "--linked", "--node", at.Node, "--entity", at.Entity, "--tick", strconv.FormatInt(at.Tick, 10)}
	result, err := built.Ask[struct{ Trace []Line }](ctx, program, append(args, sets...)...)
	if err != nil {
		return nil, ctx.Err() // it has no such row, which the finding already says
	}
	return LeadUp{{Place: at, Lines: result.Trace}}, nil
}
