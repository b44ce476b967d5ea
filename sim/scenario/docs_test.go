package scenario

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/tools/docpage"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

const keysIntroduction = `[Scenarios](scenarios.md) describes the format and its limits. Units are centimetres, seconds and degrees, with Z up.
A **bold** key is required, and a key with no default is zero, false or empty. Names in capitals are the game's to choose.
A list whose entries have a time must be in order of time, except for events.`

func TestTheListOfKeysIsCurrent(t *testing.T) {
	game := &sim.Game{
		Inputs: []sim.Setting{{Name: "INPUT", Doc: "one of the game's own inputs; each starts at its default"}},
		Events: []sim.EventKind{"KIND"},
	}
	page := docpage.New(t, "Scenario keys", "the tables of package scenario", "./sim/scenario")
	page.Paragraph(keysIntroduction)
	page.Table([]string{"value", "written as"}, [][]string{
		{"time", fmt.Sprintf("seconds, from 0 to %v, rounded to the nearest nanosecond", maxTime.Seconds())},
		{"point", "`[x, y, z]`, each within ±" + docpage.Number(maxCoordinate)},
		{"range", "`[least, most]`, both included; `-inf` and `inf` leave a side open"},
		{"name", fmt.Sprintf("1 to %d bytes of printable UTF-8, in quotes", maxName)},
		{"text", fmt.Sprintf("1 to %d bytes of UTF-8, in quotes", maxProse)},
		{"path", "absolute, or relative to the scenario; both `/` and `\\` separate folders"},
	})
	page.Paragraph("## The match\n\nThe keys that are not tables come before the file's first `[header]`.")
	writeKeys(t, page, nil, schema{game, &files{}}.scenario().form().keys)
	page.Check(t, "../../docs/reference/scenario-keys.md")
}

// writeKeys writes a table's keys, and then a section for each that holds a table.
func writeKeys(t *testing.T, page *docpage.Page, path []string, keys []keyForm) {
	var rows [][]string
	for _, k := range keys {
		if k.meaning == "" {
			t.Errorf("the key %s of %v has no meaning", k.name, path)
		}
		name, values := "`"+k.name+"`", describe(k.form)
		if k.name == "INPUT" {
			values = "as the game declares"
		}
		if len(innerKeys(k.form)) > 0 {
			name = fmt.Sprintf("[%s](#%s)", name, strings.ToLower(strings.Join(append(path, k.name), "-")))
		}
		if k.required {
			name = "**" + name + "**"
		}
		rows = append(rows, []string{name, asCode(values), asCode(defaultOf(k)), asCode(k.meaning)})
	}
	page.Table([]string{"key", "value", "default", "meaning"}, rows)
	for _, k := range keys {
		if inner := innerKeys(k.form); len(inner) > 0 {
			page.Paragraph("%s %s", strings.Repeat("#", min(len(path), 1)+2), strings.Join(append(path, k.name), " "))
			page.Paragraph("%s%s.", strings.ToUpper(k.meaning[:1]), asCode(k.meaning[1:]))
			page.Paragraph("%s", howToWrite(path, k))
			writeKeys(t, page, append(path, k.name), inner)
		}
	}
}

func howToWrite(path []string, k keyForm) string {
	switch {
	case len(path) == 0 && k.item != nil:
		return fmt.Sprintf("Write each under `[[%[1]s]]`, or all as `%[1]s = [{…}, {…}]`.", k.name)
	case len(path) == 0:
		return fmt.Sprintf("Write it under `[%[1]s]`, or as `%[1]s = {…}`.", k.name)
	case k.item != nil:
		return fmt.Sprintf("In `%s`, write it as `%s = [{…}, {…}]`.", path[len(path)-1], k.name)
	}
	return fmt.Sprintf("In `%s`, write it as `%s = {…}`.", path[len(path)-1], k.name)
}

func innerKeys(f form) []keyForm {
	if f.item != nil {
		return f.item.keys
	}
	return f.keys
}

func describe(f form) string {
	switch {
	case f.words != "" && f.item != nil && f.item.bounded:
		return f.words + ", each " + describe(*f.item)
	case f.words != "":
		return f.words
	case f.item != nil && len(f.item.keys) > 0:
		return "up to " + count(f.most) + " tables"
	case f.item != nil && slices.Contains([]string{"name", "point", "text"}, f.item.words):
		return "a list of up to " + count(f.most) + " " + f.item.words + "s"
	case f.item != nil:
		return "a list of up to " + count(f.most) + " entries, each " + describe(*f.item)
	case !f.bounded:
		return "table"
	case f.least == -f.most:
		return "±" + docpage.Number(f.most)
	}
	return docpage.Number(f.least) + " to " + docpage.Number(f.most)
}

func count(n float64) string {
	if fraction, exponent := math.Frexp(n); fraction == 0.5 && n > 1e4 {
		return "2" + strings.Map(func(c rune) rune { return []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")[c-'0'] }, fmt.Sprint(exponent-1))
	}
	return docpage.Number(n)
}

func defaultOf(k keyForm) string {
	var initial string
	if v := k.initial; v != nil && !k.required && (v.Kind == tomltree.Bool && v.Text == "true" || v.Kind == tomltree.Number && v.Float() != 0) {
		initial = v.Text
	}
	return cmp.Or(k.fallback, initial)
}

var literal = regexp.MustCompile("`[^`]*`|" + `"[^"]*"|\[\w+(, \w+)+\]`)

// asCode sets strings and lists in code type.
func asCode(text string) string {
	return literal.ReplaceAllStringFunc(text, func(s string) string { return "`" + strings.Trim(s, "`") + "`" })
}
