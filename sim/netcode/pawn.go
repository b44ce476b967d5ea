package netcode

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/state"
)

// pawn is an actor that runs the mover's full step: the server's copy, or its own client's.
type pawn[S any] struct {
	actor `retick:"Actor"`
	state S `retick:"-"`
	// State is the encoded state, only while the node is being saved or restored.
	State json.RawMessage
	// Input drove the latest step.
	Input packedInput
}

func (e *engine[W, S]) checkState() error {
	err := state.Check[S]()
	if e.opaqueState = err != nil; e.mover.Encode != nil {
		return nil
	}
	return err
}

func (e *engine[W, S]) spawn(p *pawn[S], player *sim.Player) {
	p.player = player
	p.state = e.mover.Spawn(e.world, player)
	p.place(e.mover.Pose(e.world, &p.state))
}

// step runs one move, which ends at the given match time.
func (e *engine[W, S]) step(p *pawn[S], input packedInput, dt, end time.Duration, repeat bool) (teleported bool) {
	m := e.newMove(p.player, input.unpack(), dt, end)
	if e.announcing {
		e.mover.Announce(e.world, &p.state, m)
		return false
	}
	e.mover.Step(e.world, &p.state, m)
	p.Pose, p.Input = e.mover.Pose(e.world, &p.state), input
	p.follow(m, repeat)
	return teleports(m)
}

// pawnRow closes the pawn's tick and returns its row.
func (e *engine[W, S]) pawnRow(p *pawn[S], role sim.Role) *sim.Row {
	row := p.finish(role, e.boxesMove)
	row.Has |= sim.HasInput | sim.HasMove | sim.HasRan | sim.HasDropped | sim.HasCorrection
	row.Input = p.Input.unpack()
	row.Extra = e.extraFields(&p.state)
	return row
}

// extraFields cuts each row's fields from a block that is never written again, to spare an allocation a row.
func (e *engine[W, S]) extraFields(s *S) sim.Fields {
	const blockSize = 128
	spare := e.fields[len(e.fields):]
	fields := spare
	switch {
	case e.mover.Fields != nil:
		fields = e.mover.Fields(spare, s)
	case !e.opaqueState:
		var err error
		fields, err = state.AppendFields(spare, s)
		e.fail(err)
	}
	if len(fields) == 0 {
		return nil
	}
	e.fields = fields
	if cap(fields) < 2*len(fields) {
		e.fields = make(sim.Fields, 0, max(blockSize, len(fields)))
	}
	return slices.Clip(fields)
}

// encode returns the state as JSON; what a mover's own Encode gives is a string of base64.
func (e *engine[W, S]) encode(s *S) (json.RawMessage, error) {
	if e.mover.Encode == nil {
		return state.Marshal(s)
	}
	data, err := e.mover.Encode(s)
	if err != nil {
		return nil, err
	}
	return json.Marshal(data)
}

// decode replaces the pawn's state, or leaves it whole. If fields are missing it does the first, and says so.
func (e *engine[W, S]) decode(p *pawn[S], encoded json.RawMessage) error {
	fresh := p.state
	var err error
	if e.mover.Decode == nil {
		err = state.Unmarshal(encoded, &fresh)
	} else if fresh, err = e.clone(&p.state); err == nil {
		var data []byte
		if err = json.Unmarshal(encoded, &data); err == nil {
			err = e.mover.Decode(data, &fresh)
		}
	}
	if err == nil || isMissing(err) {
		p.state = fresh
		p.Pose = e.mover.Pose(e.world, &p.state)
	}
	return err
}

func isMissing(err error) bool {
	_, missing := errors.AsType[*state.MissingError](err)
	return missing
}

// lacksOnly reports whether the only fault of a saved state is that it lacks one field.
func lacksOnly(err error, field string) bool {
	missing, ok := errors.AsType[*state.MissingError](err)
	return ok && slices.Equal(missing.Fields, []string{field})
}

func (e *engine[W, S]) clone(s *S) (S, error) {
	switch {
	case e.mover.Clone != nil:
		return e.mover.Clone(s), nil
	case e.opaqueState:
		return *s, nil
	}
	return state.Clone(s)
}

// restorePawn rebuilds a pawn from its saved fields. It spawns first, so that fields left out of the state are set.
func (e *engine[W, S]) restorePawn(p *pawn[S], player *sim.Player) error {
	p.player = player
	p.state = e.mover.Spawn(e.world, player)
	if err := e.decode(p, p.State); err != nil {
		return fmt.Errorf("pawn %q: %w", player.Name, err)
	}
	return nil
}

func (e *engine[W, S]) adopt(p *pawn[S], row *sim.Row) error {
	switch {
	case e.mover.Adopt != nil:
		e.mover.Adopt(e.world, &p.state, row)
	case e.mover.Fields != nil || e.opaqueState:
		return fmt.Errorf("mover %q names its own fields, but has no Adopt: %w", e.mover.Name, errors.ErrUnsupported)
	default:
		if err := state.SetFields(&p.state, row.Extra); err != nil && !isMissing(err) {
			return err
		}
	}
	p.Pose = e.mover.Pose(e.world, &p.state)
	return nil
}
