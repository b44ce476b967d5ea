package rows

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/retick/retick/internal/rowfield"
	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
)

const (
	maxNesting = 32
	maxKeyPath = 4096
)

// jsonLines reads one object from each line. An engine's prefix before the object, titles above the first one, and the
// brackets and commas of a list round them all are passed over.
type jsonLines struct {
	lines   *textfile.Lines
	parser  jsonParser
	started bool
}

func (j *jsonLines) line() int { return j.lines.Number() }

func (j *jsonLines) next(into *record) error {
	for j.lines.Next() {
		line := bytes.Trim(j.lines.Bytes(), " \t,")
		open := bytes.IndexByte(line, '{')
		switch {
		case len(line) == 0, line[0] == '#', bytes.HasPrefix(line, []byte("//")), string(line) == "]", open < 0 && !j.started:
			continue
		case open < 0:
			return fmt.Errorf("%.60q is not a JSON object", line)
		}
		j.started = true
		into.size = len(line)
		return j.parser.parse(strings.TrimSuffix(string(line[open:]), "]"), "", into)
	}
	if err := j.lines.Err(); err != nil {
		return err
	}
	return io.EOF
}

// jsonParser flattens an object into a record, with dots between nested keys. It uses gjson, which keeps the digits of
// a time and builds nothing for what is skipped.
type jsonParser struct {
	naming *naming
	path   []byte
}

func (p *jsonParser) parse(text, prefix string, into *record) error {
	// Only encoding/json bounds its own depth, so it takes the long lines, and it explains what is wrong.
	if len(text) > 1<<14 || !gjson.Valid(text) {
		text = jsonWords.ReplaceAllStringFunc(text, asJSON)
		if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
			return fmt.Errorf("not valid JSON: %w; each row must be one whole object on one line", err)
		}
	}
	p.path = append(p.path[:0], prefix...)
	return p.object(gjson.Parse(text), into, 1)
}

// jsonWords finds strings, vectors in round brackets, and bare words. Godot 4 puts & before a name, and ^ before a path.
var jsonWords = regexp.MustCompile(`[&^]?"(?:[^"\\]|\\.)*"|[^\s,:{}\[\]"(]*\([^()"]*\)|[^\s,:{}\[\]"]+`)

// asJSON respells what printf and an engine's print put where JSON wants a value: nan, True, .5, (1, 2, 3).
func asJSON(word string) string {
	if strings.HasSuffix(word, `"`) {
		word = strings.TrimLeft(word, "&^")
	}
	if word[0] == '"' || gjson.Valid(word) {
		return strings.ReplaceAll(word, "\t", `\t`)
	}
	if x, ok := parseNumber(word); ok && len(word) > 1 {
		if word = sim.Number("", x).Value(); !rowfield.IsNonFinite(word) {
			return word
		}
	}
	return strconv.Quote(word)
}

func (p *jsonParser) object(object gjson.Result, into *record, depth int) (err error) {
	if depth > maxNesting {
		return fmt.Errorf("objects are nested deeper than the limit of %d", maxNesting)
	}
	base := len(p.path)
	object.ForEach(func(key, value gjson.Result) bool {
		switch p.path = append(p.path[:base], key.Str...); {
		case len(p.path) > maxKeyPath:
			err = fmt.Errorf("a key is longer than the limit of %d bytes", maxKeyPath)
		case value.IsObject():
			p.path = append(p.path, '.')
			err = p.object(value, into, depth+1)
		default:
			err = p.deliver(p.naming.find(p.path), &value, into)
		}
		return err == nil
	})
	return err
}

func (p *jsonParser) deliver(to target, value *gjson.Result, into *record) error {
	text, isNull := value.Raw, value.Type == gjson.Null
	if value.Type == gjson.String {
		text = value.Str
	}
	to.use.filled = to.use.filled || !isNull
	switch {
	case isNull && to.kind == numberKind && to.slot == correctionSlot:
		return into.put(to, "0")
	case isNull, to.kind == unknownKind:
		return nil
	case to.kind == objectKind:
		return errors.New(string(p.path) + " must be an object")
	case to.kind != ownKind:
		return into.put(to, text)
	}
	number, ok := parseNumber(text)
	if !ok || value.Type == gjson.String && !rowfield.IsNonFinite(strings.Trim(value.Raw, `"`)) {
		return into.putOwn(to, sim.Text("", text))
	}
	return into.putOwn(to, sim.Number("", number))
}
