package source

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/rows"
)

// logs are the rows files of one match. They are opened anew for each reading.
type logs struct {
	paths   []string
	options rows.Options
	exact   bool
	// remarks is nil until they have been read to the end.
	remarks *rows.Remarks
	// end is the time of the last row.
	end time.Duration
	// sibling was opened with the same options, each of which need match in only one of the two.
	sibling *logs
}

func (o *Opener) openLogs(options rows.Options, paths []string) (*Source, error) {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
	}
	options.Encoding = cmp.Or(options.Encoding, o.Encoding)
	return &Source{Name: strings.Join(paths, " "), Kind: Log, opener: o, logs: &logs{paths: paths, options: options}}, nil
}

// Dumped makes a source of a rows file that another build of retick wrote of the same match.
func (s *Source) Dumped(path string) *Source {
	return &Source{Name: path, Kind: Log, opener: s.opener, logs: &logs{paths: []string{path}, exact: true}}
}

// Foreign reports whether the rows are a log that may be rounded, and may lack fields and ticks.
func (s *Source) Foreign() bool { return s.Kind == Log && !s.logs.exact }

// ShareOptions says that one set of options was given for two sources, so each option need fit only one.
func ShareOptions(a, b *Source) {
	if a.logs != nil && b.logs != nil {
		a.logs.sibling, b.logs.sibling = b.logs, a.logs
	}
}

// OnNode returns the source with a node for the rows of a log that name none, unless its options give one.
func (s *Source) OnNode(node string) *Source {
	if s.logs == nil || node == "" {
		return s
	}
	named := s.borrow()
	named.defaultNode = node
	return named
}

func (s *Source) logRows(yield func(*sim.Row, error) bool) {
	options := s.logs.options.For(s.Game(), s.Scenario)
	if s.defaultNode != "" {
		options.Nodes = map[string]string{"": s.defaultNode}
		maps.Copy(options.Nodes, s.logs.options.Nodes)
	}
	reader, err := rows.Open(options, s.logs.paths...)
	if err != nil {
		yield(nil, err)
		return
	}
	defer reader.Close()
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if !yield(row, err) || err != nil {
			return
		}
		s.logs.end = row.Time
	}
	s.logs.remarks = new(reader.Remarks())
	if unmatched := s.logs.unmatched(); len(unmatched) > 0 {
		yield(nil, errors.New(s.Name+": "+strings.Join(unmatched, "\n")))
	}
}

// unmatched names the options that matched nothing. Of two siblings, the one that is read last tells.
func (l *logs) unmatched() []string {
	if l.sibling == nil {
		return l.remarks.Unmatched
	}
	return slices.DeleteFunc(slices.Clone(l.remarks.Unmatched), func(own string) bool {
		option, _, _ := strings.Cut(own, ":")
		return l.sibling.remarks == nil ||
			!slices.ContainsFunc(l.sibling.remarks.Unmatched, func(other string) bool { return strings.HasPrefix(other, option) })
	})
}

func (s *Source) logRemarks() rows.Remarks {
	if s.logs == nil || s.logs.remarks == nil {
		return rows.Remarks{}
	}
	return *s.logs.remarks
}
