// Package suite runs a folder of cases against their goldens, rules and expectations. It is the core that both the
// test command and go test use.
package suite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/process"
)

// logOptionsSuffix names the file that says how to read a case's logs.
const logOptionsSuffix = ".log.toml"

// Case is a scenario, a recording, or a scenario with the logs beside it.
type Case struct {
	// Name is the path from the corpus's folder, with forward slashes and without ".toml".
	Name string
	// Path is the scenario or recording.
	Path string
	Logs []string
}

// Golden returns where the case's golden is kept.
func (c Case) Golden() string { return source.GoldenPath(c.Path, len(c.Logs) > 0) }

// label is what output calls the case.
func (c Case) label() string { return strings.TrimSuffix(filepath.ToSlash(c.Path), ".toml") }

// Corpus is the cases under a folder.
type Corpus struct {
	Root string
	// Cases are in order of name.
	Cases []Case
	// Orphans are the goldens and side files that belong to no case.
	Orphans []string
	// Ignored says of each file or folder that looks meant as a case, or as part of one, why it is not run.
	Ignored []string
}

// ErrNoCases is the error for a folder with nothing to run.
var ErrNoCases = errors.New("no cases here: a case is a scenario (.toml), a recording (.rtk) or a move log (.moves.jsonl)")

// Find lists the cases in a folder and those below it, or the one case that root is. Finding none is an error.
func Find(root string) (*Corpus, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	c := &Corpus{Root: root}
	if info.IsDir() {
		err = c.walk(root, "")
	} else {
		c.Root = filepath.Dir(root)
		_, err = c.addFolder(c.Root, "")
		c.Cases = slices.DeleteFunc(c.Cases, func(k Case) bool { return k.Path != filepath.Clean(root) })
		stem := strings.TrimSuffix(filepath.ToSlash(filepath.Clean(root)), "toml")
		c.Orphans, c.Ignored = nil, slices.DeleteFunc(c.Ignored, func(note string) bool { return !strings.HasPrefix(note, stem) })
	}
	if err != nil {
		return nil, err
	}
	if len(c.Cases) == 0 {
		return nil, fmt.Errorf("%s: %w%s", root, ErrNoCases, strings.Join(append([]string{""}, c.Ignored...), "\n"))
	}
	slices.SortFunc(c.Cases, func(a, b Case) int { return cmp.Compare(a.Name, b.Name) })
	return c, nil
}

// walk skips the folders that the go command would, and follows no link to one, so it always ends.
func (c *Corpus) walk(dir, prefix string) error {
	entries, err := c.addFolder(dir, prefix)
	for _, entry := range entries {
		if err == nil && entry.IsDir() && entry.Name() != "node_modules" && !strings.HasPrefix(entry.Name(), "_") {
			err = c.walk(filepath.Join(dir, entry.Name()), prefix+entry.Name()+"/")
		}
	}
	return err
}

// addFolder adds the cases and orphans of one folder, and returns its entries.
func (c *Corpus) addFolder(dir, prefix string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") })
	var files []string
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	logs, owned := logsByScenario(files), map[string]bool{}
	for _, file := range files {
		if isScenario(file) || filepath.Ext(file) == ".rtk" || process.IsMoveLog(file) {
			k := Case{Name: prefix + strings.TrimSuffix(filepath.Base(file), ".toml"), Path: file, Logs: logs[file]}
			c.Cases = append(c.Cases, k)
			owned[k.Golden()], owned[source.SideFile(file)] = true, true
		}
	}
	c.noteIgnored(files, logs)
	goldens, _ := os.ReadDir(filepath.Join(dir, source.GoldenFolder)) // with no such folder there are no orphans in it
	for _, entry := range goldens {
		files = append(files, filepath.Join(dir, source.GoldenFolder, entry.Name()))
	}
	for _, file := range files {
		name := strings.TrimSuffix(file, ".zst")
		isGolden := strings.HasSuffix(name, source.GoldenSuffix) && filepath.Dir(name) != filepath.Clean(dir)
		if (isGolden || strings.HasSuffix(name, source.SideSuffix)) && !owned[name] {
			c.Orphans = append(c.Orphans, filepath.ToSlash(file))
		}
	}
	return entries, nil
}

func isScenario(file string) bool {
	return filepath.Ext(file) == ".toml" && !strings.HasSuffix(file, source.SideSuffix) && !strings.HasSuffix(file, logOptionsSuffix) &&
		!source.IsProfile(file)
}

// logsByScenario gives NAME.toml the rows files NAME.jsonl, NAME.csv, NAME.*.jsonl and NAME.*.csv.
func logsByScenario(files []string) map[string][]string {
	scenarios := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isScenario(file) })
	logs, isInput := map[string][]string{}, inputsOf(scenarios)
	for _, file := range files {
		if ext := filepath.Ext(file); ext != ".jsonl" && ext != ".csv" || process.IsMoveLog(file) {
			continue
		}
		for stem := file; filepath.Ext(stem) != ""; {
			stem = strings.TrimSuffix(stem, filepath.Ext(stem))
			if slices.Contains(scenarios, stem+".toml") {
				if filepath.Ext(file) != ".csv" || !isInput(file) {
					logs[stem+".toml"] = append(logs[stem+".toml"], file)
				}
				break
			}
		}
	}
	return logs
}

// inputsOf returns a test for whether one of the scenarios gives a file as a value, which makes that a player's input or
// a trace, and no log. It reads them once, when first asked.
func inputsOf(scenarios []string) func(file string) bool {
	named := sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, scenario := range scenarios {
			for _, path := range source.NamedBy(scenario) {
				names[filepath.Base(path)] = true
			}
		}
		return names
	})
	return func(file string) bool { return named()[filepath.Base(file)] }
}

// noteIgnored goes through the files of a folder, of which logs holds those that were taken, by scenario.
func (c *Corpus) noteIgnored(files []string, logs map[string][]string) {
	scenarios := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isScenario(file) })
	taken, isInput := slices.Concat(slices.Collect(maps.Values(logs))...), inputsOf(scenarios)
	for _, file := range files {
		var why string
		switch ext, owner := filepath.Ext(file), scenarioNamedLike(file, scenarios); {
		case isLinkToFolder(file):
			why = "it is a link to a folder, and those are not followed"
		case ext != strings.ToLower(ext) && (source.KindOf(file) == source.Scenario || source.IsRecordingFile(file)):
			why = "the name of a case ends in " + strings.ToLower(ext) + ", in lower case"
		case strings.HasSuffix(file, logOptionsSuffix) && logs[strings.TrimSuffix(file, logOptionsSuffix)+".toml"] == nil:
			why = "it is for reading logs, and its case has none"
		case strings.HasSuffix(file, source.SideSuffix) && owner != "" && !slices.Contains(files, strings.TrimSuffix(file, source.SideSuffix)+".rtk"):
			why = "it is for a recording, and a scenario keeps its checks in its own file"
		case source.KindOf(file) != source.Log || slices.Contains(taken, file) || isInput(file):
		case owner != "":
			stem := strings.TrimSuffix(filepath.Base(owner), ".toml")
			why = fmt.Sprintf("to be a log of %s, it must be named %[1]s.log.csv or %[1]s.log.jsonl, or with a node as %[1]s.NODE.csv", stem)
		case strings.Contains(strings.ToLower(filepath.Base(file)), ".log") || strings.EqualFold(ext, ".jsonl"):
			why = "a log needs a scenario of the same name beside it"
		}
		if why != "" {
			c.Ignored = append(c.Ignored, filepath.ToSlash(file)+" is not tested: "+why)
		}
	}
}

func isLinkToFolder(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.IsDir()
}

// scenarioNamedLike returns the scenario whose name a file's starts with, in any case, or "".
func scenarioNamedLike(file string, scenarios []string) string {
	for _, scenario := range scenarios {
		if strings.HasPrefix(strings.ToLower(file), strings.ToLower(strings.TrimSuffix(scenario, "toml"))) {
			return scenario
		}
	}
	return ""
}

// Notes names what was found in the corpus's folders and is not run.
func (c *Corpus) Notes() []string {
	notes := slices.Clone(c.Ignored)
	for _, orphan := range c.Orphans {
		notes = append(notes, orphan+" belongs to no case: delete it, or bring its case back")
	}
	return notes
}

// Only keeps the cases that a pattern matches: by name, by file name, or by a folder that holds them.
func (c *Corpus) Only(patterns ...string) error {
	if len(patterns) == 0 {
		return nil
	}
	keep := map[string]bool{}
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("the pattern %q: %w", pattern, err)
		}
		matched := false
		for _, k := range c.Cases {
			if k.matches(strings.TrimSuffix(pattern, "/")) {
				keep[k.Name], matched = true, true
			}
		}
		if !matched {
			return fmt.Errorf("no case in %s matches %q", c.Root, pattern)
		}
	}
	c.Cases = slices.DeleteFunc(c.Cases, func(k Case) bool { return !keep[k.Name] })
	return nil
}

func (c Case) matches(pattern string) bool {
	file := filepath.Base(c.Path)
	names := []string{file, strings.TrimSuffix(file, filepath.Ext(file)), c.label(), filepath.ToSlash(c.Path)}
	for name := c.Name; name != "."; name = path.Dir(name) {
		names = append(names, name)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		matched, _ := path.Match(pattern, name)
		return matched || name == pattern
	})
}
