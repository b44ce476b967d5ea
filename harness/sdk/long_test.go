//go:build unix && long

package sdk_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestLongAFirstMoverWorksFromAnEmptyFolder(t *testing.T) {
	eachLanguage(t, func(f folder, l language) {
		out := f.retick(0, "wrote corpus/golden/first.golden", "init", "--lang", l.name)
		mover := regexp.MustCompile(`--mover '?([^'\n]+)`).FindStringSubmatch(out)[1]
		if glue := f.shell("cat [mM]over.c [mM]over.cs mover.gd mover.mjs 2>&- || true"); glue == "" || strings.Count(glue, "\n") >= 40 {
			f.Errorf("the glue has %d lines", strings.Count(glue, "\n"))
		}
		f.retick(0, "passed       save", "conform", "--mover", mover)
		f.retick(0, "top_speed", "profile", "--mover", mover)
		f.retick(0, "1 passed", "test", "--mover", mover)
		fuzz := []string{"fuzz", "--seed", "1", "--cases", "20", "--mover", mover}
		if l.name == "gdscript" { // the engine has faults of its own, and only these are the glue's
			fuzz = append(fuzz, "--rule", "finite,restore,no-false-correction")
		}
		f.retick(0, "0 new findings", fuzz...)
	})
}

// tiles is a floor of boxes that meet exactly, and then a low one to run into.
const tiles = `
seconds = 3
box = [
  {min = [-200, -300, -50], max = [200, 300, 0]},
  {min = [200, -300, -50], max = [500, 300, 0]},
  {min = [500, -300, -50], max = [3000, 300, 0]},
  {min = [900, -300, 0], max = [1200, 300, 8]},
]
player = [{name = "a", at = [0, 0, 1], script = [{time = 0.3, forward = 1}]}]
`

func TestLongGodotsPopsAtSeamsStandApartFromItsOverlaps(t *testing.T) {
	eachLanguage(t, func(f folder, l language) {
		if l.name != "gdscript" {
			f.Skip("only this mover is a real engine")
		}
		f.retick(0, "", "init", "--lang", l.name)
		const mover = "tcp:godot3-server --fixed-fps 60 -s mover.gd"
		if err := os.WriteFile(filepath.Join(f.dir, "tiles.toml"), []byte(tiles), 0o666); err != nil {
			f.Fatal(err)
		}
		var result struct {
			Findings []struct{ Rule, Circumstance string }
		}
		if err := json.Unmarshal([]byte(f.retick(1, "", "run", "tiles.toml", "--json", "--mover", mover)), &result); err != nil {
			f.Fatal(err)
		}
		var pops, overlaps bool
		for _, found := range result.Findings {
			pops = pops || found.Rule == "climb-limit" && strings.Contains(found.Circumstance, "seam")
			overlaps = overlaps || found.Rule == "no-penetration"
		}
		if !pops || !overlaps {
			f.Errorf("got %+v, want a pop at a seam and an overlap", result.Findings)
		}
	})
}

func TestLongEverySDKServesARetickThatDidNotStartIt(t *testing.T) {
	eachLanguage(t, func(f folder, l language) {
		f.buildProbe(l)
		file, ended := filepath.Join(f.dir, "address"), make(chan error, 1)
		go func() {
			for text := []byte{}; !strings.HasSuffix(string(text), "\n") && f.Context().Err() == nil; text, _ = os.ReadFile(file) {
				time.Sleep(10 * time.Millisecond)
			}
			ended <- f.command("sh", "-c", "FILE='"+file+"'; "+l.attach).Run()
		}()
		f.conforms("attach:address")
		if err := <-ended; err != nil {
			f.Errorf("the program ended with %v", err)
		}
	})
}

// firstMoveAfter returns the number, from zero, of the first move in the test's play that ends after a time.
func firstMoveAfter(seconds float64) (move int) {
	for now := 1.0 / 41; now <= seconds; now += 1 / float64(41+move*37%101) {
		move++
	}
	return move
}

func TestLongAMinuteOfPlayReplaysBitForBit(t *testing.T) {
	const log = "corpus/play.moves.jsonl"
	eachLanguage(t, func(f folder, l language) {
		f.buildProbe(l)
		f.shell(`mkdir corpus; FILE="$PWD/` + log + `"; ` + l.play)
		f.retick(0, "", "replay", log, "--mover", l.mover)
		f.retick(0, "", "replay", log, "--from", "50", "--mover", l.mover)
		f.retick(0, "no-penetration", "check", log, "--rule", "no-penetration")
		f.retick(0, "1 updated", "test", "--update", "--mover", l.mover)

		// Five commits, of which the fourth plants a bug.
		command, overTCP := strings.CutPrefix(l.mover, "tcp:")
		mover := "sh start.sh"
		if overTCP {
			mover = "tcp:" + mover
		}
		f.shell(`git init -q; git config user.name test; git config user.email test@example.com
			for n in 1 2 3 4 5; do
				after=$([ $n -lt 4 ] && echo 1000 || echo 40)
				printf '# %s\nPLANT_AFTER=%s exec %s\n' $n $after '` + command + `' > start.sh
				git add -A; git commit -qm "change $n"
			done`)
		at := fmt.Sprintf("tick %d ", firstMoveAfter(40))
		f.retick(1, at, "replay", log, "--mover", mover)
		f.retick(1, at, "test", "--mover", mover)
		f.retick(1, "probe", "explain", log, "--mover", mover)
		out := f.retick(1, at, "bisect", log, "--good", "HEAD~4", "--mover", mover)
		if !regexp.MustCompile(`first bad commit .*change 4`).MatchString(out) {
			f.Errorf("bisect gave\n%s", out)
		}
	})
}

func TestLongConformNamesWhatIsWrongWithTheGlue(t *testing.T) {
	eachLanguage(t, func(f folder, l language) {
		if l.name != "js" {
			f.Skip("one language is enough")
		}
		f.buildProbe(l)
		sound := f.shell("cat testdata/probe.mjs")
		for check, change := range map[string][2]string{
			"feet":         {"return { pos, vel", "return { pos: [pos[0], pos[1] + height / 2, pos[2]], vel"},
			"axes":         {"move.wish[axis] * speed", "move.wish[axis] * (axis ? -speed : speed)"},
			"units":        {"return { pos, vel", "return { pos, vel: vel.map((v) => v * 100)"},
			"save":         {"return this.state;", "return { ...this.state, vel: [0, 0, 0] };"},
			"repeat":       {"s.steps++", "s.steps += Math.random()"},
			"teleport":     {"= event.at", "= [0, 0, 0]"},
			"moving-boxes": {"boxOffset(box, move.time)", "boxOffset(box, 0)"},
			"water":        {`"swimming"`, `"falling"`},
			"triggers":     {`"end-touch"`, `"begin-touch"`},
			"solid-pawns":  {"of move.others", "of []"},
		} {
			if err := os.WriteFile(filepath.Join(f.dir, "testdata/wrong.mjs"), []byte(strings.Replace(sound, change[0], change[1], 1)), 0o666); err != nil {
				f.Fatal(err)
			}
			f.retick(1, "failed       "+check, "conform", "--mover", "node testdata/wrong.mjs")
		}
	})
}
