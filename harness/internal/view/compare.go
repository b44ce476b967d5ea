package view

import (
	"context"
	"fmt"
	"strings"

	"github.com/retick/retick/harness/internal/compare"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/recorder"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
)

// maxOverlaid is as many variants as colours can tell apart.
const maxOverlaid = 8

// Overlay returns a page with the variants of a comparison on top of each other, and their table.
func Overlay(game *sim.Game, title string, results []job.Variant) *Page {
	p := &Page{Title: title, Game: game, Scenario: results[0].Scenario, Table: table(results)}
	for _, r := range results[:min(len(results), maxOverlaid)] {
		p.Runs = append(p.Runs, Run{Name: r.Name, Part: Variant, Play: func(ctx context.Context, options replay.Options, sink recorder.Sink) error {
			return replay.Run(ctx, game, r.Scenario, options, sink)
		}})
	}
	if len(results) > maxOverlaid {
		p.Notes = append(p.Notes, fmt.Sprintf("Only the first %d of %d variants are drawn.", maxOverlaid, len(results)))
	}
	return p
}

// table returns a line of headings, and a line of measures for each result.
func table(results []job.Variant) [][]string {
	columns := compare.Columns(len(results[0].Scenario.Bodies) == 0)
	lines, group := [][]string{{""}}, ""
	for _, c := range columns {
		lines[0] = append(lines[0], heading(c.Title, &group))
	}
	for i := range results {
		line := []string{results[i].Name}
		for _, c := range columns {
			line = append(line, c.Cell(&results[i].Measures))
		}
		lines = append(lines, line)
	}
	return lines
}

// heading spells out a title that, in a terminal, leans on the group named to its left or breaks across two lines.
func heading(title [3]string, group *string) string {
	switch {
	case title[0] != "":
		*group = title[0]
	case title[1] == "worst" || title[1] == "jitter" || title[1] == "up":
		title[0] = *group
	}
	return strings.TrimSpace(strings.ReplaceAll(strings.Join(title[:], " "), "- ", ""))
}
