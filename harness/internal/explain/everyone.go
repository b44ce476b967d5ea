package explain

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/retick/retick/harness/internal/otherbuild"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
)

// Everyone accounts for the corrections of all players in one pass over a match, as [History] does for one. It is a
// [recorder.Sink].
type Everyone struct {
	history History
	players map[string]*reasons
	// pawns has the server's latest row of each, for a player who joins later.
	pawns map[string]sim.Row
}

// NewEveryone returns one that is ready for the source's entries.
func NewEveryone(ctx context.Context, src *source.Source) *Everyone {
	h := historyOf(ctx, src, "")
	if losesState := h.LosesState; losesState != nil {
		once := sync.OnceValues(func() (bool, error) { return losesState(ctx) })
		h.LosesState = func(context.Context) (bool, error) { return once() }
	}
	return &Everyone{history: h, players: map[string]*reasons{}, pawns: map[string]sim.Row{}}
}

func (e *Everyone) Write(entry *recorder.Entry) error {
	for i := range entry.Rows {
		switch row := &entry.Rows[i]; {
		case row.Role == sim.Authority:
			e.addServers(row)
		case row.Correction != nil && e.players[row.Entity] != nil:
			e.players[row.Entity].add(row)
		}
	}
	return nil
}

func (e *Everyone) addServers(row *sim.Row) {
	if e.players[row.Entity] == nil && row.Has.All(sim.HasCorrection) {
		l := &reasons{History: e.history, others: maps.Clone(e.pawns)}
		delete(l.others, row.Entity)
		l.Entity, e.players[row.Entity] = row.Entity, l
	}
	if row.Has.All(sim.HasMove) {
		e.pawns[row.Entity] = *row
	}
	for _, l := range e.players {
		l.add(row)
	}
}

// Corrections returns them all, in the order in which the server issued them.
func (e *Everyone) Corrections(ctx context.Context) (all []Correction, _ error) {
	for _, l := range e.players {
		list, err := l.finish(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, list...)
	}
	slices.SortFunc(all, func(a, b Correction) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.Entity, b.Entity), cmp.Compare(a.Number, b.Number))
	})
	return all, nil
}

// PlayedBy has another build play a source, and returns its rows under that build's name. Call release when done.
func PlayedBy(ctx context.Context, src *source.Source, other *otherbuild.Program) (rows *source.Source, release func(), err error) {
	o := &Options{Source: src}
	if release, err = o.useBuild(ctx, other); err != nil {
		return nil, nil, err
	}
	o.Other.Source.Name = other.Name
	return o.Other.Source, release, nil
}
