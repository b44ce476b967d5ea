package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props/profile"
)

type profileResult struct {
	outcome
	remarks
	File        string           `json:"file,omitempty"`
	Written     bool             `json:"written"`
	Differences []profile.Change `json:"differences"`
	Drift       []profile.Change `json:"drift"`

	profile *profile.Profile
}

func profileCommand(a *app) *cobra.Command {
	var options job.ProfileOptions
	cmd := &cobra.Command{
		Use:   "profile [DIR]",
		Short: "Measure how the game moves, and keep the figures for the rules",
		Long: `Run the game on a few plain courses, and print its speeds, gravity, jump, steps and conventions. A figure that
differs from what the game declares gets a note. What looks like a bug is a finding, and is not learned; so is a figure
that has drifted from DIR/profile.toml. DIR is "corpus" if there is one, and else the present folder.`,
		Example: a.examples("profile", "profile corpus --update", "profile --set tuning.gravity=1200 --json"),
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if i := slices.IndexFunc(a.sets, func(set string) bool { return !strings.HasPrefix(set, "tuning") }); i >= 0 {
				return fmt.Errorf("--set %s: only tuning.NAME can be set, since the courses are fixed", a.sets[i])
			}
			options.Dir = corpusRoot(args)
			measured, err := a.opener().Profile(cmd.Context(), options)
			if err != nil {
				return err
			}
			r := a.profileResult(measured, options.Dir)
			return a.show(r, r.print)
		},
	}
	cmd.Flags().BoolVar(&options.Update, "update", false, "write DIR/profile.toml; its comments and waivers stay")
	return cmd
}

func (a *app) profileResult(m *job.Profiled, dir string) *profileResult {
	r := &profileResult{
		File: filepath.ToSlash(m.File), Written: m.Written, profile: m.Profile,
		Differences: append([]profile.Change{}, m.Differences...), Drift: append([]profile.Change{}, m.Drift...),
	}
	r.Findings = finding.Of(a.Game.Name, a.command("fuzz", "--cases", "200"), source.SuspectFindings(m.Suspects)...)
	if !m.Written {
		for _, f := range finding.Of(r.File, "", source.DriftFindings(m.Drift)...) {
			f.Accept = a.command("profile", filepath.ToSlash(filepath.Dir(m.File)), "--update")
			r.Findings = append(r.Findings, f)
		}
	}
	if a.Game.Warnings != nil {
		r.Warnings = a.Game.Warnings()
	}
	if m.File == "" {
		r.Notes = []string{"to hold the game to these figures: " + a.command("profile", filepath.ToSlash(dir), "--update")}
	}
	return r
}

// MarshalJSON puts the figures beside the other fields.
func (r *profileResult) MarshalJSON() ([]byte, error) {
	type fields profileResult
	rest, err := json.Marshal((*fields)(r))
	if err != nil {
		return nil, err
	}
	figures, err := r.profile.MarshalJSON()
	return slices.Concat(bytes.TrimSuffix(figures, []byte("}")), []byte(","), rest[1:]), err
}

func (r *profileResult) print(w io.Writer) {
	heading := ""
	for _, f := range r.profile.Figures() {
		if f.Group != heading {
			heading = f.Group
			fmt.Fprintln(w, heading)
		}
		fmt.Fprintln(w, strings.TrimRight(fmt.Sprintf("  %-18s %-12s %s", finding.Printable(f.Key), f.Text()+" "+f.Unit, f.Doc), " "))
	}
	fmt.Fprintln(w)
	for _, c := range r.Differences {
		fmt.Fprintf(w, "  %-12s %s\n", "differs", c.Text)
	}
	r.printRemarks(w)
	r.Findings.Print(w)
	switch {
	case r.Written:
		for _, c := range r.Drift {
			fmt.Fprintf(w, "  %-12s %s\n", "changed", finding.Printable(c.Text))
		}
		fmt.Fprintf(w, "wrote %s\n", finding.Printable(r.File))
	case r.File != "" && len(r.Findings) == 0:
		fmt.Fprintf(w, "ok   the game moves as %s says\n", finding.Printable(r.File))
	}
	if len(r.Findings) > 0 {
		fmt.Fprintf(w, "FAIL the profile has %s\n", finding.Count(len(r.Findings), "finding"))
	}
}
