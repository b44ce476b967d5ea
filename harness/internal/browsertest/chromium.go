package browsertest

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// chromium speaks the DevTools protocol.
type chromium struct{ ctx context.Context }

// Chromium starts that browser, until the test ends.
func Chromium(t testing.TB) *Browser {
	t.Helper()
	// The default options turn background networking off.
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(find(t, "chromium", "chromium-browser", "google-chrome")), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("use-angle", "swiftshader"), chromedp.Flag("enable-unsafe-swiftshader", true))
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b := &Browser{driver: chromium{ctx}}
	must(t, chromedp.Listen(ctx, b.hearChromium))
	b.Resize(t, 1440, 900)
	return b
}

func (b *Browser) hearChromium(event any) {
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requested(e.Request.URL)
	case *runtime.EventExceptionThrown:
		b.fault(e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled:
		b.fault("a call of console." + string(e.Type))
	case *log.EventEntryAdded:
		// Reading the picture back, as the tests do, draws a warning about speed.
		if e.Entry.Level == "error" || strings.Contains(e.Entry.Text, "INVALID_") {
			b.fault(e.Entry.Text)
		}
	}
}

func (c chromium) navigate(address string) error {
	return chromedp.Do(c.ctx, chromedp.Navigate(address))
}

func (c chromium) evaluate(expression string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

var chromiumKeys = strings.NewReplacer(Tab, kb.Tab, Enter, kb.Enter, Escape, kb.Escape, End, kb.End, Home, kb.Home, Left, kb.ArrowLeft, Down, kb.ArrowDown)

// press sends a key's character with its going down, as a keyboard does, so that a page can keep it from being typed.
func (c chromium) press(keys string) error {
	for _, key := range chromiumKeys.Replace(keys) {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			if _, err := chromedp.Call(c.ctx, input.DispatchKeyEvent, *event); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c chromium) drag(button int, from, to [2]int) error {
	held := func(p *input.DispatchMouseEventParams) {
		if p.Button, p.Buttons, p.ClickCount = input.MouseButtonLeft, 1, 1; button == 2 {
			p.Button, p.Buttons = input.MouseButtonRight, 2
		}
	}
	return chromedp.Do(c.ctx, chromedp.MouseEvent(chromedp.MousePressed, float64(from[0]), float64(from[1]), held),
		chromedp.MouseEvent(chromedp.MouseMoved, float64(to[0]), float64(to[1]), held),
		chromedp.MouseEvent(chromedp.MouseReleased, float64(to[0]), float64(to[1]), held))
}

func (c chromium) resize(width, height int) error {
	return chromedp.Do(c.ctx, chromedp.EmulateViewport(int64(width), int64(height)))
}

func (c chromium) screenshot() ([]byte, error) {
	return chromedp.Run(c.ctx, chromedp.CaptureScreenshot())
}
