package portable

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The kinds of [Hazard].
const (
	Fused    = "fused multiply-add"
	MathCall = "math call"
)

// waiver, in a comment on a line, says that its result never reaches the simulation.
const waiver = "retick:unportable"

// Hazard is a line of source that gives other bits on other CPUs.
type Hazard struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Kind string `json:"kind"`
	// Call is the function, such as "math.Sin".
	Call string `json:"call,omitempty"`
	// Code is the line itself.
	Code string `json:"code"`
}

// unportable maps the functions of package math that are not exactly specified to what can stand in for them.
var unportable = map[string]string{
	"Sin": "geom.SinCos, which takes degrees", "Cos": "geom.SinCos, which takes degrees",
	"Sincos": "geom.SinCos, which takes degrees", "Tan": "the quotient of geom.SinCos, which takes degrees",
	"Atan2": "geom.Atan2, which gives degrees", "Atan": "geom.Atan2(x, 1), which gives degrees",
	"Acos": "geom.Acos, which gives degrees", "Asin": "90 - geom.Acos(x), which gives degrees",
	"Exp": "geom.Exp", "Expm1": "geom.Exp(x) - 1", "Exp2": "geom.Exp(x * math.Ln2)",
	"Hypot": "math.Sqrt(float64(x*x) + float64(y*y))", "Pow": "multiplication, or geom.Exp with a constant logarithm",
	"Log": "", "Log2": "", "Log10": "", "Log1p": "", "Cbrt": "", "Sinh": "", "Cosh": "", "Tanh": "", "Asinh": "",
	"Acosh": "", "Atanh": "", "Erf": "", "Erfc": "", "Erfinv": "", "Erfcinv": "", "Gamma": "", "Lgamma": "",
	"J0": "", "J1": "", "Jn": "", "Y0": "", "Y1": "", "Yn": "",
}

// Advice says how to be rid of the hazard.
func (h Hazard) Advice() string {
	if h.Kind == Fused {
		return "round each product before it is added, as in p += float64(v*dt), or float32(v*dt); the product may be on an earlier line"
	}
	return "use " + cmp.Or(unportable[strings.TrimPrefix(h.Call, "math.")], "a table, or a series of your own with each product rounded")
}

func (l *listing) hazards(packages []goPackage) ([]Hazard, error) {
	var hazards []Hazard
	for _, p := range packages {
		for _, name := range p.GoFiles {
			found, err := l.hazardsIn(filepath.Join(p.Dir, name))
			if err != nil {
				return nil, err
			}
			hazards = append(hazards, found...)
		}
	}
	slices.SortFunc(hazards, func(a, b Hazard) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Call, b.Call))
	})
	return slices.Compact(hazards), nil
}

func (l *listing) hazardsIn(path string) ([]Hazard, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	hazards, err := l.mathCalls(path, text)
	lines := strings.Split(string(text), "\n")
	for n, fused := range l.compiled[path] {
		// math.FMA is fused on every CPU.
		if fused && n >= 1 && n <= len(lines) && !strings.Contains(lines[n-1], "math.FMA(") {
			hazards = append(hazards, Hazard{File: path, Line: n, Kind: Fused})
		}
	}
	for i := range hazards {
		hazards[i].Code = strings.TrimSpace(lines[hazards[i].Line-1])
	}
	return slices.DeleteFunc(hazards, func(h Hazard) bool { return strings.Contains(h.Code, waiver) }), err
}

// mathCalls reads the source, because an inlined call leaves no trace of its caller's line in the listing.
func (l *listing) mathCalls(path string, text []byte) ([]Hazard, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	lineOf := func(pos token.Pos) int { return files.PositionFor(pos, false).Line }
	var hazards []Hazard
	name := mathName(file)
	for _, decl := range file.Decls {
		_, isFunction := decl.(*ast.FuncDecl)
		found := len(hazards)
		for node := range ast.Preorder(decl) {
			if call, ok := unportableCall(node, name); ok {
				hazards = append(hazards, Hazard{File: path, Line: lineOf(node.Pos()), Kind: MathCall, Call: call})
			}
		}
		if isFunction && !l.hasCode(path, lineOf(decl.Pos()), lineOf(decl.End())) {
			hazards = hazards[:found]
		}
	}
	return hazards, nil
}

// mathName returns what a file calls package math.
func mathName(file *ast.File) string {
	for _, spec := range file.Imports {
		if spec.Path.Value == `"math"` && spec.Name != nil {
			return spec.Name.Name
		} else if spec.Path.Value == `"math"` {
			return "math"
		}
	}
	return ""
}

func unportableCall(node ast.Node, mathName string) (string, bool) {
	selector, ok := node.(*ast.SelectorExpr)
	if !ok {
		return "", false
	}
	owner, ok := selector.X.(*ast.Ident)
	_, listed := unportable[selector.Sel.Name]
	return "math." + selector.Sel.Name, ok && owner.Name == mathName && listed
}

func (l *listing) hasCode(path string, from, to int) bool {
	for n := range l.compiled[path] {
		if from <= n && n <= to {
			return true
		}
	}
	return false
}
