package bisect

import (
	"fmt"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

// subject is the source that every commit plays, from one file.
type subject struct {
	*source.Source
	path   string
	remove func()
}

// Playing returns the options for a search on a source that is open already.
func Playing(src *source.Source, o job.BisectOptions) (Options, error) {
	open := func(string, []string) (*source.Source, error) { return src, nil }
	return Options{BisectOptions: o, Flags: src.Flags(), Open: open}, checkKind(src)
}

func checkKind(src *source.Source) error {
	if src.Bare() {
		return fmt.Errorf("%s is a %s, which no commit can play: give a scenario or a recording", src.Name, src.Kind)
	}
	return nil
}

func openSubject(src *source.Source, err error) (*subject, error) {
	if err != nil {
		return nil, err
	}
	if err := checkKind(src); err != nil {
		return nil, err
	}
	s := &subject{Source: src}
	s.path, s.remove, err = src.ForProgram()
	return s, err
}

func (s *subject) close() {
	if s != nil {
		s.remove()
	}
}

func (s *subject) tolerances() map[string]float64 {
	if s.Scenario == nil {
		return nil
	}
	return s.Scenario.Tolerances
}

// approved returns the source's own rows, if it has any, with the rule and the word for those.
func (s *subject) approved() (rows *source.Source, rule, name string) {
	if golden := s.Approved(); golden != nil {
		return golden, sim.RuleGolden, "golden"
	}
	if s.Kind == source.Recording && !s.Recording.Header().Lean {
		return s.As(job.AsRecorded), sim.RuleReplay, "recording"
	}
	return nil, "", ""
}
