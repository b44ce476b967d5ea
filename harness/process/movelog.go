package process

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// MoveLogSuffix ends the name of a move log.
const MoveLogSuffix = ".moves.jsonl"

// IsMoveLog reports whether a file's name is that of a move log.
func IsMoveLog(name string) bool { return strings.HasSuffix(strings.ToLower(name), MoveLogSuffix) }

// MoveLog is the moves that a game made on its mover while it was played, as docs/reference/protocol.md lays them down. It is a
// [recorder.Recording] of a server, which the game of a [Mover] of the same name replays bit for bit.
type MoveLog struct {
	path   string
	hello  *hello
	header *recorder.Header
	// summary and keyframes are of the file as it was when it was opened. It may have grown since.
	summary   recorder.Summary
	keyframes []time.Duration
	// settings are those that the game was played with.
	settings sim.Settings
}

// OpenMoveLog reads a move log through, and checks it. One that was cut short is read up to its last whole line.
func OpenMoveLog(path string) (*MoveLog, error) {
	log := &MoveLog{path: path}
	lines, err := openLog(path)
	if err != nil {
		return nil, err
	}
	defer lines.close()
	if err := log.readHead(lines); err != nil {
		return nil, lines.at(err)
	}
	sc, node := log.header.Scenario, recorder.NodeSummary{Name: sim.ServerName}
	for entry, err := range log.play(lines) {
		if err != nil {
			return nil, err
		}
		if node.Ticks++; node.Ticks == 1 {
			node.From = entry.Frame.Start
		}
		if node.To = entry.Frame.End; entry.Keyframe != nil {
			log.keyframes = append(log.keyframes, entry.Frame.Start)
		}
		for _, call := range entry.Calls {
			if e := call.Event; e != nil && e.Kind == sim.Join && sc.Player(e.Entity) == nil {
				sc.Players = append(sc.Players, sim.Player{Name: e.Entity, At: e.Vector, Join: e.Time})
			}
		}
	}
	if node.Ticks == 0 {
		return nil, textfile.Errorf(path, 0, "has no moves")
	}
	sc.Duration = node.To
	log.summary = recorder.Summary{Nodes: []recorder.NodeSummary{node}, Bytes: lines.read, Unfinished: lines.cutShort}
	return log, textfile.At(path, 0, scenario.Validate(sc, log.Game()))
}

// readHead reads the two lines that describe the mover and the level.
func (log *MoveLog) readHead(lines *logLines) (err error) {
	if log.hello, err = lines.hello(); err != nil {
		return err
	}
	line, err := lines.next()
	if errors.Is(err, io.EOF) || err == nil && line.Level == nil {
		return errors.New(`the second line of a move log has its "level"`)
	} else if err != nil {
		return err
	}
	game, sc := log.Game(), &sim.Scenario{CallsOnly: true}
	if sc.Level, sc.MoverLevel, err = log.hello.levelOf(line.Level.shapes); err != nil {
		return err
	}
	if sc.Tuning, err = log.hello.tuningOf(line.Level.Settings); err != nil {
		return err
	}
	log.header = recorder.NewHeader(game, sc, sim.ServerName)
	log.header.Revision, log.header.Started = "", lines.modified
	log.settings, err = game.Resolve(sc.Tuning)
	return err
}

// tuningOf returns the settings that are not at their defaults. The rest follow the defaults of the mover that replays
// the log, so that a changed default is caught like changed code.
func (h *hello) tuningOf(given map[string]json.RawMessage) (sim.Settings, error) {
	values, err := readValues("settings", h.settings, given)
	tuning := sim.Settings{}
	for i, value := range values {
		if value.Number != h.settings[i].Default {
			tuning[value.Name] = value.Number
		}
	}
	return tuning, err
}

// readValues undoes valuesOf. A value that is missing takes its default.
func readValues(key string, declared []sim.Setting, given map[string]json.RawMessage) (values sim.Fields, err error) {
	names := make([]string, len(declared))
	for i, s := range declared {
		value := sim.Number(s.Name, s.Default)
		if raw, found := given[s.Name]; found {
			if value, found = fieldOf(s.Name, raw); !found || value.IsText {
				return nil, fmt.Errorf("%q in %q must be a number, true or false", s.Name, key)
			}
		}
		values, names[i] = append(values, value), s.Name
	}
	for name := range given {
		if !slices.Contains(names, name) {
			return nil, strayKey{name: name, within: key, known: names}
		}
	}
	return values, nil
}

// Game returns the game as the log describes it. That is enough to judge the rows, but it can't run a match.
func (log *MoveLog) Game() *sim.Game {
	return newGame(log.hello, func(sim.NodeConfig) (channel, error) {
		return nil, fmt.Errorf("to play %s again, give --mover the command of a mover of that name", log.path)
	})
}

// Header implements [recorder.Recording].
func (log *MoveLog) Header() *recorder.Header { return log.header }

// Summary says how much the log holds.
func (log *MoveLog) Summary() recorder.Summary { return log.summary }

// Scan implements [recorder.Recording].
func (log *MoveLog) Scan(node string, from time.Duration) iter.Seq2[*recorder.Entry, error] {
	return func(yield func(*recorder.Entry, error) bool) {
		if node != sim.ServerName {
			yield(nil, fmt.Errorf("%s has no node %q, only %s", log.path, node, sim.ServerName))
			return
		}
		lines, err := openLog(log.path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer lines.close()
		if err := new(MoveLog).readHead(lines); err != nil {
			yield(nil, lines.at(err))
			return
		}
		var start time.Duration
		if before, _ := slices.BinarySearch(log.keyframes, from+1); before > 0 {
			start = log.keyframes[before-1]
		}
		for entry, err := range log.play(lines) {
			if err == nil && entry.Frame.Start < start {
				continue
			}
			if !yield(entry, err) || err != nil || entry.Frame.Tick+1 == log.summary.Nodes[0].Ticks {
				return
			}
		}
	}
}
