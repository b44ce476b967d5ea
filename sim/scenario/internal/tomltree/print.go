package tomltree

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// width is the length past which a list is broken into lines.
const width = 120

// Print writes a top table as a document, under a comment. Tables and lists that are not inline get headers.
func Print(comment string, root *Value) []byte {
	var p printer
	if comment != "" {
		for line := range strings.SplitSeq(comment, "\n") {
			p.comment(line)
		}
	}
	p.section("", root)
	return p.Bytes()
}

// Comment returns the comment at the top of a document.
func Comment(data []byte) string {
	var lines []string
	for line := range bytes.Lines(bytes.TrimLeft(data, " \t\r\n")) {
		text, ok := bytes.CutPrefix(bytes.TrimLeft(line, " \t"), []byte("#"))
		if !ok {
			break
		}
		lines = append(lines, strings.TrimPrefix(strings.TrimRight(string(text), "\r\n"), " "))
	}
	return strings.Join(lines, "\n")
}

type printer struct{ bytes.Buffer }

func (p *printer) comment(line string) {
	p.WriteByte('#')
	if line != "" {
		p.WriteByte(' ')
	}
	for _, r := range line {
		if unicode.IsControl(r) && r != '\t' {
			r = ' ' // a comment has no escapes
		}
		p.WriteRune(r)
	}
	p.WriteByte('\n')
}

// hasHeader is false for a very long list, which takes less memory to read back in brackets.
func hasHeader(v *Value) bool { return v.Kind <= List && !v.Inline && len(v.Items) <= pieceSize }

func (p *printer) section(prefix string, table *Value) {
	for _, v := range table.Items {
		if !hasHeader(v) {
			p.WriteString(Key(v.Key) + " = ")
			p.value(v, "")
			p.WriteByte('\n')
		}
	}
	for _, v := range table.Items {
		if !hasHeader(v) {
			continue
		}
		name := prefix + Key(v.Key)
		if v.Kind == Table {
			fmt.Fprintf(p, "\n[%s]\n", name)
			p.section(name+".", v)
			continue
		}
		for _, item := range v.Items {
			fmt.Fprintf(p, "\n[[%s]]\n", name)
			p.section(name+".", item)
		}
	}
}

func (p *printer) value(v *Value, indent string) {
	switch v.Kind {
	case Table:
		p.WriteByte('{')
		for i, member := range v.Items {
			p.separate(i)
			p.WriteString(Key(member.Key) + " = ")
			p.value(member, indent)
		}
		p.WriteByte('}')
	case List:
		p.list(v, indent)
	case String:
		p.WriteString(quote(v.Text))
	default:
		p.WriteString(v.Text)
	}
}

func (p *printer) separate(i int) {
	if i > 0 {
		p.WriteString(", ")
	}
}

func (p *printer) column() int { return p.Len() - bytes.LastIndexByte(p.Bytes(), '\n') - 1 }

// list writes on one line what fits there. Else each table or list gets a line, and scalars fill theirs.
func (p *printer) list(v *Value, indent string) {
	scalars := !slices.ContainsFunc(v.Items, func(item *Value) bool { return item.Kind <= List })
	if scalars && len(v.Items) <= 3 || p.column()+length(v, width) <= width {
		p.WriteByte('[')
		for i, item := range v.Items {
			p.separate(i)
			p.value(item, indent)
		}
		p.WriteByte(']')
		return
	}
	p.WriteByte('[')
	for i, item := range v.Items {
		if i == 0 || !scalars || p.column()+len(item.Text)+2 > width {
			p.WriteString("\n " + indent)
		}
		p.WriteByte(' ')
		p.value(item, indent+"  ")
		p.WriteByte(',')
	}
	p.WriteString("\n" + indent + "]")
}

// length is about how long a value is on one line. It stops counting past most.
func length(v *Value, most int) int {
	n := len(v.Text)
	for _, item := range v.Items {
		if n > most {
			break
		}
		if n += length(item, most) + len(", "); v.Kind == Table {
			n += len(item.Key) + len(" = ")
		}
	}
	return n
}

// Key returns a key as TOML writes it: bare if it can be, else quoted.
func Key(name string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if name != "" && strings.Trim(name, bare) == "" {
		return name
	}
	return quote(name)
}

func quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String() + `"`
}
