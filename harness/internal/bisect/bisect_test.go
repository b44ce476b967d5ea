//go:build unix

package bisect_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/harness/internal/bisect"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/sim/netcode"
)

// Each commit's program is a script that writes one row, at the x which that commit keeps in a file.
const (
	history = `git init -q .; for n in 1 2 3 4 5 6; do echo $((n / 4)) > x
		git add x; git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m "commit $n"; done
		printf 'seconds = 1\nplayer = [{name = "a"}]' > m.toml`
	build = `cat > "$RETICK_OUT" <<END
#!/bin/sh
echo '{"node":"server","tick":0,"time":1,"entity":"a","pos":[$(cat x),0,0]}' > "\$4"
echo '{"findings": []}'
END
chmod +x "$RETICK_OUT"`
)

func TestAChangedValueIsFollowedToItsCommit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), "none"))
	if out, err := exec.CommandContext(t.Context(), "sh", "-ec", history).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	src, err := (&source.Opener{Game: netcode.NewGame(toy.Mover())}).OpenScenario("m.toml")
	if err != nil {
		t.Fatal(err)
	}
	search := func(o job.BisectOptions) (*job.Bisection, error) {
		o.Good, o.Build = "HEAD~5", build
		options, err := bisect.Playing(src, o)
		if err != nil {
			t.Fatal(err)
		}
		return bisect.Run(t.Context(), options)
	}
	found, err := search(job.BisectOptions{})
	if err != nil || found.Culprits[0].Subject != "commit 4" || found.Change.Field != "pos.x" || found.Change.Got != "1" || found.Later {
		t.Errorf("got %+v, %v", found, err)
	}
	if _, err := search(job.BisectOptions{Rule: "rest"}); err == nil || !strings.Contains(err.Error(), `no finding of the rule "rest"`) {
		t.Errorf("a rule that no commit breaks gives %v", err)
	}
}
