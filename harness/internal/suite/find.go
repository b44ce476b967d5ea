// Package suite runs a folder of cases against their goldens, rules and expectations. It is the core that both the
// test command and go test use.
package suite

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/internal/textfile"
)

const (
	goldenFolder = "golden"
	goldenSuffix = ".golden"
	// logOptionsSuffix names the file that says how to read a case's logs.
	logOptionsSuffix = ".log.toml"
	// maxScenario bounds a scenario that is searched for the names of its input files.
	maxScenario = 16 << 20
)

// Case is a scenario, a recording, or a scenario with the logs beside it.
type Case struct {
	// Name is the path from the corpus's folder, with forward slashes and without ".toml".
	Name string
	// Path is the scenario or recording.
	Path string
	Logs []string
}

// Golden returns where the case's golden is kept: in a folder beside the case, so that it is found from any root.
func (c Case) Golden() string {
	name := strings.TrimSuffix(filepath.Base(c.Path), ".toml")
	if len(c.Logs) > 0 {
		name += ".log"
	}
	return filepath.Join(filepath.Dir(c.Path), goldenFolder, name+goldenSuffix)
}

// label is what output calls the case.
func (c Case) label() string { return strings.TrimSuffix(filepath.ToSlash(c.Path), ".toml") }

// Corpus is the cases under a folder.
type Corpus struct {
	Root string
	// Cases are in order of name.
	Cases []Case
	// Orphans are the goldens and side files that belong to no case.
	Orphans []string
}

// ErrNoCases is the error for a folder with nothing to run.
var ErrNoCases = errors.New("no cases here: a case is a scenario (.toml) or a recording (.rtk)")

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
		c.Orphans = nil
	}
	if err != nil {
		return nil, err
	}
	if len(c.Cases) == 0 {
		return nil, fmt.Errorf("%s: %w", root, ErrNoCases)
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
		if isScenario(file) || filepath.Ext(file) == ".rtk" {
			k := Case{Name: prefix + strings.TrimSuffix(filepath.Base(file), ".toml"), Path: file, Logs: logs[file]}
			c.Cases = append(c.Cases, k)
			owned[k.Golden()], owned[source.SideFile(file)] = true, true
		}
	}
	goldens, _ := os.ReadDir(filepath.Join(dir, goldenFolder)) // with no such folder there are no orphans in it
	for _, entry := range goldens {
		files = append(files, filepath.Join(dir, goldenFolder, entry.Name()))
	}
	for _, file := range files {
		name := strings.TrimSuffix(file, ".zst")
		isGolden := strings.HasSuffix(name, goldenSuffix) && filepath.Dir(name) != filepath.Clean(dir)
		if (isGolden || strings.HasSuffix(name, source.SideSuffix)) && !owned[name] {
			c.Orphans = append(c.Orphans, filepath.ToSlash(file))
		}
	}
	return entries, nil
}

func isScenario(file string) bool {
	return filepath.Ext(file) == ".toml" && !strings.HasSuffix(file, source.SideSuffix) && !strings.HasSuffix(file, logOptionsSuffix)
}

// logsByScenario gives NAME.toml the rows files NAME.jsonl, NAME.csv, NAME.*.jsonl and NAME.*.csv.
func logsByScenario(files []string) map[string][]string {
	scenarios := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isScenario(file) })
	logs := map[string][]string{}
	for _, file := range files {
		if ext := filepath.Ext(file); ext != ".jsonl" && ext != ".csv" {
			continue
		}
		for stem := file; filepath.Ext(stem) != ""; {
			stem = strings.TrimSuffix(stem, filepath.Ext(stem))
			if slices.Contains(scenarios, stem+".toml") {
				if !isInput(file, scenarios) {
					logs[stem+".toml"] = append(logs[stem+".toml"], file)
				}
				break
			}
		}
	}
	return logs
}

// isInput reports whether a scenario gives this file as a value, which makes it a player's input and not a log.
func isInput(file string, scenarios []string) bool {
	name := filepath.Base(file)
	return filepath.Ext(file) == ".csv" && slices.ContainsFunc(scenarios, func(scenario string) bool {
		text, _ := textfile.Read(scenario, maxScenario) // loading it will report the fault
		return bytes.Contains(text, []byte(name+`"`)) || bytes.Contains(text, []byte(name+`'`))
	})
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
