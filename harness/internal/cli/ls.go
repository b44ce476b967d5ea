package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/recorder/store"
)

// listed is one recording, as the commands that keep them show it.
type listed struct {
	Name       string            `json:"name"`
	Game       string            `json:"game"`
	Started    time.Time         `json:"started"`
	Revision   string            `json:"revision"`
	Labels     map[string]string `json:"labels"`
	Nodes      []string          `json:"nodes"`
	From       float64           `json:"from"`
	To         float64           `json:"to"`
	Seconds    float64           `json:"seconds"`
	Ticks      int64             `json:"ticks"`
	Gaps       int               `json:"gaps"`
	Bytes      int64             `json:"bytes"`
	Lean       bool              `json:"lean"`
	Unfinished bool              `json:"unfinished"`

	perNode []recorder.NodeSummary
}

func listing(info store.Info) listed {
	total := info.Total()
	l := listed{
		Name: info.Name, Game: info.Game, Started: info.Started, Revision: info.Revision, Labels: map[string]string{},
		From: finding.Seconds(total.From), To: finding.Seconds(total.To), Seconds: finding.Seconds(total.To - total.From),
		Ticks: total.Ticks, Gaps: total.Gaps, Bytes: info.Bytes, Lean: info.Lean, Unfinished: info.Unfinished,
		perNode: info.Nodes,
	}
	maps.Copy(l.Labels, info.Labels)
	for _, node := range info.Nodes {
		l.Nodes = append(l.Nodes, node.Name)
	}
	return l
}

func listings(infos []store.Info) []listed {
	all := []listed{}
	for _, info := range infos {
		all = append(all, listing(info))
	}
	return all
}

func listingOf(name string, h *recorder.Header, summary recorder.Summary) listed {
	return listing(store.Info{
		Name: name, Game: h.Game, Revision: h.Revision, Started: h.Started, Labels: h.Labels, Lean: h.Lean, Summary: summary,
	})
}

func listFile(path string) (listed, error) {
	file, err := rtk.Open(path)
	if err != nil {
		return listed{}, err
	}
	defer file.Close()
	return listingOf(path, file.Header(), file.Summary()), nil
}

// notes says what is out of the ordinary.
func (l listed) notes() []string {
	var notes []string
	if l.Unfinished {
		notes = append(notes, "unfinished")
	}
	if l.Lean {
		notes = append(notes, "lean")
	}
	if l.Gaps > 0 {
		notes = append(notes, count(l.Gaps, "gap"))
	}
	return notes
}

// brief says in a few words how much there is.
func (l listed) brief() string {
	parts := []string{fmt.Sprintf("%.3f to %.3f s", l.From, l.To), count(len(l.Nodes), "node"), count(l.Ticks, "tick"), byteSize(l.Bytes)}
	return strings.Join(append(parts, l.notes()...), ", ")
}

func byteSize(n int64) string {
	size, units := float64(n)/1000, []string{"KB", "MB", "GB"}
	for ; size >= 1000 && len(units) > 1; units = units[1:] {
		size /= 1000
	}
	return fmt.Sprintf("%.1f %s", size, units[0])
}

type lsResult struct {
	outcome
	Recordings []listed `json:"recordings"`
	// total counts them before the filter.
	total int
}

func lsCommand(a *app) *cobra.Command {
	var filter lsFilter
	cmd := &cobra.Command{
		Use:   "ls [FOLDER | FILE.rtk]...",
		Short: "List recordings, in the store or in a folder",
		Long: `List the store's recordings, oldest first. Given folders or files, list the .rtk files
there instead, such as those that a live server rolls out. One that can't be opened is a finding.

A TIME is a date (2026-03-01), a date and time (2026-03-01T14:30, in UTC unless a zone
follows), or a while ago (90m, 7d).`,
		Example: a.examples("ls", "ls --since 2h --label map=docks", "ls recordings --revision 3f9c2e1"),
		Args:    cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, args []string) error {
			r, err := a.list(args)
			if err != nil {
				return err
			}
			r.total = len(r.Recordings)
			r.Recordings = slices.DeleteFunc(r.Recordings, func(l listed) bool { return !filter.keeps(l) })
			slices.SortStableFunc(r.Recordings, func(a, b listed) int { return a.Started.Compare(b.Started) })
			return a.show(r, r.print)
		},
	}
	filter.addFlags(cmd)
	return cmd
}

func (a *app) list(paths []string) (*lsResult, error) {
	r := &lsResult{Recordings: []listed{}}
	if len(paths) == 0 {
		// No store yet is usual in the default place, and anywhere else a misspelt name.
		if _, err := os.Stat(a.store); err != nil && a.store != source.DefaultStore {
			return nil, fmt.Errorf("there is no store at %s: %w", a.store, errors.Unwrap(err))
		}
		st, err := a.opener().Store()
		if err != nil {
			return nil, err
		}
		infos, err := st.List()
		r.Recordings = listings(infos)
		return r, err
	}
	for _, path := range paths {
		files, err := recordingFiles(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			switch l, err := listFile(file); {
			case err == nil:
				r.Recordings = append(r.Recordings, l)
			case file == path:
				return nil, err
			case !errors.Is(err, fs.ErrNotExist): // a server may have rolled it away since
				r.Findings = append(r.Findings, damage(file, err, a.command("fsck", file))...)
			}
		}
	}
	return r, nil
}

// recordingFiles returns the .rtk files in a folder, or else the path itself.
func recordingFiles(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	var files []string
	for _, entry := range entries {
		if entry.Name() == "SEALS" {
			return nil, fmt.Errorf("%s is a store: name it with --store", path)
		}
		if !entry.IsDir() && source.IsRecordingFile(entry.Name()) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files, err
}

func (r *lsResult) print(w io.Writer) {
	defer r.Findings.Print(w)
	switch {
	case r.total == 0:
		fmt.Fprintln(w, "no recordings")
		return
	case len(r.Recordings) == 0:
		fmt.Fprintf(w, "no recordings match, of %d\n", r.total)
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tSTARTED (UTC)\tSECONDS\tNODES\tSIZE\tGAME\tREVISION\tLABELS")
	for _, l := range r.Recordings {
		var labels []string
		for _, key := range slices.Sorted(maps.Keys(l.Labels)) {
			labels = append(labels, key+"="+l.Labels[key])
		}
		if notes := l.notes(); notes != nil {
			labels = append(labels, "("+strings.Join(notes, ", ")+")")
		}
		fmt.Fprintf(table, "%s\t%s\t%.1f\t%d\t%s\t%s\t%.12s\t%s\n", cell(l.Name), l.Started.UTC().Format(time.DateTime),
			l.Seconds, len(l.Nodes), byteSize(l.Bytes), cell(l.Game), cell(l.Revision), cell(strings.Join(labels, " ")))
	}
	table.Flush()
}

// cell keeps someone else's text within its place in a table.
func cell(text string) string {
	return cmp.Or(strings.NewReplacer("\t", " ", "\n", " ").Replace(finding.Printable(text)), "-")
}
