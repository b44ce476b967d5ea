// Package output keeps a mistyped command from costing anyone a file: no output replaces an input, or a file of another
// kind. Check each path before the work that is to fill it.
package output

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Kind is a kind of file that a command writes.
type Kind struct {
	// noun has its article, and subject, which may be empty, its verb.
	noun, subject string
	// extensions are those of the kind, the usual one first.
	extensions []string
	// own matches the start of a file that retick wrote, which may be replaced whatever its name. foreign matches that of
	// one that has the extension and is something else. Either may be nil.
	own, foreign *regexp.Regexp
}

var (
	ownPage = regexp.MustCompile(`· retick</title>`)
	ownRows = regexp.MustCompile(`^(\{"node":|.{0,4}node\W+tick\W+time\W+entity\W+role)`)
	// table matches a player's input or another engine's log, neither of which can be made again.
	table  = regexp.MustCompile(`[,;\t]`)
	markup = regexp.MustCompile(`<[a-zA-Z]`)
)

// The kinds.
var (
	Page      = Kind{"a page", "the page is", []string{".html", ".htm"}, ownPage, nil}
	Index     = Kind{"a report's index", "", []string{".html"}, ownPage, markup}
	JUnit     = Kind{"a JUnit report", "", []string{".xml"}, regexp.MustCompile(`<testsuite`), markup}
	Summary   = Kind{"a summary", "", []string{".md"}, regexp.MustCompile(`^\s*## \w+: retick `), regexp.MustCompile(`\S`)}
	Rows      = Kind{"a rows file", "the rows are", []string{".jsonl", ".csv", ".ndjson"}, ownRows, table}
	Scenario  = Kind{"a scenario", "", []string{".toml"}, regexp.MustCompile(`(?m)^\s*seconds\s*=`), regexp.MustCompile(`(?m)^[^#\n]*=`)}
	Result    = Kind{"a result", "", []string{".json"}, regexp.MustCompile(`^\{\s*"findings":`), regexp.MustCompile(`\S`)}
	Recording = Kind{noun: "a recording", extensions: []string{".rtk"}}
	// Appended is a text file that is only added to, and so loses nothing.
	Appended = Kind{noun: "a text file", extensions: []string{".log"}, own: regexp.MustCompile(``)}
)

// reserved are the extensions that would make retick take a new file for something else.
var reserved = []string{".toml", ".rtk", ".golden", ".zst"}

// Check returns why the file that a flag names must not be written, or nil. An empty path passes, as do a pipe and a
// device, which are written through.
func (k Kind) Check(flag, path string, inputs ...string) error {
	info, missing := os.Stat(path)
	if path == "" || missing == nil && !info.Mode().IsRegular() {
		return nil
	}
	for _, input := range inputs {
		if missing != nil {
			break
		}
		if read, err := os.Stat(input); err == nil && os.SameFile(info, read) {
			return fmt.Errorf("%s would replace %s: %[2]s is what %s made from, so name another file", flag, input, cmp.Or(k.subject, "it is"))
		}
	}
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	ext := strings.ToLower(filepath.Ext(target))
	named := slices.Contains(k.extensions, ext)
	switch {
	case missing == nil && info.Size() > 0 && !k.holds(start(path), named):
		return fmt.Errorf("%s would replace %s, which is not %s that retick wrote: name a new file, ending in %s", flag, path, k.noun, k.extensions[0])
	case !named && slices.Contains(reserved, ext):
		return fmt.Errorf("%s is not the name of %s: end it in %s", path, k.noun, k.extensions[0])
	}
	return nil
}

func (k Kind) holds(start []byte, named bool) bool {
	return k.own != nil && k.own.Match(start) || named && (k.foreign == nil || !k.foreign.Match(start))
}

func start(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil // then only its name tells
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, 4096))
	return data
}
