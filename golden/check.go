package golden

import (
	"errors"
	"io/fs"
	"os"

	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// Options adjusts a [Check]. The zero value wants every bit equal, and writes nothing.
type Options struct {
	// Tolerances lets numbers differ, by the name of a field ("pos.z") or of its group ("pos").
	Tolerances map[string]float64
	// Update keeps the new rows as they go by, so that [Check.Approve] can make them the golden.
	Update bool
}

// Result is how a run compares with its golden.
type Result struct {
	// Difference counts the rows compared, and says where they part and how far.
	replay.Difference
	// Finding is nil if the golden accepts the run. A golden that is missing, empty, cut off or damaged accepts none.
	Finding *sim.Finding
}

// Check compares the rows of one run with a golden, in memory that doesn't grow with their number. Give it rows in
// order of time, then call Finish. It is not safe for concurrent use.
type Check struct {
	matcher matcher
	writer  *writer
	rows    int64
	result  *Result
}

// NewCheck starts a comparison with the golden at path, or with the compressed one if there is none. It fails only if
// the file can't be opened or has a newer format. Defer Close as soon as you have it.
func NewCheck(path string, options Options) (*Check, error) {
	c := &Check{}
	c.matcher.comparer.Tolerances = options.Tolerances
	if options.Update {
		c.writer = &writer{path: path}
	}
	err := c.matcher.open(path)
	if errors.Is(err, errNewer) || errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	return c, nil
}

// WriteRow compares one row.
func (c *Check) WriteRow(row *sim.Row) error {
	c.rows++
	c.matcher.add(row)
	if c.writer != nil {
		return c.writer.add(row)
	}
	return nil
}

// Write compares the rows of one tick, which makes a check a [recorder.Sink].
func (c *Check) Write(e *recorder.Entry) error {
	for i := range e.Rows {
		if err := c.WriteRow(&e.Rows[i]); err != nil {
			return err
		}
	}
	return nil
}

// Finish ends the run. It fails if there was no row, since that would be a test of nothing.
func (c *Check) Finish() (Result, error) {
	if c.rows == 0 {
		return Result{}, errors.New("the run gave no row to compare with a golden")
	}
	if c.result == nil {
		result := c.matcher.finish()
		c.result = &result
	}
	return *c.result, nil
}

// Approve replaces the golden with the run's rows, all at once. If the golden accepts the run, even just within its
// tolerances, it is left alone. It needs [Options.Update].
func (c *Check) Approve() error {
	if c.writer == nil {
		return errors.New("a golden can be approved only with the option Update")
	}
	if result, err := c.Finish(); err != nil || result.Finding == nil {
		return err
	}
	return c.writer.commit()
}

// Close releases the files, and throws away rows that were not approved.
func (c *Check) Close() error {
	c.matcher.close()
	if c.writer != nil {
		return c.writer.close()
	}
	return nil
}

// Path returns the file that holds the golden named path: the compressed one if only that exists, and else path.
func Path(path string) string {
	if _, err := os.Lstat(path); err != nil {
		if _, err := os.Lstat(path + compressedSuffix); err == nil {
			return path + compressedSuffix
		}
	}
	return path
}
