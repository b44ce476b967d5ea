package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/rows"
)

type dumpFlags struct {
	window       window
	logs         logFlags
	node, entity string
	format, out  string
}

func dumpCommand(a *app) *cobra.Command {
	var flags dumpFlags
	cmd := &cobra.Command{
		Use:   "dump SOURCE...",
		Short: "Print the rows of a source",
		Long: `Print rows in order of time: those that a recording or a golden holds, those that a scenario gives, or those of
the rows files of one match, merged and turned into retick's units.

It reads any game's recordings, but a lean one must be replayed, which takes its own game.`,
		Example: a.examples("dump monday --node server --entity a --from 2 --to 3", "dump corpus/first.toml --out rows.csv", "dump server.csv --engine unity"),
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			if err := flags.window.check(cmd); err != nil {
				return err
			}
			src, err := a.openRows(cmd.Context(), names, &flags.logs, job.OpenOptions{})
			if err != nil {
				return err
			}
			defer src.Close()
			if len(a.sets) > 0 && src.Kind != source.Scenario {
				return fmt.Errorf("dump prints %s as it is, so --set has nothing to change: try replay --dump", src.Name)
			}
			// The rows have standard output to themselves.
			defer func() { remarks(source.Remarks(src)).printRemarks(a.Stderr) }()
			return a.dump(cmd.Context(), src, &flags)
		},
	}
	cmd.Flags().StringVar(&flags.node, "node", "", "only the rows of the node `N`")
	cmd.Flags().StringVar(&flags.entity, "entity", "", "only the rows of the entity `E`")
	cmd.Flags().StringVar(&flags.format, "format", "jsonl", "print rows in this `FORMAT`: jsonl or csv")
	cmd.Flags().StringVar(&flags.out, "out", "", "write the rows to `FILE`: CSV if it ends in .csv, else JSON Lines")
	cmd.MarkFlagsMutuallyExclusive("format", "out")
	flags.window.addFlags(cmd)
	flags.logs.addFlags(cmd)
	return cmd
}

func (a *app) dump(ctx context.Context, src *source.Source, flags *dumpFlags) error {
	format, known := rows.FormatOf("." + flags.format)
	switch {
	case !known:
		return fmt.Errorf("--format must be jsonl or csv, not %q", flags.format)
	case flags.out != "":
		return a.dumpToFile(ctx, src, flags)
	case a.json && format == rows.CSV:
		return errors.New("--json and --format csv ask for different things")
	case a.json:
		return a.dumpAsObject(ctx, src, flags)
	}
	writer := rows.NewWriter(a.Stdout, format)
	_, err := flags.each(ctx, src, writer.Write)
	return errors.Join(err, writer.Flush())
}

// each visits the rows asked for. Having none is an error, since it most often comes from a misspelt name.
func (f *dumpFlags) each(ctx context.Context, src *source.Source, visit func(*sim.Row) error) (n int64, err error) {
	err = src.Entries(ctx, replay.Options{Node: f.node, From: f.window.From, To: f.window.To}, source.EachRow(func(row *sim.Row) error {
		if f.entity != "" && row.Entity != f.entity {
			return nil
		}
		n++
		return visit(row)
	}))
	if err == nil && n == 0 {
		err = fmt.Errorf("%s has no row of the node, entity and time asked for", src.Name)
	}
	return n, err
}

func (a *app) dumpToFile(ctx context.Context, src *source.Source, flags *dumpFlags) error {
	file, err := createRowsFile("--out", flags.out, src)
	if err != nil {
		return err
	}
	defer file.Close()
	n, err := flags.each(ctx, src, file.writer.Write)
	if err != nil {
		return err
	}
	if err := file.Commit(); err != nil {
		return err
	}
	r := struct {
		outcome
		File string `json:"file"`
		Rows int64  `json:"rows"`
	}{File: flags.out, Rows: n}
	return a.show(r, func(w io.Writer) { fmt.Fprintf(w, "wrote %s to %s\n", count(n, "row"), flags.out) })
}

// dumpAsObject streams the one object that --json promises.
func (a *app) dumpAsObject(ctx context.Context, src *source.Source, flags *dumpFlags) error {
	out := bufio.NewWriter(a.Stdout)
	line := []byte(`{"findings": [], "rows": [` + "\n")
	n, err := flags.each(ctx, src, func(row *sim.Row) error {
		line = rows.AppendJSON(line, row)
		_, err := out.Write(line)
		line = append(line[:0], ",\n"...)
		return err
	})
	if a.shown = n > 0; !a.shown {
		return err
	}
	fmt.Fprint(out, "\n]")
	if err != nil {
		message, _ := json.Marshal(err.Error()) // text always can be
		fmt.Fprintf(out, `, "error": %s`, message)
	}
	fmt.Fprintln(out, "}")
	return errors.Join(err, out.Flush())
}
