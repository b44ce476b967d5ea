package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/retick/retick/harness/internal/finding"
)

type rmResult struct {
	outcome
	Removed []string `json:"removed"`
}

func rmCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "rm NAME...",
		Short:   "Remove recordings from the store",
		Long:    "Remove recordings from the store, and free their space. If one is not there, none is removed.",
		Example: a.examples("rm monday", "rm monday tuesday --store nightly"),
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, names []string) error {
			st, err := a.opener().Store()
			if err != nil {
				return err
			}
			if err := st.Remove(names...); err != nil {
				return err
			}
			return a.show(rmResult{Removed: names}, func(w io.Writer) {
				for _, name := range names {
					fmt.Fprintln(w, "removed", finding.Printable(name))
				}
			})
		},
	}
}
