package portable

import (
	"debug/elf"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// listing is what the compiler made of the game's source.
type listing struct {
	// compiled holds, by file, the lines that have code in the program; true marks a fused one.
	compiled map[string]map[int]bool
}

// instruction is one line of the compiler's assembly.
type instruction struct {
	// address is its function and offset.
	address string
	file    string
	line    int
	fused   bool
}

var (
	instructionLine = regexp.MustCompile(`^\t(0x[0-9a-f]+) \d+ \((.+):(\d+)\)\t(\w+)`)
	fusedOp         = regexp.MustCompile(`^V?FN?M(ADD|SUB)`)
)

// readAssembly reads the output of the compiler's -S, but for the functions that the linker left out of the binary.
func readAssembly(assembly, binary string) (instructions []instruction) {
	linked, function := linkedFunctions(binary), ""
	for line := range strings.Lines(assembly) {
		if name, _, isFunction := strings.Cut(line, " STEXT"); isFunction && line[0] != '\t' {
			function = strings.TrimSuffix(name, "<1>")
		} else if m := instructionLine.FindStringSubmatch(line); m != nil && (linked == nil || linked[function]) {
			n, _ := strconv.Atoi(m[3]) // they are digits
			instructions = append(instructions, instruction{function + m[1], filepath.Clean(m[2]), n, fusedOp.MatchString(m[4])})
		}
	}
	return instructions
}

// blameCallers moves each fused instruction that lies in geom to the line that called it. That package rounds its own
// products, so it is the caller's product that an inlined sum was fused with. Callers lists the outermost lines.
func blameCallers(instructions []instruction, geomDir string, callers func() ([]instruction, error)) error {
	var byAddress map[string]instruction
	for i, in := range instructions {
		if !in.fused || filepath.Dir(in.file) != geomDir {
			continue
		}
		if byAddress == nil {
			outermost, err := callers()
			if err != nil {
				return err
			}
			byAddress = map[string]instruction{}
			for _, out := range outermost {
				if out.fused {
					byAddress[out.address] = out
				}
			}
		}
		if caller, found := byAddress[in.address]; found {
			instructions[i] = caller
		}
	}
	return nil
}

func (l *listing) add(instructions []instruction) {
	for _, in := range instructions {
		if l.compiled[in.file] == nil {
			l.compiled[in.file] = map[int]bool{}
		}
		l.compiled[in.file][in.line] = l.compiled[in.file][in.line] || in.fused
	}
}

// linkedFunctions returns nil if it can't tell, and then all code counts.
func linkedFunctions(binary string) map[string]bool {
	file, err := elf.Open(binary)
	if err != nil {
		return nil
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil {
		return nil
	}
	linked := make(map[string]bool, len(symbols))
	for _, s := range symbols {
		linked[s.Name] = true
	}
	return linked
}
