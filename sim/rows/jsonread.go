package rows

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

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
		return j.parser.parse(string(line[open:]), "", into)
	}
	if err := j.lines.Err(); err != nil {
		return err
	}
	return io.EOF
}

// jsonParser flattens an object into a record, with dots between nested keys. Unlike encoding/json it keeps the digits
// of a time, takes a bare NaN, and builds nothing for what it skips.
type jsonParser struct {
	naming *naming
	into   *record
	rest   string
	path   []byte
}

func (p *jsonParser) parse(text, prefix string, into *record) error {
	p.rest, p.into, p.path = text, into, append(p.path[:0], prefix...)
	if err := p.object(0); err != nil {
		return err
	}
	if p.take(']'); p.peek() != 0 {
		return p.expected("the end of the line")
	}
	return nil
}

func (p *jsonParser) expected(what string) error {
	if p.rest == "" {
		return errors.New("not valid JSON: the line is cut off; each row must be one whole object on one line")
	}
	return fmt.Errorf("not valid JSON: expected %s at %.30q", what, p.rest)
}

// peek skips spaces, and returns the next byte or zero.
func (p *jsonParser) peek() byte {
	for ; p.rest != ""; p.rest = p.rest[1:] {
		if c := p.rest[0]; c != ' ' && c != '\t' {
			return max(c, 1)
		}
	}
	return 0
}

func (p *jsonParser) take(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *jsonParser) object(depth int) error {
	if depth == maxNesting {
		return fmt.Errorf("objects are nested deeper than the limit of %d", maxNesting)
	}
	if !p.take('{') {
		return p.expected("an object")
	}
	base := len(p.path)
	for first := true; !p.take('}'); first = false {
		if !first && !p.take(',') {
			return p.expected("a comma")
		}
		key, _, err := p.quoted()
		if err != nil {
			return err
		}
		if !p.take(':') {
			return p.expected("a colon")
		}
		if p.path = append(p.path[:base], key...); len(p.path) > maxKeyPath {
			return fmt.Errorf("a key is longer than the limit of %d bytes", maxKeyPath)
		}
		if err := p.value(depth); err != nil {
			return err
		}
	}
	return nil
}

func (p *jsonParser) value(depth int) (err error) {
	var text string
	var isText, escaped bool
	switch p.peek() {
	case '{':
		p.path = append(p.path, '.')
		return p.object(depth + 1)
	case '[':
		text, err = p.list()
		isText = true
	case '"':
		text, escaped, err = p.quoted()
		isText = escaped || !rowfield.IsNonFinite(text)
	default:
		text, err = p.word()
	}
	if err != nil {
		return err
	}
	return p.deliver(p.naming.find(p.path), text, isText)
}

func (p *jsonParser) deliver(to target, text string, isText bool) error {
	to.use.filled = to.use.filled || isText || text != "null"
	switch isNull := !isText && text == "null"; {
	case isNull && to.kind == numberKind && to.slot == correctionSlot:
		return p.into.put(to, "0")
	case isNull, to.kind == unknownKind:
		return nil
	case to.kind == objectKind:
		return fmt.Errorf("%s must be an object", p.path)
	case to.kind != ownKind:
		return p.into.put(to, text)
	case isText:
		return p.into.putOwn(to, sim.Text("", text))
	}
	number, ok := parseNumber(text)
	if !ok {
		return fmt.Errorf("%s: %.40q is not a number", to.own, text)
	}
	return p.into.putOwn(to, sim.Number("", number))
}

func (p *jsonParser) quoted() (text string, escaped bool, err error) {
	if p.peek() != '"' {
		return "", false, p.expected("a key in double quotes")
	}
	for i := 1; i < len(p.rest); i++ {
		switch p.rest[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			literal := p.rest[:i+1]
			if p.rest = p.rest[i+1:]; escaped {
				text, err = unescape(literal)
				return text, true, err
			}
			return literal[1:i], false, nil
		}
	}
	p.rest = ""
	return "", false, p.expected("a quote")
}

func unescape(literal string) (text string, err error) {
	if err := json.Unmarshal([]byte(literal), &text); err != nil {
		return "", fmt.Errorf("not valid JSON: %w", err)
	}
	return text, nil
}

// list returns a whole list as it is written.
func (p *jsonParser) list() (string, error) {
	whole := p.rest
	for depth := 0; p.rest != ""; {
		switch p.rest[0] {
		case '"':
			if _, _, err := p.quoted(); err != nil {
				return "", err
			}
			continue
		case '[':
			depth++
		case ']':
			depth--
		}
		if p.rest = p.rest[1:]; depth == 0 {
			return whole[:len(whole)-len(p.rest)], nil
		}
	}
	return "", p.expected("a bracket")
}

// word returns a number, true, false or null.
func (p *jsonParser) word() (string, error) {
	end := strings.IndexFunc(p.rest, func(r rune) bool { return r == ',' || r == '}' || r <= ' ' })
	if end <= 0 {
		if end < 0 {
			p.rest = ""
		}
		return "", p.expected("a value")
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word, nil
}
