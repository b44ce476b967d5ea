package bisect

import (
	"context"
	"regexp"
	"strings"

	"github.com/retick/retick/harness/internal/revision"
)

var (
	hashLine = regexp.MustCompile(`(?m)^[0-9a-f]{40,64}$`)
	firstBad = regexp.MustCompile(`(?m)^[0-9a-f]+ is the first '?bad'? commit`)
)

// gitBisect runs one step of git bisect. Once that is over it returns the first bad commit, or those that may be it.
func gitBisect(ctx context.Context, clone *revision.Clone, args ...string) (culprits []Commit, err error) {
	out, err := clone.Git(ctx, append([]string{"bisect"}, args...)...)
	var revisions []string
	switch {
	case strings.Contains(out, "'skip'ped commits left"):
		revisions = hashLine.FindAllString(out, -1)
	case err != nil:
		return nil, err
	case firstBad.MatchString(out):
		revisions = []string{"refs/bisect/bad"}
	}
	for _, name := range revisions {
		c, err := clone.Commit(ctx, name)
		if err != nil {
			return nil, err
		}
		culprits = append(culprits, c)
	}
	return culprits, nil
}
