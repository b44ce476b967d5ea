package otherbuild

import (
	"bytes"
	"encoding/gob"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retick/retick/internal/tools/toy"
	"github.com/retick/retick/props"
	"github.com/retick/retick/sim/netcode"
)

func TestServeGoesOnAfterARefusal(t *testing.T) {
	var in, out bytes.Buffer
	requests := gob.NewEncoder(&in)
	for _, text := range []string{"seconds = 1\ntuning.newer = 1", "seconds = 1\nplayer = [{name = 'a', at = [7, 0, 0]}]"} {
		file := filepath.Join(t.TempDir(), "case.toml")
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil || requests.Encode(request{File: file}) != nil {
			t.Fatal(err)
		}
	}
	if err := Serve(t.Context(), netcode.NewGame(toy.Mover()), props.Options{}, &in, &out); err != nil {
		t.Fatal(err)
	}
	_, answers, _ := strings.Cut(out.String(), greeting)
	var refused, played reply
	if replies := gob.NewDecoder(strings.NewReader(answers)); replies.Decode(&refused) != nil || replies.Decode(&played) != nil {
		t.Fatalf("got %q", &out)
	}
	if !strings.Contains(refused.Refusal, "newer") || len(played.Played.Rows) == 0 || played.Played.Rows[0].Pos.X != 7 {
		t.Errorf("got %+v, and then %+v", refused, played)
	}
}
