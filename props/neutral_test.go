package props_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/retick/retick/props"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
)

// The rules, the generators and the goldens serve every game, so their source names no package or strategy of this one.
func TestNothingHereKnowsTheReferenceGame(t *testing.T) {
	banned := map[string]bool{}
	for _, name := range reference.Game().Strategies {
		banned[name] = true
	}
	for _, name := range []string{"pawn", "body", "reference"} {
		banned["github.com/retick/retick/sim/"+name] = true
	}
	files, parsed := token.NewFileSet(), 0
	visit := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		parsed++
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				if text, _ := strconv.Unquote(literal.Value); banned[text] {
					t.Errorf("%v: %q belongs to the reference game", files.Position(literal.Pos()), text)
				}
			}
		}
		return nil
	}
	for _, root := range []string{".", "../golden"} {
		if err := filepath.WalkDir(root, visit); err != nil || parsed == 0 {
			t.Fatalf("read %d files of %s: %v", parsed, root, err)
		}
	}
}

func TestAStrategyIsJudgedByWhatItsGameDeclares(t *testing.T) {
	for _, collides := range []bool{false, true} {
		game := reference.Game()
		game.Replicas["snap"] = func(sim.Settings) sim.Replica { return sim.Replica{Collides: collides} }
		sc := parse(t, game, field(1)+ball+"sync = \"snap\"\n"+watcher)
		checker, err := props.NewChecker(game, sc, props.Options{Only: []string{"no-penetration"}})
		if err != nil {
			t.Fatal(err)
		}
		halfSunk := sim.Row{Node: "b", Entity: "a", Role: sim.Simulated}
		halfSunk.Pos.Z = 10
		report, err := checker.Finish(checker.WriteRow(&halfSunk))
		if err != nil || report.Passed() == collides {
			t.Errorf("with Collides %v: %v, %v", collides, report, err)
		}
	}
}
