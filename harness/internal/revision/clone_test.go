//go:build unix

package revision_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/harness/internal/revision"
)

// sandbox runs a script in a new folder, with git kept from the machine's settings, and returns the folder.
func sandbox(t *testing.T, script string) string {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir := t.TempDir()
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(dir, "gitconfig"))
	t.Setenv("GOWORK", "")
	sh(t, dir, `printf '[user]\nname=t\nemail=t@example.com\n[protocol "file"]\nallow=always\n[init]\ndefaultBranch=main
		[uploadpack]\nallowFilter=true\nallowAnySHA1InWant=true\n' > gitconfig
		save() { git add -A; git commit -q -m "$1"; }
		`+script)
	return dir
}

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// clone also checks, at the end of the test, that the user's folder is as it was.
func clone(t *testing.T, dir string) *revision.Clone {
	t.Helper()
	const fingerprint = "cd $(git rev-parse --show-toplevel); find . -type f | sort | xargs cksum"
	before := sh(t, dir, fingerprint)
	c, err := revision.NewClone(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		after, _ := exec.Command("sh", "-ec", "cd "+dir+";"+fingerprint).Output()
		if err := c.Close(); err != nil || string(after) != before {
			t.Errorf("the checkout changed, or: %v", err)
		}
	})
	return c
}

// output returns what a command prints at a revision.
func output(t *testing.T, c *revision.Clone, rev, command string) string {
	t.Helper()
	commit, err := c.Resolve(t.Context(), rev)
	if err != nil {
		t.Fatal(err)
	}
	program, err := c.Build(t.Context(), commit, revision.Recipe{Build: command + ` > "$RETICK_OUT"`})
	if err != nil {
		t.Fatalf("%s: %v", rev, err)
	}
	out, _ := os.ReadFile(program.Command[0])
	return strings.Join(strings.Fields(string(out)), " ")
}

const fiveCommits = `git init -q origin; cd origin; mkdir src
	for n in 1 2 3 4 5; do echo $n > src/n; save "commit $n"; done; git tag -a -m first v1 HEAD~4; cd ..
	`

func TestEveryKindOfCloneGivesTheSameCommits(t *testing.T) {
	dir := sandbox(t, fiveCommits)
	for i, flag := range []string{"", "--filter=blob:none", "--filter=tree:0", "--depth=2"} {
		name := string(rune('a' + i))
		sh(t, dir, "git clone -q "+flag+" file://$PWD/origin "+name+"; cd "+name+"; git checkout -q --detach; git branch -q -D main")
		c := clone(t, filepath.Join(dir, name, "src"))
		for _, pair := range [][2]string{{"origin/main", "5"}, {":/commit 4", "4"}, {"HEAD~3", "2"}, {"v1", "1"}} {
			if got := output(t, c, pair[0], "cat n"); got != pair[1] {
				t.Errorf("clone %s: %s has %s, want %s", flag, pair[0], got, pair[1])
			}
		}
	}
}

func TestAGapInAShallowHistoryIsFetchedOrRefused(t *testing.T) {
	dir := sandbox(t, fiveCommits+"git clone -q --depth=1 file://$PWD/origin user; git -C user fetch -q --depth=1 origin tag v1")
	between := func() (string, error) {
		c := clone(t, filepath.Join(dir, "user"))
		good, _ := c.Resolve(t.Context(), "v1")
		bad, _ := c.Resolve(t.Context(), "HEAD")
		if err := c.FetchRange(t.Context(), good, bad); err != nil {
			return "", err
		}
		return c.Git(t.Context(), "rev-list", "--count", good.Hash+".."+bad.Hash)
	}
	if count, err := between(); count != "4" {
		t.Errorf("%s commits are between, and %v", count, err)
	}
	sh(t, dir, "rm -rf origin")
	if _, err := between(); err == nil || !strings.Contains(err.Error(), "shallow") {
		t.Errorf("with no remote: %v", err)
	}
}

func TestSubmodulesAreAtEachCommitsOwnVersion(t *testing.T) {
	dir := sandbox(t, `git init -q inner; (cd inner; echo i > n; save i)
		git init -q lib; (cd lib; echo 1 > n; git submodule -q add ../inner inner; save 1)
		git init -q user; cd user; echo none > readme; save none
		git submodule -q add ../lib lib; git submodule -q update --init --recursive; save first
		(cd lib; echo 2 > n; save 2); save second
		git mv lib moved; save moved
		rm -rf ../lib ../inner`)
	c := clone(t, filepath.Join(dir, "user"))
	for _, pair := range [][2]string{{"HEAD", "2 i"}, {"HEAD~2", "1 i"}, {"HEAD~3", ""}, {"HEAD~1", "2 i"}} {
		if got := output(t, c, pair[0], "{ cat */n */inner/n || true; }"); got != pair[1] {
			t.Errorf("%s has %q, want %q", pair[0], got, pair[1])
		}
	}
}

func TestGoModulesAreFoundWhereTheUserHasThem(t *testing.T) {
	const modules = `module() { mkdir -p $1; printf 'module example.com/%s\ngo 1.26\n' $2 > $1/go.mod; echo $3 > $1/n; }
		module beside beside beside; module user/inside inside old; module user/game game game; module user/ignored ignored ignored
		cd user; git init -q; echo ignored > .gitignore
		`
	const show = "cat $(go list -m -f '{{.Dir}}/n' example.com/beside example.com/inside example.com/ignored)"
	for name, setUp := range map[string]string{
		"replace": `cd game; for m in beside inside ignored; do go mod edit -require example.com/$m@v0.0.0; done
			go mod edit -replace example.com/beside=../../beside -replace example.com/ignored=../ignored \
				-replace example.com/inside=$PWD/../inside; cd ..`,
		"workspace above": "(cd ..; go work init beside user/game user/inside user/ignored)",
		"workspace in it": "go work init ../beside game inside ignored",
	} {
		dir := sandbox(t, modules+setUp+"\nsave old; echo new > inside/n; save new; mkdir game/uncommitted")
		c := clone(t, filepath.Join(dir, "user/game/uncommitted"))
		if got := output(t, c, "HEAD~1", show); got != "beside old ignored" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
