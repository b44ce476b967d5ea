package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/output"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/process"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/recorder/store"
)

// copyResult is the recording that an export or an import made.
type copyResult struct {
	outcome
	Recording listed `json:"recording"`
}

func (a *app) showCopy(verb string, l listed) error {
	return a.show(copyResult{Recording: l}, func(w io.Writer) {
		fmt.Fprintf(w, "%s %s: %s\n", verb, finding.Printable(l.Name), l.brief())
	})
}

// keptRecording is a recording in a file or a store.
type keptRecording interface {
	recorder.Recording
	Summary() recorder.Summary
}

// interruptible lets Ctrl-C stop whoever reads a recording.
type interruptible struct {
	keptRecording
	ctx context.Context
}

func (r interruptible) Scan(node string, from time.Duration) iter.Seq2[*recorder.Entry, error] {
	return func(yield func(*recorder.Entry, error) bool) {
		for entry, err := range r.keptRecording.Scan(node, from) {
			if err = cmp.Or(err, r.ctx.Err()); !yield(entry, err) || err != nil {
				return
			}
		}
	}
}

// orForce tells how to get past a name that is taken.
func orForce(err error) error {
	if errors.Is(err, fs.ErrExist) && !strings.Contains(err.Error(), "--force") {
		return fmt.Errorf("%w; --force replaces it", err)
	}
	return err
}

func exportCommand(a *app) *cobra.Command {
	var part window
	var options rtk.Options
	cmd := &cobra.Command{
		Use:   "export NAME FILE",
		Short: "Write a recording, or a part of it, to an .rtk file",
		Long: `Write a recording to one self-contained file, which appears whole or not at all.
With --from, each node starts at its last keyframe at or before that time. NAME may
itself be an .rtk file or a move log, to cut a part from it.`,
		Example: a.examples("export monday monday.rtk", "export monday glitch.rtk --from 61 --to 64"),
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := part.check(cmd); err != nil {
				return err
			}
			options.From, options.To = part.From, part.To
			if err := a.export(cmd.Context(), args[0], args[1], options); err != nil {
				return orForce(err)
			}
			l, err := listFile(args[1])
			if err != nil {
				return err
			}
			return a.showCopy("exported", l)
		},
	}
	part.addFlags(cmd)
	cmd.Flags().BoolVar(&options.Force, "force", false, "replace the file if it exists")
	cmd.Flags().BoolVar(&options.Format1, "format-1", false, "write a lean recording in the larger format that every release can read")
	return cmd
}

func (a *app) export(ctx context.Context, name, path string, options rtk.Options) error {
	if !source.IsRecordingFile(path) {
		return fmt.Errorf("%s must end in .rtk, or it would be taken for a name in the store", path)
	}
	if err := output.Recording.Check("export", path, name); err != nil {
		return err
	}
	if source.IsRecordingFile(name) {
		file, err := rtk.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return rtk.Export(path, interruptible{file, ctx}, options)
	}
	if process.IsMoveLog(name) {
		log, err := process.OpenMoveLog(name)
		if err != nil {
			return err
		}
		return rtk.Export(path, interruptible{log, ctx}, options)
	}
	st, err := a.opener().Store()
	if err != nil {
		return err
	}
	rec, err := st.Recording(name)
	if err != nil {
		return err
	}
	return rtk.Export(path, interruptible{rec, ctx}, options)
}

func importCommand(a *app) *cobra.Command {
	var name string
	var force bool
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Copy an .rtk file into the store",
		Long: `Check all of an .rtk file, and copy it into the store under the file's name without its
extension. If anything fails, the store stays as it was.`,
		Example: a.examples("import glitch.rtk", "import glitch.rtk --name ticket-412 --force"),
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			l, err := a.importFile(cmd.Context(), args[0], cmp.Or(name, storedName(args[0])), force)
			if err != nil {
				return orForce(err)
			}
			return a.showCopy("imported", l)
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "keep it as `NAME`")
	cmd.Flags().BoolVar(&force, "force", false, "replace a recording of the same name")
	return cmd
}

// storedName is the name that a file takes in a store.
func storedName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

func (a *app) importFile(ctx context.Context, path, name string, force bool) (listed, error) {
	if !source.MayBeStored(name) {
		return listed{}, fmt.Errorf("the name %s would be taken for a file: give --name without an extension", name)
	}
	if kind := source.KindOf(path); kind != source.Recording {
		return listed{}, fmt.Errorf("%s is a %s, and only a recording (.rtk) can be imported", path, kind)
	}
	if process.IsMoveLog(path) {
		return listed{}, fmt.Errorf("%s is a move log: export it to an .rtk file, and import that", path)
	}
	file, err := rtk.Open(path)
	if err != nil {
		return listed{}, err
	}
	defer file.Close()
	// Damage is found before the store is touched.
	if err := file.Verify(); err != nil {
		return listed{}, err
	}
	st, err := a.opener().Store()
	if err != nil {
		return listed{}, err
	}
	return listingOf(name, file.Header(), file.Summary()), st.Import(name, interruptible{file, ctx}, store.Options{Force: force})
}
