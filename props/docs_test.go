package props

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/retick/retick/internal/rowfield"
)

// ruleSource is what the package's source says of the rules.
type ruleSource struct {
	// variables are the elements of builtIn, and comments has the doc comment of every variable.
	variables []string
	comments  map[string]string
	literals  map[string]bool
}

func readRuleSource(t *testing.T) *ruleSource {
	t.Helper()
	s := &ruleSource{comments: map[string]string{}, literals: map[string]bool{}}
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err == nil {
			for node := range ast.Preorder(file) {
				s.take(node, filepath.Dir(path) == ".")
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *ruleSource) take(node ast.Node, own bool) {
	if literal, ok := node.(*ast.BasicLit); ok {
		text, _ := strconv.Unquote(literal.Value)
		s.literals[text] = true
	}
	decl, ok := node.(*ast.GenDecl)
	if !ok || !own || decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		name := spec.Names[0].Name
		if s.comments[name] = spec.Doc.Text(); len(decl.Specs) == 1 {
			s.comments[name] = decl.Doc.Text()
		}
		if name == "builtIn" {
			for _, element := range spec.Values[0].(*ast.CompositeLit).Elts {
				s.variables = append(s.variables, element.(*ast.Ident).Name)
			}
		}
	}
}

func whenItRuns(r *Rule) string {
	switch {
	case r.OnRequest:
		return "on request"
	case r.optIn:
		return "with all rules"
	}
	return "always"
}

func writeRule(page *strings.Builder, r *Rule, text string, kinds []string) {
	fmt.Fprintf(page, "\n## %s\n\n%s%s.\n\nThe rule%s\n", r.Name, strings.ToUpper(r.Doc[:1]), r.Doc[1:], text)
	if r.Needs != 0 {
		fmt.Fprintf(page, "Rows must have `%s`. ", rowfield.Describe(r.Needs))
	}
	fmt.Fprintf(page, "Kinds of finding: `%s`.\n", strings.Join(kinds, "`, `"))
	if len(r.Settings) > 0 {
		page.WriteString("\n| setting | default | meaning |\n| --- | --- | --- |\n")
	}
	for _, s := range r.Settings {
		value := fmt.Sprint(s.Default)
		if s.Switch {
			value = fmt.Sprint(s.Default != 0)
		}
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", s.Name, value, s.Doc)
	}
}

func TestTheListOfRulesIsCurrent(t *testing.T) {
	source := readRuleSource(t)
	var page strings.Builder
	page.WriteString("# Rules\n\n<!-- Generated from package props by: GOLDIE_UPDATE=1 go test ./props -run ListOfRules -->\n\n" +
		"[Invariants](invariants.md) tells how rules are turned on, adjusted and waived, and what they all allow for.\n\n" +
		"| rule | holds when | runs |\n| --- | --- | --- |\n")
	for _, r := range builtIn {
		fmt.Fprintf(&page, "| [`%[1]s`](#%[1]s) | %s | %s |\n", r.Name, r.Doc, whenItRuns(&r))
	}
	for i, variable := range source.variables {
		comment, named := strings.CutPrefix(source.comments[variable], variable)
		text, list, listed := strings.Cut(comment, "\nKinds: ")
		if !named || !listed {
			t.Fatalf("the doc comment of %s must start with its name, and end with a paragraph \"Kinds: ...\"", variable)
		}
		kinds := strings.Split(strings.TrimSuffix(strings.Join(strings.Fields(list), " "), "."), ", ")
		for _, kind := range kinds {
			if !source.literals[kind] {
				t.Errorf("%s lists the kind %q, which no code gives", variable, kind)
			}
		}
		writeRule(&page, &builtIn[i], text, kinds)
	}
	// goldie itself is not used, since its -clean would delete the folder.
	const path = "../docs/reference/rules.md"
	if os.Getenv("GOLDIE_UPDATE") != "" {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if kept, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(kept), "\r\n", "\n") != page.String() {
		t.Errorf("%s is out of date (%v); run this test with GOLDIE_UPDATE=1", path, err)
	}
}
