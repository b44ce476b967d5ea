// Package otherbuild finds or makes the build that a game is compared with, and keeps it running to play cases.
package otherbuild

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/retick/retick/harness/internal/built"
	"github.com/retick/retick/harness/internal/revision"
)

// Options name a build.
type Options struct {
	// Name is a program that calls harness.Main, or a git revision of the repository that Dir is in.
	Name, Dir string
	// Package and Build say how to build a revision, as in [revision.Recipe]. With neither, it is this program's package.
	Package, Build string
	// MoverFlags, if any, start the mover that is under test. A revision is then this program, run with them in its clone.
	MoverFlags []string
}

// Program is a build that can be started. A nil one stands for none.
type Program struct {
	built.Program
	// Name is what the user calls it, and Commit is the hash of a revision.
	Name, Commit string

	clone *revision.Clone
	// isMover says that it is this program with another mover, which alone can keep it from starting.
	isMover bool
}

// Find returns the program of that path, or else builds the revision of that name, or else looks in $PATH.
func Find(ctx context.Context, o Options) (*Program, error) {
	if info, err := os.Stat(o.Name); err == nil && !info.IsDir() {
		return at(o.Name, o.Name)
	}
	p, commit, notRevision := resolve(ctx, o)
	if notRevision == nil {
		if err := p.build(ctx, commit, o); err != nil {
			return nil, errors.Join(fmt.Errorf("--against %s: building %s: %w", o.Name, commit, err), p.Close())
		}
		return p, nil
	}
	if path, err := exec.LookPath(o.Name); err == nil {
		return at(o.Name, path)
	}
	return nil, fmt.Errorf("--against %s: there is no such program, nor revision: %w", o.Name, notRevision)
}

// Mover returns this program with another mover, which the flags start.
func Mover(name string, flags []string) (*Program, error) {
	self, err := os.Executable()
	return &Program{Program: built.Program{Command: append([]string{self}, flags...)}, Name: name, isMover: true}, err
}

func at(name, path string) (*Program, error) {
	absolute, err := filepath.Abs(path)
	return &Program{Program: built.Program{Command: []string{absolute}}, Name: name}, err
}

func resolve(ctx context.Context, o Options) (*Program, revision.Commit, error) {
	clone, err := revision.NewClone(ctx, cmp.Or(o.Dir, "."))
	if err != nil {
		return nil, revision.Commit{}, err
	}
	commit, err := clone.Resolve(ctx, o.Name)
	if err != nil {
		return nil, commit, errors.Join(err, clone.Close())
	}
	return &Program{Name: o.Name, Commit: commit.Hash, clone: clone}, commit, nil
}

func (p *Program) build(ctx context.Context, commit revision.Commit, o Options) (err error) {
	recipe := revision.Recipe{Build: o.Build, Package: cmp.Or(o.Package, built.MainPackage())}
	if len(o.MoverFlags) > 0 {
		if recipe.Program, err = os.Executable(); err != nil {
			return err
		}
	}
	if recipe == (revision.Recipe{}) {
		return errors.New("this program doesn't know which package it was built from: give --build")
	}
	p.Program, err = p.clone.Build(ctx, commit, recipe)
	p.Command = append(p.Command, o.MoverFlags...)
	return err
}

// Close removes what was built.
func (p *Program) Close() error {
	if p == nil || p.clone == nil {
		return nil
	}
	return p.clone.Close()
}
