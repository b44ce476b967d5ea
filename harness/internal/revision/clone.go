// Package revision builds other commits of the user's repository, in a temporary clone. The user's checkout is only
// read: whatever a partial or shallow one lacks is fetched into the clone.
package revision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/built"
	"github.com/retick/retick/internal/child"
)

// OutVariable names, for a build command, the file that it must write.
const OutVariable = "RETICK_OUT"

// Clone is a temporary clone of the user's repository.
type Clone struct {
	// Scratch is a folder that is removed on Close.
	Scratch string

	user, own repository
	// prefix leads from the top of either to the folder in which builds run.
	prefix string
}

// NewClone clones the repository that a folder is in. Builds run in the same folder of the clone.
func NewClone(ctx context.Context, dir string) (*Clone, error) {
	top, err := repository(dir).git(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("a git repository is needed: %w", err)
	}
	c := &Clone{user: repository(filepath.FromSlash(top))}
	if c.prefix, err = repository(dir).git(ctx, "rev-parse", "--show-prefix"); err != nil {
		return nil, err
	}
	if c.Scratch, err = os.MkdirTemp("", "retick-clone-"); err != nil {
		return nil, err
	}
	c.own = repository(filepath.Join(c.Scratch, "clone"))
	if err := c.user.lend(ctx, string(c.own)); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Close removes the clone and all that was built in it.
func (c *Clone) Close() error { return os.RemoveAll(c.Scratch) }

// Git runs a git command in the clone, and returns its standard output even if it fails.
func (c *Clone) Git(ctx context.Context, args ...string) (string, error) {
	return c.own.git(ctx, args...)
}

// Commit looks a revision up in the clone.
func (c *Clone) Commit(ctx context.Context, revision string) (Commit, error) {
	return c.own.commit(ctx, revision)
}

// Resolve returns the commit that the user means by a revision.
func (c *Clone) Resolve(ctx context.Context, revision string) (Commit, error) {
	commit, err := c.user.commit(ctx, revision)
	if err == nil {
		return commit, nil
	}
	if deepenErr := c.deepen(ctx); deepenErr != nil {
		return commit, fmt.Errorf("%w, and %w", err, deepenErr)
	}
	// The revision may count back from the user's HEAD, and each build moves the clone's.
	if head, err := c.user.commit(ctx, "HEAD"); err == nil {
		if _, err := c.Git(ctx, "update-ref", "--no-deref", "HEAD", head.Hash); err != nil {
			return commit, err
		}
	}
	return c.own.commit(ctx, revision)
}

// FetchRange makes sure that the clone has every commit between two. Where a shallow history ends, git would take the
// last commit for the first there ever was, and blame it for all before.
func (c *Clone) FetchRange(ctx context.Context, from, to Commit) error {
	roots, err := c.Git(ctx, "rev-list", "--max-parents=0", to.Hash, "^"+from.Hash)
	if err != nil || roots == "" {
		return err
	}
	return c.deepen(ctx)
}

// deepen fetches all the history that a shallow clone lacks.
func (c *Clone) deepen(ctx context.Context) error {
	if shallow, err := c.Git(ctx, "rev-parse", "--is-shallow-repository"); shallow != "true" {
		return err
	}
	if _, err := c.Git(ctx, "fetch", "--quiet", "--unshallow", "--tags", "--force", "--no-recurse-submodules", "--refmap=",
		c.remote(ctx), "+refs/heads/*:refs/fetched/*"); err != nil {
		return fmt.Errorf("this clone is shallow, and the rest of its history can't be fetched: %w", err)
	}
	return nil
}

// remote returns "origin" or, if there is none of that name, the first remote.
func (c *Clone) remote(ctx context.Context) string {
	out, _ := c.Git(ctx, "remote") // with none, the fetch says so
	if remotes := strings.Fields(out); len(remotes) > 0 && !slices.Contains(remotes, "origin") {
		return remotes[0]
	}
	return "origin"
}

// Recipe says how to build a commit.
type Recipe struct {
	// Build is a shell command. Without one, the Go package Package is built.
	Build, Package string
	// Program, if set, is what to run at every commit. Build then makes only its mover, and may be empty.
	Program string
}

// Build checks a commit out and builds it. The program is good until the next build.
func (c *Clone) Build(ctx context.Context, commit Commit, recipe Recipe) (built.Program, error) {
	out := filepath.Join(c.Scratch, "game")
	if runtime.GOOS == "windows" {
		out += ".exe"
	}
	program := built.Program{
		Command: []string{cmp.Or(recipe.Program, out)}, Dir: filepath.Join(string(c.own), c.prefix),
		Env: append(environment(), OutVariable+"="+out),
	}
	// The folder is made because it may hold nothing that is committed, such as a new case.
	if err := errors.Join(os.RemoveAll(out), checkout(ctx, c.user, c.own, commit.Hash), os.MkdirAll(program.Dir, 0o777)); err != nil {
		return program, err
	}
	workspace, err := c.relocateModules(ctx)
	if err != nil {
		return program, err
	}
	if workspace != "" {
		program.Env = append(program.Env, "GOWORK="+workspace)
	}
	cmd := child.Command(ctx, "go", "build", "-o", out, recipe.Package)
	if recipe.Build != "" || recipe.Program != "" {
		cmd = child.Shell(ctx, recipe.Build)
	}
	cmd.Dir, cmd.Env = program.Dir, program.Env
	if _, err := built.Output(ctx, cmd); err != nil {
		return program, err
	}
	if _, err := os.Stat(out); err != nil && recipe.Program == "" {
		return program, fmt.Errorf(`the build command must write the program to "$%s", and wrote nothing there`, OutVariable)
	}
	return program, nil
}
