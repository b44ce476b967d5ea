package scenario

import (
	"os"
	"regexp"
	"testing"
)

// The reference promises to be complete.
func TestDocsNameEveryKey(t *testing.T) {
	docs, err := os.ReadFile("../../docs/reference/scenarios.md")
	if err != nil {
		t.Fatal(err)
	}
	everything, _ := os.ReadFile("testdata/everything.toml")
	own := regexp.MustCompile(`^(max_s.*|sprint|gear|stun|pos)$`)
	for _, match := range regexp.MustCompile(`(?m)(?:^|[{ ])([a-z_]+) = `).FindAllStringSubmatch(string(everything), -1) {
		if key := match[1]; !own.MatchString(key) && !regexp.MustCompile(`\b`+key+`\b`).Match(docs) {
			t.Errorf("docs/reference/scenarios.md doesn't mention %s", key)
		}
	}
}
