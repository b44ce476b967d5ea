package cli

import (
	"github.com/retick/retick/harness/internal/output"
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
func createRowsFile(flag, path string, src *source.Source) (*rowsFile, error) {
	if path == "" {
		return nil, nil
	}
	if err := output.Rows.Check(flag, path, src.Files()...); err != nil {
		return nil, err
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
