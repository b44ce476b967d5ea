package props_test

import (
	"os"
	"strings"
	"testing"

	"github.com/retick/retick/props"
)

func TestTheManualListsEverySetting(t *testing.T) {
	manual, err := os.ReadFile("../docs/reference/invariants.md")
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(manual), "\r\n", "\n")
	for _, rule := range props.Rules() {
		_, section, found := strings.Cut(text, "\n### "+rule.Name+"\n")
		if !found && rule.OnRequest {
			continue // the fuzzer's own are on its page
		}
		section, _, _ = strings.Cut(section, "\n##")
		for _, setting := range rule.Settings {
			if !strings.Contains(section, "`"+setting.Name+"`") {
				t.Errorf("the manual lacks %s's setting %s", rule.Name, setting.Name)
			}
		}
	}
}
