// Package bisect finds the commit that brought a finding, by driving git bisect in a temporary clone.
package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/retick/retick/harness/internal/built"
	"github.com/retick/retick/harness/internal/diff"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/lineup"
	"github.com/retick/retick/harness/internal/revision"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/sim"
)

// OutVariable names, for a build command, the file that it must write.
const OutVariable = revision.OutVariable

// Commit is a revision and its subject.
type Commit = job.Commit

// Options say what to search, and for what.
type Options struct {
	job.BisectOptions
	// Program, if set, plays the source at every commit, in place of what the build wrote.
	Program string
	// Flags are for the run command.
	Flags []string
	// Open is called once the bad commit is built, with its folder and environment, since only that commit's mover may
	// be able to read the source. The source must stay open until the search ends.
	Open func(dir string, env []string) (*source.Source, error)
}

// commitRun is what one commit made of the source.
type commitRun struct {
	findings finding.List
	rows     string
}

type search struct {
	*Options
	job.Bisection
	subject *subject
	clone   *revision.Clone
	target  *target
	// runs are by hash.
	runs map[string]*commitRun
}

// Run searches. It only reads the user's repository, and removes its clone however it ends.
func Run(ctx context.Context, o Options) (*job.Bisection, error) {
	o.Bad, o.Dir, o.Rule = cmp.Or(o.Bad, "HEAD"), cmp.Or(o.Dir, "."), diff.RuleNamed(o.Rule)
	if o.Package = cmp.Or(o.Package, built.MainPackage()); o.Package+o.Build+o.Program == "" {
		return nil, errors.New("this program doesn't know which package it was built from: give --build")
	}
	clone, err := revision.NewClone(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	defer clone.Close()
	good, errGood := clone.Resolve(ctx, o.Good)
	bad, errBad := clone.Resolve(ctx, o.Bad)
	if err := errors.Join(errGood, errBad); err != nil {
		return nil, err
	}
	if err := clone.FetchRange(ctx, good, bad); err != nil {
		return nil, err
	}
	if _, err := clone.Git(ctx, "merge-base", "--is-ancestor", bad.Hash, good.Hash); err == nil {
		return nil, fmt.Errorf("the bad commit (%s) must come after the good one (%s)", bad, good)
	}
	s := &search{Options: &o, clone: clone, runs: map[string]*commitRun{}}
	defer func() { s.subject.close() }()
	if err := s.tryEnds(ctx, good, bad); err != nil {
		return nil, err
	}
	if err := s.narrow(ctx, good, bad); err != nil {
		return nil, err
	}
	return &s.Bisection, s.compareAcross(ctx, bad)
}

func (s *search) tryEnds(ctx context.Context, good, bad Commit) error {
	atBad, err := s.try(ctx, bad)
	if err != nil {
		return fmt.Errorf("the bad commit (%s) %w", bad, err)
	}
	atGood, err := s.try(ctx, good)
	if err != nil {
		return fmt.Errorf("the good commit (%s) %w", good, err)
	}
	if s.target, err = chooseTarget(ctx, s.Options, s.subject, atGood, atBad); err != nil {
		return err
	}
	s.Followed, s.Before = s.target.Finding, good
	s.note(job.BisectStep{Commit: bad, Verdict: "bad"})
	s.note(job.BisectStep{Commit: good, Verdict: "good"})
	return nil
}

func (s *search) note(step job.BisectStep) {
	if s.Steps = append(s.Steps, step); s.Progress != nil {
		s.Progress(step)
	}
}

func (s *search) narrow(ctx context.Context, good, bad Commit) (err error) {
	s.Culprits, err = gitBisect(ctx, s.clone, "start", "--no-checkout", bad.Hash, good.Hash)
	for err == nil && s.Culprits == nil {
		var step job.BisectStep
		if step.Commit, err = s.clone.Commit(ctx, "BISECT_HEAD"); err != nil {
			return err
		}
		if step.Verdict, step.Reason = s.judge(ctx, step.Commit); ctx.Err() != nil {
			return ctx.Err()
		}
		s.note(step)
		s.Culprits, err = gitBisect(ctx, s.clone, step.Verdict, step.Hash)
	}
	return err
}

func (s *search) judge(ctx context.Context, c Commit) (verdict, reason string) {
	t, err := s.try(ctx, c)
	shown := false
	if err == nil {
		shown, err = s.target.shownBy(t)
	}
	if err == nil && !shown {
		err = s.target.cutShort(t)
	}
	switch {
	case err != nil:
		return "skip", err.Error()
	case shown:
		return "bad", ""
	}
	s.Before = c
	return "good", ""
}

// try builds a commit and plays the source on it, once.
func (s *search) try(ctx context.Context, c Commit) (*commitRun, error) {
	if t := s.runs[c.Hash]; t != nil {
		return t, nil
	}
	program, err := s.clone.Build(ctx, c, revision.Recipe{Build: s.Build, Package: s.Package, Program: s.Program})
	if err != nil {
		return nil, fmt.Errorf("does not build: %w", err)
	}
	if s.subject == nil {
		if s.subject, err = openSubject(s.Open(program.Dir, program.Env)); err != nil {
			return nil, fmt.Errorf("can't play the source: %w", err)
		}
	}
	t := &commitRun{rows: filepath.Join(s.clone.Scratch, c.Hash+".jsonl")}
	if t.findings, err = program.Run(ctx, s.subject.path, t.rows, s.Flags...); err != nil {
		return nil, fmt.Errorf("can't play the source: %w", err)
	}
	s.runs[c.Hash] = t
	return t, nil
}

// compareAcross finds what the culprit changed, and whether that is all that the bad end has changed.
func (s *search) compareAcross(ctx context.Context, bad Commit) error {
	lastBad, err := s.clone.Commit(ctx, "refs/bisect/bad")
	if err != nil {
		return err
	}
	if err := s.sortCulprits(ctx, lastBad); err != nil {
		return err
	}
	// After a merge, the latest good commit may be on another branch.
	if parent, err := s.clone.Commit(ctx, s.Culprits[0].Hash+"^"); err == nil {
		if _, err := s.try(ctx, parent); err == nil {
			s.Before = parent
		}
	}
	what := "those commits"
	if len(s.Culprits) == 1 {
		what = fmt.Sprintf("commit %.10s", lastBad.Hash)
	}
	across, err := s.compare(s.Before, lastBad, "changes across "+what)
	if err != nil {
		return err
	}
	s.Change = s.Followed
	s.Change.Cause = "no row changes across " + what + ", so it is the check that has changed"
	if len(across) > 0 {
		s.Change = across[0]
	}
	rest, err := s.compare(lastBad, bad, "")
	s.Later = len(rest) > 0
	return errors.Join(err, ctx.Err())
}

func (s *search) sortCulprits(ctx context.Context, lastBad Commit) error {
	out, err := s.clone.Git(ctx, "rev-list", "--reverse", "--topo-order", lastBad.Hash, "^"+s.Before.Hash)
	order := hashLine.FindAllString(out, -1)
	slices.SortStableFunc(s.Culprits, func(a, b Commit) int { return slices.Index(order, a.Hash) - slices.Index(order, b.Hash) })
	return err
}

func (s *search) compare(a, b Commit, message string) ([]sim.Finding, error) {
	options := diff.Options{DiffOptions: job.DiffOptions{Tolerances: s.subject.tolerances()}}
	d, err := diff.Rows(lineup.File(s.runs[a.Hash].rows), lineup.File(s.runs[b.Hash].rows), options, diff.Rule, message)
	if errors.Is(err, diff.ErrNoPairs) {
		err = nil // both crashed at once
	}
	return d.Findings, err
}
