package cli

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress returns a bar on standard error, which is silent unless that is a terminal. A total of −1 gives a spinner.
// The bar is safe for concurrent use; call its Finish before showing a result.
func (a *app) progress(label string, total int64) *progressbar.ProgressBar {
	file, ok := a.Stderr.(*os.File)
	if !ok || total == 0 || !term.IsTerminal(int(file.Fd())) {
		return progressbar.NewOptions64(max(total, 1), progressbar.OptionSetVisibility(false))
	}
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(file),
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish())
}
