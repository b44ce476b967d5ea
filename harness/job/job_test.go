package job_test

import (
	"encoding/json"
	"testing"

	"github.com/retick/retick/harness/job"
)

// One build reads another's trace, so a line that the first release printed must go on meaning the same.
func TestAReleasedTraceLineSurvivesJSON(t *testing.T) {
	const released = `{"move":3,"repeat":true,"step":"step up","text":"raise","values":[{"name":"h","value":"0.1"}],` +
		`"sweep":{"from":[0,0,2],"to":[0,0,37],"end":[0,0,30],"shape":"box1","triangle":-1,"contact":[0,0,206],"normal":[0,0,-1]}}`
	var line job.TraceLine
	if err := json.Unmarshal([]byte(released), &line); err != nil {
		t.Fatal(err)
	}
	if again, err := json.Marshal(line); err != nil || string(again) != released {
		t.Errorf("got %s, %v", again, err)
	}
}
