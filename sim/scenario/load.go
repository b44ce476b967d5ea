// Package scenario loads, checks, overrides and writes scenarios: the TOML files that describe a match.
//
// What a file may say depends on the game, which declares its settings, inputs, events and the kinds of level that it
// accepts. Every error names the file, the line and the cause. docs/reference/scenarios.md describes the format, and
// scenario-keys.md beside it, which is generated from the tables here, lists every key.
package scenario

import (
	"unicode/utf8"

	"github.com/retick/retick/internal/textfile"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario/internal/tomltree"
)

// Load reads a scenario with the meshes, input files and traces that it names, checks it, and applies the sets as
// [Override] does.
func Load(path string, game *sim.Game, sets ...string) (*sim.Scenario, error) {
	return Loader{}.Load(path, game, sets...)
}

// Parse is [Load] for text in memory. The path names it in errors, and its folder is where relative paths start.
func Parse(path string, data []byte, game *sim.Game, sets ...string) (*sim.Scenario, error) {
	return Loader{}.parse(path, data, game, sets)
}

// Loader is [Load] with choices.
type Loader struct {
	// Encoding is that of the text files that have no byte order mark and no key to say so, such as "windows-1251". TOML
	// is UTF-8 by definition, so it applies to the scenario itself only if that isn't.
	Encoding string
}

// Load reads a scenario as [Load] does.
func (l Loader) Load(path string, game *sim.Game, sets ...string) (*sim.Scenario, error) {
	data, err := textfile.ReadRaw(path, tomltree.MaxBytes)
	if err != nil {
		return nil, err
	}
	return l.parse(path, data, game, sets)
}

func (l Loader) parse(path string, data []byte, game *sim.Game, sets []string) (*sim.Scenario, error) {
	encoding, err := textfile.EncodingOf(l.Encoding)
	if err != nil {
		return nil, err
	}
	if utf8.Valid(data) {
		encoding = textfile.Encoding{}
	}
	f := beside(path)
	data, f.encoding, f.usualEncoding = encoding.Clean(data), l.Encoding, l.Encoding
	sc, err := parse(path, data, schema{game, f}.scenario())
	if err != nil {
		return nil, err
	}
	if sc.About = tomltree.Comment(data); len(sets) == 0 {
		return sc, nil
	}
	return override(sc, game, f.usualEncoding, sets)
}

// LoadChecks reads the file beside a recording or a log, which may hold [[expect]], [rules], [tolerance] and
// known_failure. Unless sc is nil, the entities and nodes that it names must be in sc.
func LoadChecks(path string, sc *sim.Scenario) (sim.Checks, error) {
	data, err := textfile.Read(path, tomltree.MaxBytes)
	if err != nil {
		return sim.Checks{}, err
	}
	t := checksTable
	if sc != nil {
		c, _ := castOf(sc) // a clash of names is the scenario's fault, not this file's
		t.verify = func(checks *sim.Checks) error { return each("expect", checks.Expects, c.checkExpect) }
	}
	checks, err := parse(path, data, t)
	if err != nil {
		return sim.Checks{}, err
	}
	return *checks, nil
}

func parse[S any](path string, data []byte, t table[S]) (*S, error) {
	var s S
	root, err := tomltree.Parse(data)
	if err == nil {
		err = t.read(root, &s)
	}
	if err == nil {
		err = t.check(&s)
	}
	if err != nil {
		return nil, inFile(path, root, err)
	}
	return &s, nil
}
