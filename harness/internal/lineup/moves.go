package lineup

import (
	"cmp"

	"github.com/retick/retick/sim"
)

// mostWaiting bounds the rows of one pawn that wait for the other side: over a minute of them at 1000 Hz.
const mostWaiting = 1 << 16

// ByMove visits each pair of rows of one node and entity that follow the same move. It takes the row in which a move
// count is first seen, and of a proxy the state that its snapshot set. Rows that find no partner are not visited: a
// server runs several moves in one tick as a matter of course.
func ByMove(a, b Rows, visit func(a, b *sim.Row) bool) error {
	sides := [2]*side{pull(a), pull(b)}
	defer sides[0].stop()
	defer sides[1].stop()
	pawns := map[[2]string]*queues{}
	for sides[0].err == nil && sides[1].err == nil && (sides[0].head != nil || sides[1].head != nil) {
		i := 0
		if sides[1].time() < sides[0].time() {
			i = 1
		}
		for _, row := range sides[i].take(sides[i].time()) {
			key := [2]string{row.Node, row.Entity}
			if pawns[key] == nil {
				pawns[key] = new(queues)
			}
			if pair, ok := pawns[key].add(i, row); ok && !visit(pair[0], pair[1]) {
				return nil
			}
		}
	}
	return cmp.Or(sides[0].err, sides[1].err)
}

// queues hold each side's rows of one pawn, in order of move, until the other side gets that far.
type queues struct {
	waiting [2][]*sim.Row
	latest  [2]int64
}

func (q *queues) add(side int, row *sim.Row) (pair [2]*sim.Row, ok bool) {
	if !row.Has.All(sim.HasMove) || row.Move <= q.latest[side] {
		return pair, false
	}
	q.latest[side] = row.Move
	if row.Role == sim.Simulated && row.Cut && len(row.Via) > 0 {
		row.Pos = row.Via[0]
	}
	other := &q.waiting[1-side]
	for len(*other) > 0 && (*other)[0].Move < row.Move {
		*other = (*other)[1:]
	}
	if len(*other) == 0 {
		own := q.waiting[side]
		q.waiting[side] = append(own[max(0, len(own)-mostWaiting):], row)
		return pair, false
	}
	pair[side], pair[1-side] = row, (*other)[0]
	return pair, pair[0].Move == pair[1].Move
}
