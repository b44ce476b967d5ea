package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/retick/retick/internal/tools/planted"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
)

func TestJudgeListsTheRulesBroken(t *testing.T) {
	file := filepath.Join(t.TempDir(), "case.toml")
	const fallsForEver = "seconds = 0.5\nplayer = [{name = 'a', at = [0, 0, 0]}]\nexpect = [{entity = 'a', mode = 'walking'}]"
	if err := os.WriteFile(file, []byte(fallsForEver), 0o600); err != nil {
		t.Fatal(err)
	}
	reply, err := probe{planted.Request{File: file}, reference.Game()}.judge(t.Context())
	if err != nil || !slices.Equal(reply.Broken, []string{sim.RuleExpect}) {
		t.Errorf("%q, %v", reply.Broken, err)
	}
}

func TestDigestsTellGamesApart(t *testing.T) {
	heavier := reference.Game()
	heavier.Settings = slices.Clone(heavier.Settings)
	heavier.Settings[slices.IndexFunc(heavier.Settings, func(s sim.Setting) bool { return s.Name == "gravity" })].Default *= 1.1
	var digests [3][]uint64
	for i, game := range []*sim.Game{reference.Game(), reference.Game(), heavier} {
		reply, err := probe{planted.Request{Seed: 1, Cases: 3}, game}.digest(t.Context())
		if digests[i] = reply.Digests; err != nil || len(reply.Digests) != 3 {
			t.Fatalf("%v, %v", reply.Digests, err)
		}
	}
	if !slices.Equal(digests[0], digests[1]) || slices.Equal(digests[0], digests[2]) {
		t.Errorf("%x", digests)
	}
}

func TestABadRequestIsRefused(t *testing.T) {
	for _, args := range [][]string{nil, {"not JSON"}, {`{"Task": "dance"}`}} {
		if run(t.Context(), args) == nil {
			t.Errorf("%q was taken", args)
		}
	}
}
