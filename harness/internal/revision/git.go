package revision

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retick/retick/harness/internal/built"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/internal/child"
)

// Commit is a revision and its subject.
type Commit = job.Commit

// repository is a folder in a git checkout, or a git folder itself.
type repository string

// environment lacks the variables by which a hook or an alias would point git back at the user's checkout.
func environment() []string {
	local := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}
	return slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(local, name)
	})
}

// git returns the standard output of a git command, even one that fails.
func (r repository) git(ctx context.Context, args ...string) (string, error) {
	cmd := child.Command(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = string(r), append(environment(), "LC_ALL=C"), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %w", args[0], built.Failure(ctx, err, stderr.String()))
	}
	return strings.TrimSpace(string(out)), err
}

func (r repository) commit(ctx context.Context, revision string) (Commit, error) {
	// This takes two steps, because in ":/text" a suffix would be part of the text.
	hash, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
	if err == nil {
		hash, err = r.git(ctx, "rev-parse", "--verify", "--quiet", hash+"^{commit}")
	}
	if err != nil {
		return Commit{}, fmt.Errorf("%q is not a commit of this repository", revision)
	}
	subject, err := r.git(ctx, "log", "-1", "--no-show-signature", "--format=%s", hash)
	return Commit{Hash: hash, Subject: subject}, err
}

// gitPath returns where the repository keeps one of its own files.
func (r repository) gitPath(ctx context.Context, name string) (string, error) {
	path, err := r.git(ctx, "rev-parse", "--git-path", name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(string(r), path)
	}
	return path, err
}

// settings returns the pairs of key and value that match a pattern. The source is a flag of git config.
func (r repository) settings(ctx context.Context, source, pattern string) (pairs [][2]string) {
	out, _ := r.git(ctx, "config", source, "--null", "--get-regexp", pattern) // it fails where nothing matches
	for entry := range strings.SplitSeq(out, "\x00") {
		if key, value, found := strings.Cut(entry, "\n"); found {
			pairs = append(pairs, [2]string{key, value})
		}
	}
	return pairs
}

// fetchSettings matches the settings that say how to fetch what is missing, and how to write files out.
const fetchSettings = `^(remote|url|http|credential|protocol|lfs|filter)\.|^core\.(sshcommand|autocrlf|eol|symlinks|longpaths)$`

// lend makes a repository in dir that reads this one's objects, and keeps what it fetches to itself. git clone --shared
// would not do: from a shallow clone it drops the remote branches, and from a partial one the way to the missing files.
func (r repository) lend(ctx context.Context, dir string) error {
	format, err := r.git(ctx, "rev-parse", "--show-object-format")
	if err == nil {
		_, err = r.git(ctx, "init", "--quiet", "--object-format="+format, dir)
	}
	if err != nil {
		return err
	}
	objects, _ := r.gitPath(ctx, "objects") // these can't fail where the above didn't
	shallowFile, _ := r.gitPath(ctx, "shallow")
	refs, _ := r.git(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
	shallow, _ := os.ReadFile(shallowFile) // a full clone has none
	for name, content := range map[string]string{"objects/info/alternates": objects, "shallow": string(shallow), "packed-refs": refs} {
		if content = strings.TrimSpace(content); content != "" {
			if err := os.WriteFile(filepath.Join(dir, ".git", name), []byte(content+"\n"), 0o666); err != nil {
				return err
			}
		}
	}
	for _, pair := range r.settings(ctx, "--local", fetchSettings) {
		key, value := pair[0], pair[1]
		if strings.HasSuffix(key, ".url") && strings.HasPrefix(value, ".") {
			value = filepath.Join(string(r), value)
		}
		if _, err := repository(dir).git(ctx, "config", "--add", key, value); err != nil {
			return err
		}
	}
	return nil
}
