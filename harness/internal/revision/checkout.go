package revision

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// checkout puts a commit and its submodules into own, which borrows from user. It leaves ignored files, which are a
// build's caches, and nothing else from the commit before.
func checkout(ctx context.Context, user, own repository, hash string) error {
	if _, err := own.git(ctx, "checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", hash); err != nil {
		return err
	}
	if _, err := own.git(ctx, "clean", "--quiet", "--force", "--force", "-d"); err != nil {
		return err
	}
	for _, pair := range own.settings(ctx, "--file=.gitmodules", `^submodule\..*\.path$`) {
		name, path := strings.TrimSuffix(strings.TrimPrefix(pair[0], "submodule."), ".path"), pair[1]
		if err := checkoutSubmodule(ctx, user, own, name, path); err != nil {
			return fmt.Errorf("submodule %s: %w", path, err)
		}
	}
	return nil
}

func checkoutSubmodule(ctx context.Context, user, own repository, name, path string) error {
	hash := own.submoduleCommit(ctx, path)
	if hash == "" {
		return nil // .gitmodules lists one that has gone
	}
	source, target := user.submodule(ctx, name, path), repository(filepath.Join(string(own), path))
	switch {
	case source == "" && user.submoduleCommit(ctx, path) != "":
		return nil // the user builds without it
	case source == "":
		_, err := own.git(ctx, "submodule", "update", "--quiet", "--init", "--recursive", "--force", "--", path)
		return err
	case !exists(filepath.Join(string(target), ".git")):
		if err := source.lend(ctx, string(target)); err != nil {
			return err
		}
	}
	if _, err := target.commit(ctx, hash); err != nil {
		if _, err := target.git(ctx, "fetch", "--quiet", "origin", hash); err != nil {
			return err
		}
	}
	return checkout(ctx, source, target, hash)
}

// submoduleCommit returns the commit of the submodule at a path, or "" if there is none.
func (r repository) submoduleCommit(ctx context.Context, path string) string {
	const submoduleMode = "160000"
	out, _ := r.git(ctx, "ls-files", "--stage", "--", path) // an error means none
	if fields := strings.Fields(out); len(fields) > 1 && fields[0] == submoduleMode {
		return fields[1]
	}
	return ""
}

// submodule returns the repository's own copy of a submodule, which outlives a move or a removal, or "".
func (r repository) submodule(ctx context.Context, name, path string) repository {
	if dir := filepath.Join(string(r), path); exists(filepath.Join(dir, ".git")) {
		return repository(dir)
	}
	dir, err := r.gitPath(ctx, "modules/"+name)
	if err != nil || !exists(dir) {
		return ""
	}
	return repository(dir)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
