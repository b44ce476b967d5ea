package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/search"
	"github.com/retick/retick/internal/grouping"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim/scenario"
)

type fuzzResult struct{ *search.Result }

func (r fuzzResult) failed() bool { return len(r.Findings) > 0 }

// fuzzResult saves each group's scenario if it is asked to. A finding that can't be saved is still reported.
func (a *app) fuzzResult(f *fuzzFlags, found *fuzz.Result, save bool) (_ fuzzResult, failed error) {
	other := ""
	if f.other != nil {
		other = f.other.Name
	}
	r := search.ResultOf(&f.Options, found, other)
	r.Label, r.Notes, r.Again = f.label, f.notes, a.command(f.again(found)...)
	for _, g := range found.Groups {
		shown, path := shownOf(&g, r.Again), ""
		text, err := scenario.MarshalIn(f.out, g.Scenario, a.Game)
		if err == nil && save {
			path, err = grouping.Save(f.out, g.Finding.Family(), text)
		}
		if failed = cmp.Or(failed, err); err == nil && save {
			shown.Case = filepath.ToSlash(path)
			shown.Command = a.seeFound(f, &g, shown.Case)
		}
		r.AddGroup(&g, shown, text)
	}
	for i := 0; i < len(found.Parts) && f.forMerge(); i++ {
		p := &found.Parts[i]
		shown := shownOf(&p.Group, r.Again)
		if j := slices.IndexFunc(found.Groups, func(g fuzz.Group) bool { return g.Case == p.Case && g.Finding.Signature() == p.Finding.Signature() }); j >= 0 {
			shown.Case, shown.Command = r.Findings[j].Case, r.Findings[j].Command
		}
		text, err := scenario.MarshalIn(f.out, p.Scenario, a.Game)
		failed = cmp.Or(failed, err)
		r.AddPart(p, shown, text, a.seeFound(f, &p.Group, search.AnyFile))
	}
	return fuzzResult{r}, failed
}

// shownOf returns the finding of a group that has no file, and so is shown again by the whole search.
func shownOf(g *fuzz.Group, again string) finding.Finding {
	f := finding.Finding{Finding: g.Finding, Case: fmt.Sprintf("case %d", g.Case)}
	if f.Command = again; g.Unrepeatable {
		f.Cause = "it did not show again when the case was run a second time: the game depends on something outside the match"
	}
	if g.CutShort {
		f.Then = strings.TrimPrefix(f.Then+"; shrinking was cut short, and --shrink-for gives it longer", "; ")
	}
	return f
}

// seeFound returns the command that shows a group's finding from its file.
func (a *app) seeFound(f *fuzzFlags, g *fuzz.Group, file string) string {
	if g.Finding.Rule == fuzz.RuleDiff {
		return finding.Command(a.Program, slices.Concat([]string{"explain", file}, f.against.args(), a.mover.args())...)
	}
	return a.seeSaved(file)
}

func (f *fuzzFlags) forMerge() bool { return f.Shards > 1 || f.result != "" }

// work returns all that the shards of one search must agree on.
func (f *fuzzFlags) work() []string {
	var known []string
	for _, k := range f.Known {
		known = append(known, k.Signature())
	}
	slices.Sort(known)
	work := []string{strconv.FormatUint(f.Seed, 10), strconv.Itoa(f.Cases), strings.Join(f.Only, ","), f.level,
		strings.Join(slices.Compact(known), ","), strconv.FormatBool(f.Steer)}
	if f.other != nil {
		work = append(append(work, cmp.Or(f.other.Commit, f.other.Name)), f.tolerances...)
	}
	return work
}

// again returns the arguments that run the same cases.
func (f *fuzzFlags) again(found *fuzz.Result) []string {
	cases := max(1, found.Cases) * max(1, f.Shards)
	if f.Cases > 0 {
		cases = min(cases, f.Cases)
	}
	again := []string{"fuzz", f.level, "--seed", strconv.FormatUint(f.Seed, 10), "--cases", strconv.Itoa(cases)}
	if f.Shards > 1 {
		again = append(again, "--shard", f.shard.String())
	}
	if len(f.Only) > 0 {
		again = append(again, "--rule", strings.Join(f.Only, ","))
	}
	if f.pool != "" {
		again = append(again, "--pool", f.pool)
	} else if f.Steer {
		again = append(again, "--steer")
	}
	again = append(again, f.against.args()...)
	for _, tolerance := range f.tolerances {
		again = append(again, "--tolerance", tolerance)
	}
	// The folder that findings go to would hide this search's own, though not from a shard.
	for _, dir := range f.known {
		if len(found.Groups) == 0 || f.Shards > 1 || filepath.Clean(dir) != filepath.Clean(f.out) {
			again = append(again, "--known", dir)
		}
	}
	return slices.DeleteFunc(again, func(arg string) bool { return arg == "" })
}
