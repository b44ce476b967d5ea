package rtk_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"time"

	"github.com/retick/retick/recorder/rtk"
	"github.com/retick/retick/replay"
	"github.com/retick/retick/sim"
	"github.com/retick/retick/sim/reference"
)

// Record a match, then enter it in the middle. [rtk.Create] and [rtk.Open] do the same with a file.
func Example() {
	game := reference.Game()
	match := &sim.Scenario{Duration: 2 * time.Second, Level: &sim.Level{}, Players: []sim.Player{{Name: "a"}}}

	var data bytes.Buffer
	w, err := rtk.NewWriter(&data, replay.NewHeader(game, match))
	if err != nil {
		log.Fatal(err)
	}
	if err := replay.Run(context.Background(), game, match, replay.Options{Keyframes: time.Second}, w); err != nil {
		log.Fatal(err)
	}
	if err := w.Commit(); err != nil {
		log.Fatal(err)
	}

	file, err := rtk.Read(bytes.NewReader(data.Bytes()), int64(data.Len()), "match")
	if err != nil {
		log.Fatal(err)
	}
	for entry, err := range file.Scan("a", 1500*time.Millisecond) {
		fmt.Println("the keyframe before 1.5 s is at", entry.Frame.Start, err)
		break
	}
	// Output: the keyframe before 1.5 s is at 1s <nil>
}
