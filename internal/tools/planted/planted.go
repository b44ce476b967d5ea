// Package planted lists realistic bugs for the reference game, and builds programs with one of them in it. The source
// is never touched: the patched file goes to the compiler as an overlay.
package planted

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Bug is one patch to the reference game.
type Bug struct {
	Name string
	// Step is the step of a trace in which it acts, and About what goes wrong.
	Step, About string
	// In File, a path from the module's root, the one occurrence of Old becomes New.
	File, Old, New string
}

// Each file is a set of bugs, named after it.
//
//go:embed *.toml
var sets embed.FS

// Sets returns the names of the project's sets of bugs.
func Sets() (names []string) {
	files, _ := sets.ReadDir(".") // an embedded folder can always be read
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".toml"))
	}
	return names
}

// Load returns the bugs of the sets, each of which is one of [Sets] or the path of a file in their format.
func Load(names ...string) (all []Bug, err error) {
	for _, name := range names {
		var data []byte
		if slices.Contains(Sets(), name) {
			data, err = sets.ReadFile(name + ".toml")
		} else if data, err = os.ReadFile(name); err != nil {
			err = fmt.Errorf("%w; the project's sets are %s", err, strings.Join(Sets(), ", "))
		}
		if err != nil {
			return nil, err
		}
		if all, err = appendBugs(all, data); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return all, nil
}

// A bug's name becomes that of its program and its scenario.
var plainName = regexp.MustCompile(`^\w[\w.-]*$`)

func appendBugs(all []Bug, data []byte) ([]Bug, error) {
	var file struct{ Bug []Bug }
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&file); err != nil {
		return nil, err
	}
	for _, bug := range file.Bug {
		switch {
		case !plainName.MatchString(bug.Name) || bug.File == "" || bug.Old == bug.New:
			return nil, fmt.Errorf("bug %q needs a name of letters, digits and dashes, a file, and a new text that differs from the old", bug.Name)
		case slices.ContainsFunc(all, func(other Bug) bool { return other.Name == bug.Name }):
			return nil, fmt.Errorf("there are two bugs named %q", bug.Name)
		}
		all = append(all, bug)
	}
	return all, nil
}
