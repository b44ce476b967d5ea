package source_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/harness/internal/source"
	"github.com/retick/retick/harness/job"
	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/netcode"
	"github.com/retick/retick/sim/rows"
)

const glide = "seconds = 0.5\nplayer = [{name = 'a', script = [{time = 0, forward = 1}]}]\n"

func write(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEachKindOfSourceSaysWhereItsRowsComeFrom(t *testing.T) {
	write(t, map[string]string{"m.toml": glide, "m.log": "time,x,y,z\n0.25,25,0,0\n0.5,50,0,0\n"})
	opener := &source.Opener{Game: netcode.NewGame(toy.Mover())}
	for _, c := range []struct {
		name    string
		options job.OpenOptions
		mode    string
		rows    int64
	}{
		{"m.toml", job.OpenOptions{}, "scenario", 60},
		{"m.toml", job.OpenOptions{Replay: job.Linked}, "linked", 60},
		{"m.toml", job.OpenOptions{Replay: job.Isolated}, "isolated", 60},
		{"m.log", job.OpenOptions{Scenario: "m.toml"}, "log", 2},
	} {
		src, err := opener.Open(t.Context(), c.name, c.options)
		if err != nil {
			t.Fatal(err)
		}
		verdict, err := src.Judge(t.Context(), job.JudgeOptions{Only: []string{"finite"}})
		if err := errors.Join(err, src.Close()); err != nil || verdict.Rows != c.rows || src.Mode() != c.mode {
			t.Errorf("%s as %s: got %+v, %v", c.name, src.Mode(), verdict, err)
		}
	}
}

func TestOptionsThatWouldBeIgnoredAreRefused(t *testing.T) {
	write(t, map[string]string{"m.toml": glide, "m.csv": "time,x,y,z\n"})
	opener := &source.Opener{Game: netcode.NewGame(toy.Mover())}
	for want, options := range map[string]job.OpenOptions{
		"options for logs": {Log: rows.Options{Hz: 60}}, "read together": {With: []string{"m.csv"}},
		"takes no other": {Scenario: "m.toml"}, "test, linked or isolated": {Replay: "backwards"},
	} {
		if _, err := opener.Open(t.Context(), "m.toml", options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	empty := opener.FromScenario("empty", &sim.Scenario{Duration: time.Second, Level: &sim.Level{}})
	if _, err := empty.Judge(t.Context(), job.JudgeOptions{}); !errors.Is(err, job.ErrNothingChecked) {
		t.Errorf("a match with nobody in it gives %v", err)
	}
}

func TestAProfileHoldsForTheFoldersBelowIt(t *testing.T) {
	write(t, map[string]string{
		"go.mod": "", "corpus/profile.toml": "", "corpus/deep/a.toml": "", "corpus/module/go.mod": "",
		"old/profile.toml": glide, "old/golden/profile.golden": "",
	})
	for path, want := range map[string]string{
		"corpus": "corpus/profile.toml", "corpus/deep/a.toml": "corpus/profile.toml", "corpus/module": "", "old": "", ".": "",
	} {
		if got := filepath.ToSlash(source.ProfileFile(path)); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
