package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/internal/atomicfile"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/sim/rows"
)

// rowsFile is the file of --dump, which appears whole or not at all. Nil stands for none.
type rowsFile struct {
	file   *atomicfile.File
	writer *rows.Writer
}

// createRowsFile starts the file for the rows of a source.
func createRowsFile(path string, src *source.Source) (*rowsFile, error) {
	if path == "" {
		return nil, nil
	}
	// Swapped arguments must not cost anyone a scenario or a recording.
	if kind := source.KindOf(path); kind == source.Scenario || kind == source.Golden || strings.EqualFold(filepath.Ext(path), ".rtk") {
		return nil, fmt.Errorf("%s is not the name of a rows file: end it in .jsonl or .csv", path)
	}
	if src.Reads(path) {
		return nil, fmt.Errorf("%s is what the rows are made from, so it can't be replaced by them: name another file", path)
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	format, _ := rows.FormatOf(path)
	return &rowsFile{file, rows.NewWriter(file, format)}, nil
}

func (f *rowsFile) sinks() []recorder.Sink {
	if f == nil {
		return nil
	}
	return []recorder.Sink{source.EachRow(f.writer.Write)}
}

func (f *rowsFile) Commit() error {
	if f == nil {
		return nil
	}
	if err := f.writer.Flush(); err != nil {
		return err
	}
	return f.file.Commit()
}

func (f *rowsFile) Close() error {
	if f == nil {
		return nil
	}
	return f.file.Close()
}
