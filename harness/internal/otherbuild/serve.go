package otherbuild

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"

	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// ServeCommand is the command on which a build plays cases for another. It prints the greeting, and then answers each
// request on its standard input with a reply, both as gobs. Those go by the names of fields, so fields may be added on
// either side; any other change needs another greeting.
const (
	ServeCommand = "play-cases"
	greeting     = "retick plays cases, protocol 1\n"
)

type request struct {
	// File is the scenario.
	File   string
	Digest uint64
	Judge  bool
}

type reply struct {
	// Same says that the rows have the digest, and so are left out.
	Same   bool
	Played fuzz.Played
	// Refusal says why the scenario is not valid here, and Error why it could not be played.
	Refusal, Error string
}

// Serve plays cases until the input ends.
func Serve(ctx context.Context, game *sim.Game, checks props.Options, in io.Reader, out io.Writer) error {
	if _, err := io.WriteString(out, "\n"+greeting); err != nil {
		return err
	}
	build, requests, replies := fuzz.GameBuild(game, checks), gob.NewDecoder(bufio.NewReader(in)), gob.NewEncoder(out)
	for {
		var r request
		if err := requests.Decode(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading a request: %w", err)
		}
		if err := replies.Encode(answer(ctx, game, build, r)); err != nil {
			return err
		}
	}
}

func answer(ctx context.Context, game *sim.Game, build fuzz.Build, r request) reply {
	sc, err := scenario.Load(r.File, game)
	if err != nil {
		return reply{Refusal: err.Error()}
	}
	switch played, err := build.Play(ctx, fuzz.PlayRequest{Scenario: sc, Digest: r.Digest, Judge: r.Judge}); {
	case errors.Is(err, fuzz.ErrRefused):
		return reply{Refusal: err.Error()}
	case err != nil:
		return reply{Error: err.Error()}
	case played == nil:
		return reply{Same: true}
	default:
		return reply{Played: *played}
	}
}
