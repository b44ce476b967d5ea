package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/process"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/recorder/store"
	"github.com/retick/retick/sim"
)

type fsckResult struct {
	outcome
	// Recordings are those that are sound.
	Recordings []listed `json:"recordings"`
	Salvaged   []listed `json:"salvaged,omitempty"`
	Into       string   `json:"salvaged_into,omitempty"`
	// Advice is the command that would salvage what was found damaged.
	Advice string `json:"-"`
}

func fsckCommand(a *app) *cobra.Command {
	var into string
	cmd := &cobra.Command{
		Use:   "fsck [FILE.rtk]",
		Short: "Check the store or a file for damage, and salvage what is left",
		Long: `Read every byte of the store, or of an .rtk file, and change none. Damage is a finding of the rule "damaged".

With --salvage, copy all that is sound into a new store; for a file, NEW may also be a
new .rtk file. After each lost stretch, a recording goes on from its next keyframe.`,
		Example: a.examples("fsck", "fsck --salvage rescued", "fsck crash.rtk --salvage rescued.rtk"),
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			r := &fsckResult{Recordings: []listed{}, Into: into}
			if entries, _ := os.ReadDir(into); len(entries) > 0 {
				return fmt.Errorf("--salvage makes a new store, and %s is not empty", into)
			}
			if len(args) == 0 {
				err = r.checkStore(a.store)
			} else {
				err = r.checkFile(args[0])
			}
			if err != nil {
				return err
			}
			if r.Advice = a.command("fsck", "--salvage", "rescued"); len(args) > 0 {
				r.Advice = a.command("fsck", args[0], "--salvage", "rescued.rtk")
			}
			return a.show(r, r.print)
		},
	}
	cmd.Flags().StringVar(&into, "salvage", "", "copy what is sound into a `NEW` store")
	return cmd
}

// damage is the finding for a fault in a store or a file.
func damage(name string, err error, command string) finding.List {
	message := strings.Replace(strings.TrimPrefix(err.Error(), name+": "), "damaged: ", "", 1)
	return finding.Of(name, command, sim.Finding{Rule: "damaged", Message: message})
}

func (r *fsckResult) addFaults(dir string, report *store.Report) {
	for _, fault := range report.Faults {
		r.Findings = append(r.Findings, damage(dir, fault.Err, "")...)
	}
}

func (r *fsckResult) checkStore(dir string) error {
	if source.IsRecordingFile(r.Into) {
		return fmt.Errorf("a store is salvaged into a new store, and %s names a file", r.Into)
	}
	report, err := store.Check(dir)
	if err != nil {
		return err
	}
	r.addFaults(dir, report)
	if r.Recordings = listings(report.Recordings); r.Into == "" {
		return nil
	}
	return withStore(r.Into, func(into *store.Store) error {
		if report, err = store.Salvage(dir, into); err == nil {
			r.addFaults(dir, report)
			r.Salvaged = listings(report.Recordings)
		}
		return err
	})
}

func withStore(dir string, use func(*store.Store) error) error {
	st, err := store.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(use(st), st.Close())
}

func (r *fsckResult) checkFile(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder: name a store with --store", path)
	}
	if process.IsMoveLog(path) {
		return fmt.Errorf("%s is a move log, which has no checksums: check reads all of it", path)
	}
	err := rtk.Check(path)
	if errors.Is(err, recorder.ErrDamaged) {
		r.Findings, err = damage(path, err, ""), nil
	} else if err == nil {
		r.Recordings = make([]listed, 1)
		r.Recordings[0], err = listFile(path)
	}
	if err != nil || r.Into == "" {
		return err
	}
	if err = r.salvageFile(path); errors.Is(err, recorder.ErrDamaged) {
		r.Findings, err = append(r.Findings, damage(path, err, "")...), nil
	}
	return err
}

func (r *fsckResult) salvageFile(path string) error {
	name, header := storedName(path), new(recorder.Header)
	summary, err := rtk.Salvage(path, func(rec recorder.Recording) error {
		if header = rec.Header(); source.IsRecordingFile(r.Into) {
			name = r.Into
			return rtk.Export(r.Into, rec, rtk.Options{})
		}
		return withStore(r.Into, func(into *store.Store) error { return into.Import(name, rec, store.Options{}) })
	})
	if err == nil {
		r.Salvaged = []listed{listingOf(name, header, summary)}
	}
	return err
}

func (r *fsckResult) print(w io.Writer) {
	for _, l := range r.Recordings {
		fmt.Fprintf(w, "ok   %s  %s\n", cell(l.Name), l.brief())
	}
	r.Findings.Print(w)
	for _, l := range r.Salvaged {
		fmt.Fprintf(w, "salvaged %s  %s\n", cell(l.Name), l.brief())
		if !l.Unfinished && !slices.ContainsFunc(l.perNode, func(n recorder.NodeSummary) bool { return n.From > 0 || n.Gaps > 0 }) {
			continue
		}
		for _, n := range l.perNode {
			fmt.Fprintf(w, "  %s  %.3f to %.3f s, %s, %s\n", cell(n.Name), n.From.Seconds(), n.To.Seconds(), count(n.Ticks, "tick"), count(n.Gaps, "gap"))
		}
	}
	switch {
	case len(r.Salvaged) > 0:
		fmt.Fprintf(w, "%s salvaged into %s\n", count(len(r.Salvaged), "recording"), r.Into)
	case r.Into != "":
		fmt.Fprintln(w, "nothing could be salvaged")
	case r.failed():
		fmt.Fprintf(w, "save what is left with: %s\n", r.Advice)
	default:
		fmt.Fprintf(w, "%s checked, no damage\n", count(len(r.Recordings), "recording"))
	}
}
