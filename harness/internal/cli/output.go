package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/report"
	"github.com/retick/retick/recorder"
)

// errFindings ends a command that has shown its findings.
var errFindings = errors.New("there are findings")

// outcome is the part of a result that every command has. Embed it in a struct with snake_case JSON tags.
type outcome struct {
	Findings finding.List `json:"findings"`
}

func (o outcome) failed() bool { return len(o.Findings) > 0 }

// remarks are the warnings and notes of a result.
type remarks struct {
	Warnings []string `json:"warnings,omitempty"`
	Notes    []string `json:"notes,omitempty"`
}

func (r remarks) printRemarks(w io.Writer) {
	for _, warning := range r.Warnings {
		fmt.Fprintf(w, "  %-12s %s\n", "warning", finding.Printable(warning))
	}
	for _, note := range r.Notes {
		fmt.Fprintf(w, "  %-12s %s\n", "note", finding.Printable(note))
	}
}

// result is a struct that embeds an outcome.
type result interface{ failed() bool }

// show writes a command's result: as JSON if that was asked for, and else by calling text. The error that it returns
// gives the exit status.
func (a *app) show(r result, text func(io.Writer)) error {
	a.shown = true
	out := bufio.NewWriter(a.Stdout)
	if a.json {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(r); err != nil {
			return err
		}
	} else {
		text(out)
	}
	if err := out.Flush(); err != nil {
		return fmt.Errorf("writing the result: %w", err)
	}
	if r.failed() {
		return errFindings
	}
	return nil
}

// showError tells the user, and with --json also the program that is waiting for an object.
func (a *app) showError(err error, args []string) {
	if errors.Is(err, recorder.ErrDamaged) {
		err = fmt.Errorf("%w; fsck can salvage what is left", err)
	}
	message := finding.Printable(err.Error())
	if report.UnderActions() {
		message = report.Inert(message)
	}
	fmt.Fprintf(a.Stderr, "error: %s\n", message)
	// Bad usage can stop the parser before it reaches the flag.
	a.json = a.json || slices.Contains(args, "--json")
	if a.json && !a.shown {
		_ = a.show(struct {
			outcome
			Error string `json:"error"`
		}{Error: err.Error()}, nil)
	}
}

func count[N int | int64](n N, noun string) string { return finding.Count(n, noun) }
