package golden

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Under -update -clean, any plain goldie assertion deletes the whole of testdata, with the scenarios, recordings and
// goldens in it. goldie has no option that spares a file, so the flag is kept off wherever there is such a file to lose.
func init() {
	clean := flag.Lookup("clean")
	guarded := guardedClean{clean.Value}
	clean.Value = guarded
	_ = guarded.Set(guarded.String()) // GOLDIE_CLEAN may have set it already, to a valid value
}

type guardedClean struct{ flag.Value }

func (guardedClean) IsBoolFlag() bool { return true }

// String is also called on the zero value, by the flag package's help.
func (c guardedClean) String() string {
	if c.Value == nil {
		return "false"
	}
	return c.Value.String()
}

func (c guardedClean) Set(value string) error {
	if err := c.Value.Set(value); err != nil || c.String() == "false" {
		return err
	}
	file := corpusFileIn("testdata")
	if file == "" {
		return nil
	}
	fmt.Fprintf(os.Stderr, "retick: -clean is ignored, since goldie would delete %s and all else in testdata; "+
		"to use -clean, keep the corpus in another folder\n", file)
	return c.Value.Set("false")
}

// corpusFileIn returns a scenario, recording or golden of retick's in or below a folder, or "".
func corpusFileIn(dir string) (found string) {
	_ = filepath.WalkDir(dir+"/", func(path string, _ fs.DirEntry, _ error) error { // what can't be read can't be deleted
		if slices.Contains([]string{".toml", ".rtk"}, strings.ToLower(filepath.Ext(path))) || isGolden(path) {
			found = path
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// isGolden tells retick's goldens from goldie's, which have the same ending.
func isGolden(path string) bool {
	if strings.HasSuffix(strings.TrimSuffix(path, compressedSuffix), ".golden") {
		for _, err := range Read(path) {
			return err == nil
		}
	}
	return false
}
