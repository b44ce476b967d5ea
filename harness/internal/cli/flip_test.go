package cli_test

import (
	"os"
	"path/filepath"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"
)

// flip changes one bit, some percent of the way through each file that matches a pattern.
func flip(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: flip PATTERN PERCENT")
	}
	percent, err := strconv.Atoi(args[1])
	ts.Check(err)
	paths, _ := filepath.Glob(ts.MkAbs(args[0]))
	if len(paths) == 0 {
		ts.Fatalf("no file matches %s", args[0])
	}
	for _, path := range paths {
		data := []byte(ts.ReadFile(path))
		data[(len(data)-1)*percent/100] ^= 1
		ts.Check(os.WriteFile(path, data, 0o666))
	}
}
