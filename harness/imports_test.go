package harness_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/retick/retick/"

// layers are the top folders, each of which may import only itself, internal, and those before it.
var layers = [][]string{{"sim"}, {"recorder"}, {"replay"}, {"golden", "props"}, {"harness"}, {"corpus"}, {"cmd"}}

func under(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") })
}

// layerOf returns −1 for a package in no layer.
func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(roots []string) bool { return under(pkg, roots...) })
}

// objection says why a package must not depend on another, at any remove.
func objection(pkg, dependency string) string {
	switch {
	case layerOf(pkg) >= 0 && layerOf(dependency) > layerOf(pkg):
		return "imports point down the layers, never up"
	case under(pkg, "internal") && !under(pkg, "internal/tools") && layerOf(dependency) >= 0 && dependency != "sim" && dependency != "sim/geom":
		return "a shared helper knows the contract's types at most"
	case under(pkg, "recorder", "replay", "golden", "props", "harness") && under(dependency, "sim/pawn", "sim/reference"):
		return "the reference game has no private way in"
	case under(pkg, "sim", "recorder") &&
		under(dependency, "testing", "github.com/sebdah/goldie", "pgregory.net/rapid", "github.com/google/go-cmp"):
		return "a game server links it, so it must bring no test library"
	case (pkg == "sim" || under(pkg, "recorder", "sim/netcode")) && under(dependency, "github.com/gopacket"):
		return "a game server reads no packet captures"
	case under(dependency, "github.com/cockroachdb/pebble") && !under(pkg, "recorder/store", "harness", "cmd", "corpus", "examples"):
		return "only those who open a store should link Pebble"
	}
	return ""
}

func TestImportRules(t *testing.T) {
	const format = `{{.ImportPath}}|{{join .Imports " "}}|{{join .Deps " "}}|{{.Name}}`
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", format, module+"...").Output()
	if err != nil || !strings.Contains(string(out), module+"recorder|") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		parts := strings.Split(line, "|")
		pkg, direct, all := parts[0], strings.Fields(parts[1]), strings.Fields(parts[2])
		for _, dependency := range all {
			if why := objection(pkg, dependency); why != "" {
				t.Errorf("%s depends on %s: %s", pkg, dependency, why)
				break
			}
		}
		if slices.Contains(direct, "flag") && under(pkg, "sim", "recorder", "internal") && parts[3] != "main\n" {
			t.Errorf("%s imports flag, and a game server that links it must get no flags", pkg)
		}
		if slices.Contains(direct, "github.com/cockroachdb/pebble") && !under(pkg, "recorder/store") {
			t.Errorf("%s imports Pebble, which is the store's business alone", pkg)
		}
	}
}

func TestImportRulesCanFail(t *testing.T) {
	for pkg, dependency := range map[string]string{
		"internal/table": "sim/rows", "sim/wire": "recorder", "props/fuzz": "sim/pawn", "recorder": "testing", "replay": "github.com/cockroachdb/pebble/vfs",
	} {
		if objection(pkg, dependency) == "" {
			t.Errorf("%s may depend on %s", pkg, dependency)
		}
	}
}
