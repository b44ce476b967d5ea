package harness

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/retick/retick/harness/internal/finding"
	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/internal/chance"
	"github.com/retick/retick/props"
	"github.com/retick/retick/props/fuzz"
	"github.com/retick/retick/props/shrink"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/scenario"
)

// Search adjusts [Check] and [Fuzz]. The zero value applies every invariant to the same 100 matches each time.
type Search struct {
	// Seed picks the matches. Zero means 1.
	Seed uint64
	// Cases is how many matches Check runs, or how many Fuzz starts from. Zero means 100 and 10. Under go test -short,
	// Check runs a fifth of them, and at least one.
	Cases int
	// Only, if not empty, names the rules to apply.
	Only []string
	// Adjust waives or adjusts rules in every match, by name, as a scenario's own table of rules does.
	Adjust map[string]sim.RuleOptions
	// Profile names a profile.toml. Empty means that of the test's folder, of "corpus" or "testdata" in it, or of a folder
	// above, if there is one. With a profile the two-sided rules apply, and Check fails if the game has drifted from it.
	Profile string
	// Waivers are added to every match.
	Waivers []sim.Waiver
	// Against, if set, is another build, from [OpenBuild] or [fuzz.GameBuild]. The property is then that it gives the same
	// rows, within Tolerances, and no rule is applied.
	Against    fuzz.Build
	Tolerances map[string]float64
	// Known lists the signatures or families of findings to pass over.
	Known []string
	// Tuning fixes settings of the game in every match.
	Tuning sim.Settings
	// Out, if set, is a folder in which to save the scenario of a finding. It is printed in any case.
	Out string
}

// Check is a property test: it generates matches with rapid, and fails with a shrunk scenario at the first that breaks
// an invariant. The flags -rapid.seed and -rapid.checks overrule the search's own. rapid's settings belong to the whole
// process, so don't run Check in parallel with other tests that use rapid.
func Check(t *testing.T, game *sim.Game, search Search) {
	t.Helper()
	Config{Game: game}.Check(t, search)
}

// Check is like the function [Check].
func (c Config) Check(t *testing.T, search Search) {
	t.Helper()
	p := c.property(t, search)
	if p.figures != nil && search.Against == nil {
		c.checkDrift(t, p.Profile)
	}
	rapidFlags.Lock()
	defer rapidFlags.Unlock()
	defer setRapid("seed", strconv.FormatUint(cmp.Or(search.Seed, 1), 10))()
	checks := cmp.Or(search.Cases, 100)
	if testing.Short() {
		// rapid then runs a fifth of the checks, rounded down.
		const shortShare = 5
		checks = max(checks, shortShare)
	}
	defer setRapid("checks", strconv.Itoa(checks))()
	// The scenario is shrunk here, and unlike a fail file it outlives a change to the generators.
	defer setRapid("shrinktime", "0s")()
	defer setRapid("nofailfile", "true")()
	rapid.Check(t, p.check)
	if err := p.whyNoPass(); err != nil && !t.Failed() {
		t.Fatal(err)
	}
	if c.Game.Warnings != nil {
		for _, warning := range c.Game.Warnings() {
			t.Log("warning:", warning)
		}
	}
}

// Fuzz is the body of a fuzz target. Under go test -fuzz, Go's coverage guides the generators; under plain go test, a
// few matches run.
func Fuzz(f *testing.F, game *sim.Game, search Search) {
	f.Helper()
	Config{Game: game}.Fuzz(f, search)
}

// Fuzz is like the function [Fuzz].
func (c Config) Fuzz(f *testing.F, search Search) {
	// A draw takes 16 bytes. Most matches take a few hundred draws, and none takes this many.
	const seedBytes, enoughBytes = 4 << 10, 128 << 10
	f.Helper()
	p := c.property(f, search)
	for i := range cmp.Or(search.Cases, 10) {
		f.Add(appendNoise(nil, chance.Source(cmp.Or(search.Seed, 1)).With(uint64(i)), seedBytes))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		fresh := *p // each input is a search of its own, with no signature pinned
		rapid.MakeFuzz(fresh.check)(t, appendNoise(slices.Clone(data), 0, enoughBytes))
	})
}

// appendNoise fills data up to a length with bytes that depend only on the source and their place.
func appendNoise(data []byte, source chance.Source, length int) []byte {
	for len(data)%8 != 0 {
		data = append(data, 0)
	}
	for len(data) < length {
		data = binary.LittleEndian.AppendUint64(data, uint64(source.With(uint64(len(data)))))
	}
	return data
}

var rapidFlags sync.Mutex

// setRapid sets one of rapid's flags, unless the user has, and returns the function that puts it back.
func setRapid(name, value string) (restore func()) {
	f := flag.Lookup("rapid." + name)
	_, given := os.LookupEnv("RAPID_" + strings.ToUpper(name))
	flag.Visit(func(set *flag.Flag) { given = given || set == f })
	if f == nil || given {
		return func() {}
	}
	old := f.Value.String()
	_ = f.Value.Set(value) // both values are of the flag's own type
	return func() { _ = f.Value.Set(old) }
}

// match keeps rapid from logging every field of a scenario.
type match struct{ *sim.Scenario }

func (m match) GoString() string {
	return fmt.Sprintf("a match of %v with %d players", m.Duration, len(m.Players))
}

type property struct {
	Config
	Search
	ctx     context.Context
	figures *props.Profile
	matches *rapid.Generator[match]
	// signature is that of the first finding, and failure its report. rapid tells failures apart by their stack, so
	// without this it would slip from one rule to another.
	signature, failure string
	// judged says of each rule whether it has judged a row. It is nil until a match has run.
	judged map[string]bool
}

func (c Config) property(tb testing.TB, search Search) *property {
	tb.Helper()
	if c.Game == nil {
		tb.Fatal("a search needs a game")
	}
	if search.Cases < 0 {
		tb.Fatal("Search.Cases is negative")
	}
	search.Profile = cmp.Or(search.Profile, source.UsualProfile())
	figures, err := source.ReadProfile(c.Game, search.Profile)
	if err != nil {
		tb.Fatal(err)
	}
	if c.AllRules = c.AllRules || figures != nil; !c.AllRules && len(search.Only) == 0 && search.Against == nil {
		tb.Log("the two-sided rules, such as flight and jump, are off: to turn them on, write a profile.toml with the command profile --update, or set Config.AllRules")
	}
	scenarios, err := fuzz.Scenarios(c.Game, search.Tuning)
	if err != nil {
		tb.Fatal(err)
	}
	matches := rapid.Map(scenarios, func(sc *sim.Scenario) match {
		sc.Rules, sc.Waivers = search.Adjust, search.Waivers
		return match{sc}
	})
	return &property{Config: c, Search: search, figures: figures, ctx: tb.Context(), matches: matches}
}

func (p *property) check(t *rapid.T) {
	sc := p.matches.Draw(t, "match").Scenario
	report, err := p.judge(sc)
	if err != nil {
		t.Fatal(err)
	}
	if p.judged == nil {
		p.judged = map[string]bool{}
	}
	for _, outcome := range report.Outcomes {
		p.judged[outcome.Rule] = p.judged[outcome.Rule] || outcome.Status == props.Passed || outcome.Status == props.Failed
	}
	for _, f := range report.Findings {
		if p.signature == "" && !slices.Contains(p.Known, f.Signature()) && !slices.Contains(p.Known, f.Family()) {
			p.signature, p.failure = f.Signature(), p.describe(sc, f)
		}
		if f.Signature() == p.signature {
			t.Log(p.failure) // rapid would print a fatal message twice
			t.Fatal(p.signature)
		}
	}
}

func (p *property) judge(sc *sim.Scenario) (*props.Report, error) {
	if p.Against == nil {
		return props.Run(p.ctx, p.Game, sc, props.Options{Rules: p.Rules, Only: p.Only, AllRules: p.AllRules, Profile: p.figures})
	}
	report := &props.Report{Outcomes: []props.Outcome{{Rule: fuzz.RuleDiff, Status: props.Passed}}}
	f, err := fuzz.Compare(p.ctx, p.Game, p.Against, sc, p.Tolerances)
	if f != nil {
		report.Findings = []sim.Finding{*f}
	}
	return report, err
}

func (p *property) shrink(sc *sim.Scenario, f sim.Finding) (*shrink.Result, error) {
	if f.Rule != fuzz.RuleDiff {
		return shrink.Finding(p.ctx, p.Game, sc, f, shrink.Options{Rules: p.Rules, AllRules: p.AllRules, Profile: p.figures})
	}
	return shrink.Scenario(p.ctx, p.Game, sc, func(ctx context.Context, sc *sim.Scenario) (*sim.Finding, error) {
		return fuzz.Compare(ctx, p.Game, p.Against, sc, p.Tolerances)
	}, shrink.Options{})
}

// whyNoPass says why a search with no finding proves nothing, or returns nil.
func (p *property) whyNoPass() error {
	if p.judged == nil {
		return errors.New("no match was run: -rapid.checks is too low")
	}
	for _, rule := range p.Only {
		if !p.judged[rule] {
			return fmt.Errorf("the rule %s had nothing to judge in any match", rule)
		}
	}
	return nil
}

// describe shrinks a finding, and gives it with its scenario.
func (p *property) describe(sc *sim.Scenario, f sim.Finding) string {
	small, err := p.shrink(sc, f)
	if err != nil {
		return fmt.Sprintf("%v\nit could not be shrunk: %v", f, err)
	}
	small.Scenario.About = fmt.Sprintf("%s: %s.", small.Finding.Rule, small.Finding.Message)
	data, err := scenario.Marshal(small.Scenario, p.Game)
	text := fmt.Sprintf("\n%s  signature %s\n\n%s", finding.Finding{Finding: small.Finding}.Text(), f.Signature(), data)
	if err == nil && p.Out != "" {
		var path string
		if path, err = (&fuzz.Group{Scenario: small.Scenario, Finding: small.Finding}).Save(p.Out, p.Game); err == nil {
			text += "\nsaved as " + path
		}
	}
	if err != nil {
		text += "\nthe scenario could not be written: " + err.Error()
	}
	return text
}
