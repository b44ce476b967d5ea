package main

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/retick/retick/internal/tools/planted"
)

//go:embed steps.toml
var stepsFile []byte

// stepTable says which steps of a trace run each part of the game.
type stepTable struct{ Groups, Code map[string][]string }

func loadSteps() (t stepTable, err error) {
	err = toml.Unmarshal(stepsFile, &t)
	return t, err
}

// running returns the steps that run the code which a bug patches, in the module at root.
func (t stepTable) running(root string, bug planted.Bug) ([]string, error) {
	function, err := patchedFunction(root, bug)
	for _, key := range []string{bug.File + " " + function, bug.File, path.Dir(bug.File)} {
		if steps, ok := t.Code[key]; ok {
			return t.expand(steps), err
		}
	}
	return nil, err
}

func (t stepTable) expand(names []string) (steps []string) {
	for _, name := range names {
		if group, isGroup := strings.CutPrefix(name, "@"); isGroup {
			steps = append(steps, t.expand(t.Groups[group])...)
		} else {
			steps = append(steps, name)
		}
	}
	return steps
}

// patchedFunction returns "" for a patch to a type or a constant.
func patchedFunction(root string, bug planted.Bug) (string, error) {
	data, err := os.ReadFile(filepath.Join(root, bug.File))
	if err != nil {
		return "", err
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	file, err := parser.ParseFile(token.NewFileSet(), bug.File, text, 0)
	if err != nil {
		return "", fmt.Errorf("bug %s: %w", bug.Name, err)
	}
	at := file.FileStart + token.Pos(strings.Index(text, bug.Old))
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Pos() <= at && at < f.End() {
			return f.Name.Name, nil
		}
	}
	return "", nil
}
