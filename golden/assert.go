package golden

import (
	"flag"
	"fmt"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/retick/retick/sim"
)

// Updating reports whether go test was asked to update goldens, by GOLDIE_UPDATE=1 or by goldie's flag -update.
func Updating() bool { return flag.Lookup("update").Value.String() == "true" }

// Assert fails the test unless the rows, in order of time, are accepted by testdata/golden/NAME.golden. While
// [Updating], it approves them instead.
func Assert(t testing.TB, name string, rows []sim.Row, options Options) {
	t.Helper()
	// goldie names the file and owns the switch. Its own update would rewrite, in place, even a file that is accepted.
	path := goldie.New(t, goldie.WithFixtureDir("testdata/golden")).GoldenFileName(t, name)
	options.Update = options.Update || Updating()
	if err := assert(path, rows, options); err != nil {
		t.Error(err)
	}
}

func assert(path string, rows []sim.Row, options Options) error {
	check, err := NewCheck(path, options)
	if err != nil {
		return err
	}
	defer check.Close()
	for i := range rows {
		if err := check.WriteRow(&rows[i]); err != nil {
			return err
		}
	}
	if options.Update {
		return check.Approve()
	}
	result, err := check.Finish()
	f := result.Finding
	if err != nil || f == nil {
		return err
	}
	what := f.Message
	if f.Node != "" {
		what = f.String()
	}
	return fmt.Errorf("%s: %s\n%s\nto approve the new rows: GOLDIE_UPDATE=1 go test -count=1", path, what, f.Cause+f.Then)
}
