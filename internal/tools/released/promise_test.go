//go:build long && linux

package released_test

import (
	"strings"
	"testing"
)

const match = `seconds = 4
box = [{min = [-2000, -2000, -20], max = [2000, 2000, 0]}, {min = [200, -500, 0], max = [900, 500, 30]}]
player = [
  {name = "a", at = [0, 0, 2.15], link = "bad", script = [{time = 0, forward = 1}, {time = 1, forward = 1, jump = true}]},
  {name = "b", at = [0, 900, 2.15], link = "average", script = [{time = 0, right = -1}, {time = 2}]},
]
event = [{time = 2, entity = "a", impulse = [0, 300, 400]}]
`

func TestLongWhatTheReleaseMadeStillWorks(t *testing.T) {
	b := newBench(t)
	b.write("match.toml", match)

	t.Run("a store and its recordings open whole, and replay", func(t *testing.T) {
		out := (&bench{t, b.dir, b.root}).shell(`
			./old record match.toml --name full; ./old record match.toml --name lean --lean
			./old export full full.rtk; ./old export lean lean.rtk; ./old dump full --out then.jsonl
			./new fsck
			for source in full full.rtk; do ./new dump $source --out now.jsonl; cmp then.jsonl now.jsonl; rm now.jsonl; done
			for source in full full.rtk lean lean.rtk; do ./new replay $source; done`)
		if strings.Count(out, "every bit equal") != 4 {
			t.Error(out)
		}
	})
	t.Run("its goldens pass, and it reads today's", func(t *testing.T) {
		(&bench{t, b.dir, b.root}).shell(`
			mkdir cases; cp match.toml cases; ./old record match.toml --out cases/recorded.rtk
			./old test cases --update; ./new test cases
			rm -r cases/golden; ./new test cases --update; ./old test cases
			./new record match.toml --lean --out today.rtk; ./new export today.rtk older.rtk --format-1; ./old replay older.rtk`)
	})
	t.Run("its example programs build on today's module, and pass their tests", func(t *testing.T) {
		(&bench{t, b.dir, b.root}).shell(`
			for example in voxel udp; do
				go mod edit -C source/examples/$example -replace "github.com/retick/retick=$ROOT"
				go test -C source/examples/$example -mod=mod -trimpath -skip Guides ./...
			done`)
	})
}
