package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/output"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/recorder/store"
)

type recordFlags struct {
	name, out   string
	force, lean bool
	labels      []string
	keyframes   time.Duration
}

type recordResult struct {
	verdict
	// Recording is the SOURCE that names what was recorded.
	Recording string  `json:"recording"`
	Seconds   float64 `json:"seconds"`
	Replay    string  `json:"replay"`
}

func recordCommand(a *app) *cobra.Command {
	flags := recordFlags{keyframes: source.Keyframes}
	cmd := &cobra.Command{
		Use:   "record SCENARIO --name NAME",
		Short: "Run a scenario and keep its recording",
		Long: `Do what run does, and keep the recording: in the store, or with --out in a file.
A match with findings is kept too; after an error or Ctrl-C nothing is. A short match gets a keyframe halfway through.`,
		Example: a.examples("record match.toml --name monday --label map=docks", "record match.toml --out match.rtk"),
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("name") && !cmd.Flags().Changed("out") {
				return errors.New("say where to keep it: --name NAME for the store, or --out FILE.rtk")
			}
			r, err := a.record(cmd.Context(), args[0], flags)
			if err != nil {
				return orForce(err)
			}
			return a.show(r, r.print)
		},
	}
	cmd.Flags().StringVar(&flags.name, "name", "", "keep it in the store as `NAME`")
	cmd.Flags().StringVar(&flags.out, "out", "", "write it to `FILE.rtk`, and not to the store")
	cmd.Flags().BoolVar(&flags.force, "force", false, "replace a recording of the same name")
	cmd.Flags().BoolVar(&flags.lean, "lean", false, "keep hashes in place of rows and outgoing packets")
	cmd.Flags().StringArrayVar(&flags.labels, "label", nil, "attach a `KEY=VALUE`; repeatable")
	cmd.Flags().Var((*seconds)(&flags.keyframes), "keyframes", "save each node's state every `T` seconds")
	cmd.MarkFlagsMutuallyExclusive("name", "out")
	return cmd
}

func (a *app) record(ctx context.Context, path string, flags recordFlags) (*recordResult, error) {
	if flags.keyframes <= 0 {
		return nil, errors.New("--keyframes must be more than 0")
	}
	src, err := a.opener().OpenScenario(path)
	if err != nil {
		return nil, err
	}
	labels, err := parseLabels(flags.labels)
	if err != nil {
		return nil, err
	}
	bar := a.matchBar(src)
	defer bar.Close()
	judged, err := src.Record(ctx, flags.keyframes, func(header *recorder.Header) (source.Writer, error) {
		header.Labels, header.Lean = labels, flags.lean
		return a.createRecording(header, flags)
	}, bar)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(flags.name, flags.out)
	// The overrides are in the recording now.
	plain := app{Config: a.Config, store: a.store}
	return &recordResult{
		verdict: a.newVerdict(path, judged, "run", path), Recording: name,
		Seconds: finding.Seconds(src.Scenario.Duration), Replay: plain.command("replay", name),
	}, nil
}

func (a *app) createRecording(header *recorder.Header, flags recordFlags) (source.Writer, error) {
	switch {
	case flags.out != "" && !source.IsRecordingFile(flags.out):
		return nil, fmt.Errorf("--out %s must end in .rtk, or it would be taken for a name in the store", flags.out)
	case flags.out != "":
		if err := output.Recording.Check("--out", flags.out); err != nil {
			return nil, err
		}
		return rtk.Create(flags.out, header, rtk.Options{Force: flags.force})
	case source.IsRecordingFile(flags.name) || source.KindOf(flags.name) != source.Recording:
		return nil, fmt.Errorf("--name %s would be taken for a file: leave out the extension, or use --out", flags.name)
	}
	st, err := a.opener().Store()
	if err != nil {
		return nil, err
	}
	return st.Create(flags.name, header, store.Options{Force: flags.force})
}

func parseLabels(pairs []string) (map[string]string, error) {
	labels := map[string]string{}
	for _, pair := range pairs {
		key, value, found := strings.Cut(pair, "=")
		if !found || key == "" {
			return nil, fmt.Errorf("--label %q must be KEY=VALUE", pair)
		}
		if old, given := labels[key]; given && old != value {
			return nil, fmt.Errorf("--label %s is given twice", key)
		}
		labels[key] = value
	}
	return labels, nil
}

func (r *recordResult) print(w io.Writer) {
	r.verdict.print(w)
	fmt.Fprintf(w, "recorded %v s as %s; replay it with: %s\n", r.Seconds, r.Recording, r.Replay)
}
