package bisect

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/built"
	"github.com/retick/retick/internal/child"
)

// Commit is a revision and its subject.
type Commit struct {
	Hash    string `json:"hash"`
	Subject string `json:"subject"`
}

func (c Commit) String() string { return fmt.Sprintf("%.10s %s", c.Hash, c.Subject) }

// repository is a folder in a git checkout.
type repository struct{ dir string }

// environment lacks the variables by which a hook or an alias would point git back at the user's checkout.
func environment() []string {
	local := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}
	return slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(local, name)
	})
}

func (r repository) git(ctx context.Context, args ...string) (string, error) {
	cmd := child.Command(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)...)
	cmd.Dir, cmd.Env = r.dir, append(environment(), "LC_ALL=C")
	out, err := built.Output(ctx, cmd)
	if err != nil {
		err = fmt.Errorf("git %s: %w", args[0], err)
	}
	return out, err
}

func (r repository) commit(ctx context.Context, revision string) (Commit, error) {
	hash, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return Commit{}, fmt.Errorf("%q is not a commit of this repository", revision)
	}
	hash = hash[strings.LastIndexByte(hash, '\n')+1:] // a warning may come first
	subject, err := r.git(ctx, "log", "-1", "--no-show-signature", "--format=%s", hash)
	return Commit{hash, subject}, err
}

// cloneInto makes a clone that only reads this repository's objects, and returns the same folder within that.
func (r repository) cloneInto(ctx context.Context, dir string) (repository, string, error) {
	top, err := r.git(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return repository{}, "", err
	}
	prefix, err := r.git(ctx, "rev-parse", "--show-prefix")
	if err == nil {
		_, err = r.git(ctx, "clone", "--quiet", "--shared", "--no-checkout", top, dir)
	}
	return repository{dir}, filepath.Join(dir, prefix), err
}

// checkout leaves ignored files, which are a build's caches, and nothing else from the commit before.
func (r repository) checkout(ctx context.Context, c Commit) error {
	if _, err := r.git(ctx, "checkout", "--quiet", "--force", "--detach", c.Hash); err != nil {
		return err
	}
	_, err := r.git(ctx, "clean", "--quiet", "--force", "-d")
	return err
}

var hashLine = regexp.MustCompile(`(?m)^[0-9a-f]{40,64}$`)

// bisect runs one step of git bisect. Once that is over it returns the first bad commit, or those that may be it.
func (r repository) bisect(ctx context.Context, args ...string) (culprits []Commit, err error) {
	out, err := r.git(ctx, append([]string{"bisect"}, args...)...)
	var revisions []string
	switch {
	case strings.Contains(out, "'skip'ped commits left"):
		revisions = hashLine.FindAllString(out, -1)
	case err != nil:
		return nil, err
	case firstBad.MatchString(out):
		revisions = []string{"refs/bisect/bad"}
	}
	for _, revision := range revisions {
		c, err := r.commit(ctx, revision)
		if err != nil {
			return nil, err
		}
		culprits = append(culprits, c)
	}
	return culprits, nil
}

var firstBad = regexp.MustCompile(`(?m)^[0-9a-f]+ is the first '?bad'? commit`)
