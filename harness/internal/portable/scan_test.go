package portable

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestHazardsAreThoseInCodeThatWasCompiled(t *testing.T) {
	const code = `package game
import m "math"
func step(p, v, dt float64) float64 {
	p += v * dt
	p += m.Sin(p) + m.Sqrt(p)
	_ = m.Exp(p) // retick:unportable
	return p
}
func unused(p float64) float64 { return m.Cos(p) }
`
	dir := t.TempDir()
	path := filepath.Join(dir, "game.go")
	if err := os.WriteFile(path, []byte(code), 0o666); err != nil {
		t.Fatal(err)
	}
	assembly := fmt.Sprintf("game.step STEXT size=8\n\t0x0000 00000 (%s:4)\tFMADDD\tF1, F0\n\t0x0004 00004 (%[1]s:5)\tFADDD\tF1, F0\n", path)
	compiled := listing{compiled: map[string]map[int]bool{}}
	compiled.add(readAssembly(assembly, ""))
	got, err := compiled.hazards([]goPackage{{Dir: dir, GoFiles: []string{"game.go"}}})
	want := []Hazard{
		{File: path, Line: 4, Kind: Fused, Code: "p += v * dt"},
		{File: path, Line: 5, Kind: MathCall, Call: "math.Sin", Code: "p += m.Sin(p) + m.Sqrt(p)"},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
