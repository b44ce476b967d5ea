package cli

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
)

const modulePath = "github.com/retick/retick"

type versionResult struct {
	outcome
	Version  string `json:"version"`
	Revision string `json:"revision,omitempty"`
	Modified bool   `json:"modified"`
	Game     string `json:"game"`
	Mover    string `json:"mover_version,omitempty"`
	Wire     int    `json:"wire"`
	Go       string `json:"go"`
	Target   string `json:"target"`
}

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, the game and the build",
		Example: a.examples("version", "version --json"),
		RunE: func(*cobra.Command, []string) error {
			v := a.version()
			return a.show(v, v.print)
		},
	}
}

func (a *app) version() versionResult {
	v := versionResult{
		Version: "(devel)", Game: a.Game.Name, Wire: a.Game.Wire, Mover: a.mover.version(),
		Go: runtime.Version(), Target: runtime.GOOS + "/" + runtime.GOARCH,
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return v
	}
	for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if module.Path == modulePath && module.Version != "" {
			v.Version = module.Version
		}
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			v.Revision = setting.Value
		case "vcs.modified":
			v.Modified = setting.Value == "true"
		case "GOAMD64", "GOARM64":
			v.Target += " " + setting.Value
		}
	}
	return v
}

func (v versionResult) print(w io.Writer) {
	fmt.Fprintf(w, "retick %s\ngame      %s, wire version %d\nbuilt     with %s for %s\n", v.Version, v.Game, v.Wire, v.Go, v.Target)
	if v.Mover != "" {
		fmt.Fprintf(w, "mover     %s\n", finding.Printable(v.Mover))
	}
	switch {
	case v.Modified:
		fmt.Fprintf(w, "revision  %s, with uncommitted changes\n", v.Revision)
	case v.Revision != "":
		fmt.Fprintf(w, "revision  %s\n", v.Revision)
	}
}
