package reference

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/retick/retick/internal/tools/docpage"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/pawn"
)

const settingsIntroduction = "These are the keys of `[tuning]` in a [scenario](scenarios.md) for the reference game. On the command line, write\n" +
	"`--set tuning.max_step=20`. A setting marked † changes what packets mean, so an isolated replay refuses to change it."

func TestTheListOfSettingsIsCurrent(t *testing.T) {
	page := docpage.New(t, "Settings of the reference game", "the game's sim.Setting values", "./sim/reference")
	page.Paragraph(settingsIntroduction)
	mover := pawn.Mover()
	networked := netcode.NewGame(mover).Settings
	page.Paragraph("## Pawns\n\n[The reference game](../reference-game.md) tells how a pawn moves.")
	writeSettings(page, mover.Settings)
	page.Paragraph("## Netcode\n\nEvery mover that runs on retick's [netcode](../netcode.md) has these too, yours included.")
	writeSettings(page, without(networked, mover.Settings))
	page.Paragraph("## Bodies\n\n[Bodies](../bodies.md) describes the physics and the sync strategies. A meaning that starts with a strategy's name is for that one only.")
	writeSettings(page, without(Game().Settings, networked))
	page.Check(t, "../../docs/reference/settings.md")
}

func without(settings, others []sim.Setting) []sim.Setting {
	return slices.DeleteFunc(slices.Clone(settings), func(s sim.Setting) bool {
		return slices.ContainsFunc(others, func(other sim.Setting) bool { return other.Name == s.Name })
	})
}

func writeSettings(page *docpage.Page, settings []sim.Setting) {
	var rows [][]string
	for _, s := range settings {
		name, value, values := "`"+s.Name+"`", docpage.Number(s.Default), docpage.Number(s.Min)+" to "+docpage.Number(s.Max)
		if s.Wire {
			name += " †"
		}
		if s.Whole {
			values += ", whole"
		}
		if s.Switch {
			value, values = fmt.Sprint(s.Default != 0), "true or false"
		}
		words := []string{values}
		for _, word := range slices.Sorted(maps.Keys(s.Names)) {
			words = append(words, fmt.Sprintf("`%q` is %s", word, docpage.Number(s.Names[word])))
		}
		rows = append(rows, []string{name, value, strings.Join(words, "; "), s.Doc})
	}
	page.Table([]string{"setting", "default", "range", "meaning"}, rows)
}
