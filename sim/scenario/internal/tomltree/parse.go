package tomltree

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
)

// The limits of a document.
const (
	MaxBytes = 64 << 20
	MaxKeys  = 1024
	maxDepth = 16
	// maxMarks bounds the punctuation, and so the time, and maxTables the memory of what is made from the document.
	maxMarks  = 8 << 20
	maxTables = 1 << 20
	// maxValues bounds the tree, which long lists are not part of.
	maxValues = 3 << 19
	// maxAtOnce is the most marks that the parser is given in one expression.
	maxAtOnce = 1 << 18
)

var (
	tooDeep       = fmt.Sprintf("nested more than %d deep", maxDepth)
	tooManyValues = fmt.Sprintf("holds too many values: over %d under headers, or in a list of events", maxValues)
)

// Error is a fault in a document. A Line of zero means the whole of it.
type Error struct {
	Line  int
	Cause string
}

func (e *Error) Error() string { return e.Cause }

// origin is how a table came to be, which decides how TOML lets it be added to.
type origin uint8

const (
	assigned origin = iota
	dotted
	implied
	headed
)

// CheckSize refuses a document that is too large to parse.
func CheckSize(data []byte) error {
	if len(data) > MaxBytes {
		return &Error{Cause: fmt.Sprintf("is larger than %d MiB", MaxBytes>>20)}
	}
	if countMarks(data) > maxMarks {
		return &Error{Cause: fmt.Sprintf("holds too many values: over %d commas, dots, brackets and equals signs", maxMarks)}
	}
	if bytes.Count(data, []byte("{")) > maxTables {
		return &Error{Cause: fmt.Sprintf("holds too many values: over %d tables in braces", maxTables)}
	}
	return nil
}

// Parse returns a document's top table, or an [*Error].
func Parse(data []byte) (*Value, error) {
	if err := CheckSize(data); err != nil {
		return nil, err
	}
	if countMarks(data) > maxAtOnce {
		return parseLarge(data)
	}
	return (&builder{data: data, line: 1}).document(0)
}

func parseLarge(data []byte) (*Value, error) {
	short, cuts, err := cutLongLists(data, 1, "")
	if err != nil {
		return nil, err
	}
	return (&builder{data: short, line: 1, cuts: cuts}).document(0)
}

type builder struct {
	parser unstable.Parser
	data   []byte
	// cuts has the text of the long lists that were taken out of data, by the offset of what stands in for each.
	cuts map[int][]byte
	// line is the line of offset. Nodes come in order, so each newline is counted once.
	offset, line int
	values       int
}

func (b *builder) document(depth int) (*Value, error) {
	b.parser.Reset(b.data)
	root := &Value{Line: b.line}
	section := root
	for b.parser.NextExpression() {
		var err error
		if node := b.parser.Expression(); node.Kind == unstable.KeyValue {
			err = b.assign(section, node, depth)
		} else {
			section, err = b.open(root, node)
		}
		if err != nil {
			return nil, err
		}
		if b.values > maxValues {
			return nil, &Error{b.line, tooManyValues}
		}
	}
	return root, b.syntaxError()
}

// add puts a new value on this line into a table or a list.
func (b *builder) add(parent *Value, key string, kind Kind, origin origin) *Value {
	b.values++
	return parent.Add(key, &Value{Kind: kind, origin: origin, Line: b.line})
}

func (b *builder) advance(offset int) {
	if offset > b.offset && offset <= len(b.data) {
		b.line += bytes.Count(b.data[b.offset:offset], newline)
		b.offset = offset
	}
}

func (b *builder) errorf(format string, args ...any) error {
	return &Error{Line: b.line, Cause: fmt.Sprintf(format, args...)}
}

func (b *builder) syntaxError() error {
	err := b.parser.Error()
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*unstable.ParserError](err); ok {
		// The highlight is a slice of the data. A fault at the very end belongs to the last line that has text.
		end := len(bytes.TrimRight(b.data, " \t\r\n"))
		if len(syntax.Highlight) > 0 {
			end = min(end, cap(b.data)-cap(syntax.Highlight))
		}
		b.advance(end)
		// The parser would name only the first byte of a curly quote or a no-break space.
		if r, size := utf8.DecodeRune(b.data[end:]); size > 1 {
			return b.errorf("not valid TOML: unexpected character %#U", r)
		}
	}
	return b.errorf("not valid TOML: %v", err)
}

func (b *builder) keyOf(node *unstable.Node) ([]string, error) {
	var parts []string
	for key := node.Key(); key.Next(); {
		b.advance(int(key.Node().Raw.Offset))
		if parts = append(parts, string(key.Node().Data)); len(parts) > maxDepth {
			return nil, &Error{b.line, tooDeep}
		}
	}
	return parts, nil
}

func (b *builder) repeated(earlier *Value) error {
	return b.errorf("%q is already set on line %d", Shorten(earlier.Key), earlier.Line)
}

// member returns the member of that name, which it makes if need be.
func (b *builder) member(table *Value, key string, kind Kind, origin origin) (*Value, error) {
	if member := table.Get(key); member != nil {
		return member, nil
	}
	if len(table.Items) == MaxKeys {
		return nil, b.errorf("a table has more than %d keys", MaxKeys)
	}
	return b.add(table, key, kind, origin), nil
}

// open returns the table that a [header] or [[header]] starts.
func (b *builder) open(table *Value, header *unstable.Node) (*Value, error) {
	parts, err := b.keyOf(header)
	if err != nil {
		return nil, err
	}
	for _, part := range parts[:len(parts)-1] {
		if table, err = b.member(table, part, Table, implied); err != nil {
			return nil, err
		}
		if table.origin == assigned {
			return nil, b.repeated(table)
		}
		if table.Kind == List {
			table = table.Items[len(table.Items)-1]
		}
	}
	if header.Kind == unstable.ArrayTable {
		return b.openItem(table, parts[len(parts)-1])
	}
	if table, err = b.member(table, parts[len(parts)-1], Table, implied); err != nil {
		return nil, err
	}
	if table.origin != implied {
		return nil, b.repeated(table)
	}
	table.origin = headed
	return table, nil
}

func (b *builder) openItem(table *Value, key string) (*Value, error) {
	list, err := b.member(table, key, List, headed)
	if err != nil {
		return nil, err
	}
	if list.Kind != List || list.origin != headed {
		return nil, b.repeated(list)
	}
	return b.add(list, "", Table, headed), nil
}

// assign puts one key = value into a table.
func (b *builder) assign(table *Value, pair *unstable.Node, depth int) error {
	parts, err := b.keyOf(pair)
	if err != nil {
		return err
	}
	for _, part := range parts[:len(parts)-1] {
		if table, err = b.member(table, part, Table, dotted); err != nil {
			return err
		}
		if table.origin != dotted {
			return b.repeated(table)
		}
	}
	key := parts[len(parts)-1]
	if earlier := table.Get(key); earlier != nil {
		return b.repeated(earlier)
	}
	v, err := b.member(table, key, Table, assigned)
	if err != nil {
		return err
	}
	return b.fill(v, pair.Value(), depth+len(parts))
}

func (b *builder) fill(v *Value, node *unstable.Node, depth int) error {
	if depth > maxDepth {
		return &Error{b.line, tooDeep}
	}
	b.advance(int(node.Raw.Offset))
	v.Line = b.line
	switch node.Kind {
	case unstable.Array:
		return b.fillList(v, node, depth)
	case unstable.InlineTable:
		v.Inline = true
		for pairs := node.Children(); pairs.Next(); {
			if err := b.assign(v, pairs.Node(), depth); err != nil {
				return err
			}
		}
		return nil
	case unstable.String:
		v.Kind = String
	case unstable.Integer, unstable.Float:
		v.Kind = Number
	case unstable.Bool:
		v.Kind = Bool
	default:
		v.Kind = Date
	}
	v.Text = string(node.Data)
	return nil
}

func (b *builder) fillList(v *Value, node *unstable.Node, depth int) error {
	v.Kind, v.Inline = List, true
	for items := node.Children(); items.Next(); {
		if offset := int(items.Node().Raw.Offset); b.cuts[offset] != nil {
			b.advance(offset)
			v.Line, v.unparsed = b.line, &unparsed{b.cuts[offset], b.line, depth}
			return nil
		}
		item := b.add(v, "", Table, assigned)
		if err := b.fill(item, items.Node(), depth+1); err != nil {
			return err
		}
		if item.Kind == List && len(item.Items) > 0 {
			item.Line = item.Items[0].Line // the parser doesn't say where a list opens
		}
	}
	return nil
}
