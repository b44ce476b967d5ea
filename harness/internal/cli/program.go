package cli

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
)

// ProgramName returns what the user would type to run this program again.
func ProgramName() string {
	started := os.Args[0]
	info, ok := debug.ReadBuildInfo()
	if !ok || !strings.Contains(filepath.ToSlash(started), "/go-build") {
		return strings.TrimSpace(finding.Command("", filepath.ToSlash(started)))
	}
	// "go run" built this binary in a folder of its own.
	if folder, ok := strings.CutPrefix(info.Path, info.Main.Path); ok && info.Main.Path != "" {
		if _, err := os.Stat("go.mod"); err == nil {
			return "go run ." + folder
		}
		return "go run " + info.Path
	}
	return filepath.Base(started)
}
