package rows

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retick/retick/internal/seconds"
	"github.com/retick/retick/internal/table"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
)

const (
	maxTracks = 1 << 18
	maxName   = 1024
)

// lineReader is a format's side of reading.
type lineReader interface {
	next(*record) error
	line() int
}

// source turns one file's lines into rows.
type source struct {
	file    string
	lines   lineReader
	naming  *naming
	options *Options
	seen    *seen
	// chosenNode replaces what the rows say, and defaultNode stands in where they say nothing.
	chosenNode, defaultNode string

	record record
	passed passed
	tracks map[[2]string]*track // by node and entity
	latest time.Duration
	// clients are the first two that findClient has met.
	clients []string
}

// track is how far an entity has got on one node.
type track struct {
	node, entity string
	time         time.Duration
	stride       stride
}

func newSource(text io.Reader, file string, options *Options, seen *seen, alone bool) (*source, error) {
	names, err := newNaming(options)
	if err != nil {
		return nil, err
	}
	s := &source{
		file: file, naming: names, options: options, seen: seen, defaultNode: sim.ServerName, latest: math.MinInt64,
		chosenNode: cmp.Or(options.Nodes[file], options.Nodes[filepath.Base(file)], options.Nodes[""]),
		tracks:     map[[2]string]*track{},
	}
	if !alone {
		s.defaultNode = nodeOfFile(file)
	}
	s.lines, err = newLines(text, file, names)
	return s, err
}

// newLines tells the format from the start of the text, and failing that from the file's name.
func newLines(text io.Reader, file string, names *naming) (lineReader, error) {
	buffered := bufio.NewReaderSize(text, table.HeadSize)
	head, _ := buffered.Peek(table.HeadSize) // an error comes up again when the text is read
	format, named := FormatOf(file)
	hasJSON := bytes.HasPrefix(bytes.TrimLeft(head, " \t\n["), []byte("{"))
	switch parser := (jsonParser{naming: names}); {
	case named && (format == JSONL || hasJSON):
		return &jsonLines{lines: textfile.NewLines(buffered, file), parser: parser}, nil
	case !named && (hasJSON || engineLine.Match(head) || bytes.ContainsAny(head, "=:") && !headerOf(names).IsIn(head)):
		return &consoleLines{lines: textfile.NewLines(buffered, file), parser: parser}, nil
	}
	return newCSVLines(buffered, file, names)
}

// nodeOfFile returns "a" for a.csv, match.a.jsonl and match.a.log.csv.
func nodeOfFile(path string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), ".log")
	return name[strings.LastIndexByte(name, '.')+1:]
}

// read returns the next row, or io.EOF.
func (s *source) read(row *sim.Row) error {
	for {
		s.record.reset()
		err := s.lines.next(&s.record)
		switch {
		case errors.Is(err, io.EOF):
			return s.end()
		case err == nil && s.record.count(posSlot, 3) == 0:
			s.passed.placeless++
			s.passed.firstPlaceless = cmp.Or(s.passed.firstPlaceless, s.lines.line())
			continue
		case err == nil:
			err = s.understand(row)
		}
		return textfile.At(s.file, s.lines.line(), err)
	}
}

// end returns io.EOF, unless everything in the file was passed over.
func (s *source) end() error {
	console, _ := s.lines.(*consoleLines)
	switch {
	case len(s.tracks) > 0:
	case s.passed.placeless > 0:
		return textfile.Errorf(s.file, s.passed.firstPlaceless, "the row has no position; name it with --column pos=COLUMN, or with pos.x, pos.y and pos.z")
	case console != nil && console.others > 0:
		return textfile.Errorf(s.file, 1, "no line gives both a position and a time, as JSON, as pairs such as time=1 pos=(0, 0, 0), "+
			"or under a header; name other columns with --column FIELD=COLUMN")
	}
	return io.EOF
}

func (s *source) understand(row *sim.Row) error {
	if err := s.record.setFields(row, s.options); err != nil {
		return err
	}
	if err := errors.Join(s.setMode(row), s.setAngles(row)); err != nil {
		return err
	}
	if err := s.setNames(row); err != nil {
		return err
	}
	if err := s.setTime(row); err != nil {
		return err
	}
	if err := s.options.convert(row); err != nil {
		return err
	}
	for _, identity := range [...]slot{nodeSlot, tickSlot, timeSlot, entitySlot, roleSlot} {
		s.seen.foreign = s.seen.foreign || s.record.cells[identity].rank != ownRank
	}
	s.seen.placed = s.seen.placed || row.Role != sim.Simulated || s.record.has(roleSlot) || slices.Contains(s.options.players, row.Node)
	return s.follow(row)
}

func (s *source) name(of slot, fallback string) string {
	if s.record.has(of) {
		return s.rename(s.record.text(of))
	}
	return s.rename(fallback)
}

func (s *source) rename(theirs string) string {
	ours := s.options.Names[theirs]
	s.seen.names.add(theirs, ours != "")
	return cmp.Or(ours, theirs)
}

var roleWords = map[string]sim.Role{
	"authority": sim.Authority, "server": sim.Authority,
	"autonomous": sim.Autonomous, "autonomousproxy": sim.Autonomous, "owner": sim.Autonomous, "predicted": sim.Autonomous,
	"simulated": sim.Simulated, "simulatedproxy": sim.Simulated, "proxy": sim.Simulated, "remote": sim.Simulated,
}

// unrealRoles are the numbers of ENetRole.
var unrealRoles = map[string]string{"1": "SimulatedProxy", "2": "AutonomousProxy", "3": "Authority"}

func (s *source) setNames(row *sim.Row) error {
	row.Node = cmp.Or(s.chosenNode, s.name(nodeSlot, s.defaultNode))
	if servers := engineServers[s.options.engine]; s.chosenNode == "" && slices.Contains(servers, bareWord(row.Node, "nm_")) &&
		!slices.Contains(s.options.players, row.Node) {
		row.Node = sim.ServerName
	}
	word := s.record.text(roleSlot)
	if s.options.engine == "unreal" {
		word = cmp.Or(unrealRoles[word], word)
	}
	// A player may be called Server, so a client's role in retick's own spelling keeps the name as it is.
	isClient := word == string(sim.Autonomous) || word == string(sim.Simulated)
	if strings.EqualFold(row.Node, sim.ServerName) && !isClient {
		row.Node, row.Entity, row.Role = sim.ServerName, s.name(entitySlot, cmp.Or(s.options.Entity, "player")), sim.Authority
	} else if row.Entity, row.Role = s.name(entitySlot, row.Node), sim.Simulated; row.Entity == row.Node {
		row.Role = sim.Autonomous
	}
	if row.Base != "" {
		row.Base = s.rename(row.Base)
	}
	if len(row.Node) > maxName || len(row.Entity) > maxName {
		return fmt.Errorf("a name is longer than the limit of %d bytes", maxName)
	}
	if word != "" {
		if row.Role = roleWords[bareWord(word, "role_")]; row.Role == "" {
			return fmt.Errorf("the role %.40q is not authority, autonomous or simulated", word)
		}
	}
	if row.Role != sim.Authority && row.Node == sim.ServerName && s.chosenNode == "" && !s.record.has(nodeSlot) {
		return s.findClient(row)
	}
	return nil
}

// findClient names the node of a client's row that names none. A client is called after its own pawn.
func (s *source) findClient(row *sim.Row) error {
	if row.Role == sim.Autonomous && len(s.clients) < 2 && !slices.Contains(s.clients, row.Entity) {
		s.clients = append(s.clients, row.Entity)
	}
	switch {
	case row.Role == sim.Autonomous:
		row.Node = row.Entity
	case len(s.clients) == 1:
		row.Node = s.clients[0]
	default:
		return fmt.Errorf("a row in the role %s comes from a client; say which with --log-node NAME", row.Role)
	}
	return nil
}

func (s *source) setTime(row *sim.Row) (err error) {
	r, o := &s.record, s.options
	if r.has(tickSlot) {
		if row.Tick, err = parseTick(r.text(tickSlot)); err != nil {
			return err
		}
	}
	switch {
	case r.has(timeSlot):
		row.Time, err = r.time(timeSlot, o.TimePower)
	case r.has(timeMillisSlot):
		row.Time, err = r.time(timeMillisSlot, -3)
	case r.has(tickSlot) && o.Hz > 0:
		end := math.Floor(float64(row.Tick+1) * 1e9 / o.Hz)
		if math.Abs(end) > 1<<62 {
			return fmt.Errorf("tick %d is out of range", row.Tick)
		}
		row.Time, s.seen.hz = time.Duration(end), true
	default:
		return errors.New("the row has no time; name it with --column time=COLUMN, or give --hz to count it from the tick")
	}
	offset, ok := o.Offsets[row.Node]
	if s.seen.nodes.add(row.Node, ok); !ok {
		offset = o.Offsets[""]
	}
	if row.Time += offset; row.Has.All(sim.HasBaseTime) {
		row.BaseTime += offset
	}
	return err
}

// parseTick also takes 12.0, which is how some programs write every number.
func parseTick(text string) (int64, error) {
	whole, fraction, _ := strings.Cut(text, ".")
	tick, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || strings.Trim(fraction, "0") != "" {
		return 0, fmt.Errorf("tick: %.40q is not a whole number", text)
	}
	return tick, nil
}

// follow checks that an entity's time never goes back.
func (s *source) follow(row *sim.Row) error {
	entity := s.tracks[[2]string{row.Node, row.Entity}]
	if entity == nil {
		if len(s.tracks) == maxTracks {
			return fmt.Errorf("the log has more than the limit of %d pairs of node and entity", maxTracks)
		}
		entity = &track{node: strings.Clone(row.Node), entity: strings.Clone(row.Entity), time: row.Time}
		s.tracks[[2]string{entity.node, entity.entity}] = entity
	}
	if row.Time < entity.time {
		return fmt.Errorf("the time of %q on %q goes back from %s to %s; sort the log by time, and keep one match to a file",
			row.Entity, row.Node, seconds.Append(nil, entity.time), seconds.Append(nil, row.Time))
	}
	s.seen.pace.add(&entity.stride, row)
	// The track's copies of the names don't keep the whole line in memory.
	entity.time, s.latest, row.Node, row.Entity = row.Time, row.Time, entity.node, entity.entity
	return nil
}
