// Package apilist lists a module's exported API, a line for each name, so that a change to it shows in review.
package apilist

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

var private = []string{"internal", "testdata", "examples", "cmd", "corpus", "docs", "node_modules"}

// Of returns the sorted lines for the module at root.
func Of(root string) ([]string, error) {
	var lines []string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch name := entry.Name(); {
		case err != nil:
			return err
		case entry.IsDir() && path != root && (slices.Contains(private, name) || name[0] == '.'):
			return filepath.SkipDir
		case filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		folder, err := filepath.Rel(root, filepath.Dir(path))
		for _, line := range declared(file) {
			lines = append(lines, filepath.ToSlash(folder)+": "+line)
		}
		return err
	})
	slices.Sort(lines)
	return slices.Compact(lines), err
}

func declared(file *ast.File) (lines []string) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			lines = append(lines, function(decl)...)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					lines = append(lines, named(spec)...)
				case *ast.ValueSpec:
					lines = append(lines, values(decl.Tok, spec)...)
				}
			}
		}
	}
	return lines
}

func function(decl *ast.FuncDecl) []string {
	owner := ""
	if decl.Recv != nil {
		owner = types.ExprString(decl.Recv.List[0].Type)
		if !ast.IsExported(strings.TrimPrefix(owner, "*")) {
			return nil
		}
		owner = "(" + owner + ") "
	}
	if !decl.Name.IsExported() {
		return nil
	}
	signature := strings.TrimPrefix(types.ExprString(decl.Type), "func")
	return []string{"func " + owner + decl.Name.Name + parameters(decl.Type.TypeParams) + signature}
}

func parameters(list *ast.FieldList) string {
	if list == nil {
		return ""
	}
	return "[" + strings.TrimSuffix(strings.TrimPrefix(types.ExprString(&ast.FuncType{Params: list}), "func("), ")") + "]"
}

func named(spec *ast.TypeSpec) []string {
	if !spec.Name.IsExported() {
		return nil
	}
	head := "type " + spec.Name.Name + parameters(spec.TypeParams)
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		return []string{head + " " + types.ExprString(spec.Type)}
	}
	lines := []string{head + " struct"}
	for _, field := range structure.Fields.List {
		typ := types.ExprString(field.Type)
		if len(field.Names) == 0 && ast.IsExported(typ[strings.LastIndexAny(typ, "*.")+1:]) {
			lines = append(lines, head+" struct, embeds "+typ)
		}
		for _, name := range field.Names {
			if name.IsExported() {
				lines = append(lines, head+" struct, "+name.Name+" "+typ)
			}
		}
	}
	return lines
}

func values(kind token.Token, spec *ast.ValueSpec) (lines []string) {
	for i, name := range spec.Names {
		line := kind.String() + " " + name.Name
		if spec.Type != nil {
			line += " " + types.ExprString(spec.Type)
		}
		if kind == token.CONST && i < len(spec.Values) {
			line += " = " + types.ExprString(spec.Values[i])
		}
		if name.IsExported() {
			lines = append(lines, line)
		}
	}
	return lines
}
