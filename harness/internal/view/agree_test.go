package view_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/retick/retick/harness"
	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
	"github.com/retick/retick/sim/scenario"
)

// told is what the API says of a generated match, with the page that it writes of it.
type told struct {
	verdict     string
	findings    finding.List
	corrections map[string][]job.Correction
	page        []byte
}

// neverFalls makes about half of all generated matches fail.
var neverFalls = props.Rule{Name: "never-falls", Watch: func(props.Subject) props.Judge {
	return func(_, row *sim.Row) *sim.Finding {
		if row.Vel.Z < -500 {
			return &sim.Finding{Kind: "falls", Message: "it falls"}
		}
		return nil
	}
}}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// forGeneratedMatches checks each of so many, and demands that they have passes, failures and corrections among them.
func forGeneratedMatches(t *testing.T, n int, check func(*testing.T, told)) {
	config := harness.Config{Game: reference.Game(), Rules: []props.Rule{neverFalls}}
	matches, seen := must(fuzz.Scenarios(config.Game, nil))(t), map[string]int{}
	for seed := range n {
		sc, path := matches.Example(seed), filepath.Join(t.TempDir(), "match.toml")
		must(0, scenario.Save(path, sc, config.Game))(t)
		src := must(config.Open(t.Context(), path, job.OpenOptions{}))(t)
		verdict := must(src.Judge(t.Context(), job.JudgeOptions{}))(t)
		api := told{verdict: "ok", findings: finding.Of(path, "", verdict.Findings...), corrections: map[string][]job.Correction{}}
		if !verdict.Passed() {
			api.verdict = "FAIL"
		}
		for _, p := range slices.DeleteFunc(sc.Players, func(p sim.Player) bool { return p.Static }) {
			if list := must(src.Explain(t.Context(), job.ExplainOptions{Corrections: true, Entity: p.Name}))(t).Corrections; len(list) > 0 {
				api.corrections[p.Name], seen["corrected"] = list, seen["corrected"]+len(list)
			}
		}
		var page bytes.Buffer
		must(src.View(t.Context(), &page, nil, job.ViewOptions{}))(t)
		must(0, src.Close())(t)
		api.page, seen[api.verdict] = page.Bytes(), seen[api.verdict]+1
		if check(t, api); t.Failed() {
			t.Fatalf("that was the match of seed %d", seed)
		}
	}
	if t.Log(seen); len(seen) < 3 {
		t.Errorf("the matches show too little: %v", seen)
	}
}

func checkData(t *testing.T, api told) {
	packed := regexp.MustCompile(`id="part-manifest">([^<]*)`).FindSubmatch(api.page)[1]
	var page struct {
		Verdict     struct{ Word string }
		Findings    []struct{ Finding finding.Finding }
		Corrections []struct {
			job.Correction
			Entity string
		}
	}
	must(0, json.NewDecoder(must(gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(packed))))(t)).Decode(&page))(t)
	if page.Verdict.Word != api.verdict || len(page.Findings) != len(api.findings) {
		t.Fatalf("the page says %s with %d findings, and the API %s with %d", page.Verdict.Word, len(page.Findings), api.verdict, len(api.findings))
	}
	for i, f := range api.findings {
		if got := page.Findings[i].Finding.Text(); got != f.Text() {
			t.Errorf("the page has\n%sand the API\n%s", got, f.Text())
		}
	}
	corrections := map[string][]job.Correction{}
	for _, c := range page.Corrections {
		corrections[c.Entity] = append(corrections[c.Entity], c.Correction)
	}
	if diff := cmp.Diff(api.corrections, corrections); diff != "" {
		t.Errorf("the corrections differ (-API +page):\n%s", diff)
	}
}

func TestAPageAgreesWithTheAPI(t *testing.T) { forGeneratedMatches(t, 6, checkData) }
