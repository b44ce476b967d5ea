package revision

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/retick/retick/internal/child"
)

// relocateModules makes the folders that go.mod and go.work files name mean the same in the clone as in the user's
// checkout. If the user has a workspace that is not committed, it returns the path of a copy for the clone.
func (c *Clone) relocateModules(ctx context.Context) (workspace string, err error) {
	files, err := c.Git(ctx, "ls-files", "-z", "--", ":(glob)**/go.mod", ":(glob)**/go.work")
	if err != nil || files == "" {
		return "", err
	}
	for file := range strings.SplitSeq(strings.TrimSuffix(files, "\x00"), "\x00") {
		path := filepath.Join(string(c.own), file)
		// A vendored module builds from its own copies, and must agree with their list to the letter.
		if !exists(filepath.Join(filepath.Dir(path), "vendor", "modules.txt")) {
			err = errors.Join(err, c.relocate(path, filepath.Dir(filepath.Join(string(c.user), file)), path))
		}
	}
	cmd := child.Command(ctx, "go", "env", "GOWORK")
	cmd.Dir = filepath.Join(string(c.user), c.prefix)
	out, _ := cmd.Output() // without Go there is no workspace
	users := strings.TrimSpace(string(out))
	if err != nil || !filepath.IsAbs(users) {
		return "", err
	}
	if workspace = c.place(users); workspace != users {
		return workspace, nil
	}
	workspace = filepath.Join(c.Scratch, "go.work")
	return workspace, c.relocate(users, filepath.Dir(users), workspace)
}

// place returns the clone's counterpart of a path. What is outside the repository, or not committed, stays the user's.
func (c *Clone) place(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		resolved = path // it may be only in older commits
	}
	within, err := filepath.Rel(string(c.user), resolved)
	if own := filepath.Join(string(c.own), within); err == nil && filepath.IsLocal(within) && exists(own) {
		return own
	}
	return path
}

// relocate copies a go.mod or go.work, with each folder in it, which is relative to base, put in its place.
func (c *Clone) relocate(from, base, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	// Both kinds of file have one syntax, and the lax parser keeps the lines that it doesn't know.
	file, err := modfile.ParseLax(from, data, nil)
	if err != nil {
		return nil //nolint:nilerr // if the build needs the file, Go says what is wrong with it
	}
	mend := func(verb string, line *modfile.Line) {
		last := &line.Token[len(line.Token)-1]
		if dir := strings.Trim(*last, "\"`"); verb == "use" || verb == "replace" && modfile.IsDirectoryPath(dir) {
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(base, dir)
			}
			*last = modfile.AutoQuote(c.place(dir))
		}
	}
	for _, statement := range file.Syntax.Stmt {
		switch s := statement.(type) {
		case *modfile.Line:
			mend(s.Token[0], s)
		case *modfile.LineBlock:
			for _, line := range s.Line {
				mend(s.Token[0], line)
			}
		}
	}
	return os.WriteFile(to, modfile.Format(file.Syntax), 0o666)
}
