package otherbuild

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/retick/retick/harness/internal/built"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim/rows"
)

// runOnce plays a case with the run command, which every release has.
func runOnce(ctx context.Context, program built.Program, file, rowsFile string) (*fuzz.Played, error) {
	result, err := built.Ask[struct {
		Findings finding.List
		Results  []struct{ Rules finding.Rules }
	}](ctx, program, "run", file, "--dump", rowsFile)
	if err != nil {
		// A scenario that it can't load is the only error that names the file.
		if ctx.Err() == nil && strings.Contains(err.Error(), file) {
			return nil, refusal(file, err.Error())
		}
		return nil, err
	}
	played := &fuzz.Played{}
	for _, f := range result.Findings {
		played.Findings = append(played.Findings, f.Finding)
	}
	for _, r := range result.Results {
		for _, rule := range append(r.Rules.With(props.Passed), r.Rules.With(props.Failed)...) {
			played.Checked = append(played.Checked, rule.Rule)
		}
	}
	reader, err := rows.Open(rows.Options{}, rowsFile)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return played, nil
		} else if err != nil {
			return nil, err
		}
		played.Rows = append(played.Rows, *row)
	}
}
