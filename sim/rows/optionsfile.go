package rows

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/retick/retick/internal/textfile"
)

const maxOptionsBytes = 16 << 10

// LoadOptions reads options from a TOML file. Its keys are those of [Options.Set], and a key that takes pairs is a table:
//
//	engine = "unity"
//	column = {time = "Clock", pos = "Where"}
//	offset = {a = -0.25}
func LoadOptions(path string) (Options, error) {
	text, err := textfile.Read(path, maxOptionsBytes)
	if err != nil {
		return Options{}, err
	}
	return parseOptions(text, path)
}

func parseOptions(text []byte, path string) (options Options, err error) {
	var document map[string]any
	if err := toml.Unmarshal(text, &document); err != nil {
		var line int
		if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = placed.Position()
		}
		return options, textfile.At(path, line, err)
	}
	keys := slices.Sorted(maps.Keys(document))
	if _, ok := document["engine"]; ok {
		keys = slices.Insert(keys, 0, "engine") // first, since the others adjust it
	}
	for i, key := range keys {
		if key == "engine" && i > 0 {
			continue
		}
		for _, value := range optionValues("", document[key]) {
			if err := options.Set(strings.ReplaceAll(key, "_", "-"), value); err != nil {
				return options, textfile.At(path, lineOfKey(text, key), err)
			}
		}
	}
	return options, nil
}

// optionValues spells a table as NAME=VALUE pairs. An unquoted name with dots arrives as tables in tables.
func optionValues(name string, value any) (values []string) {
	pairs, isTable := value.(map[string]any)
	switch {
	case !isTable && name == "":
		return []string{fmt.Sprint(value)}
	case !isTable:
		return []string{fmt.Sprint(name[1:], "=", value)}
	}
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		values = append(values, optionValues(name+"."+key, pairs[key])...)
	}
	return values
}

func lineOfKey(text []byte, key string) int {
	pattern, err := regexp.Compile(`(?m)^[ \t\["']*` + regexp.QuoteMeta(key))
	if err != nil {
		return 0
	}
	found := pattern.FindIndex(text)
	if found == nil {
		return 0
	}
	return 1 + strings.Count(string(text[:found[0]]), "\n")
}
