package browser

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/internal/disk"
)

// ScreenshotHeader names the header of a rendered response that holds the path
// of its picture, when [Options.Screenshots] is set. The ready-made field
// "screenshot" reads it.
const ScreenshotHeader = "Trawl-Screenshot"

// maxScreenshotSide is in pixels. Chromium repeats a picture that is any larger.
const maxScreenshotSide = 16384

// screenshot saves a picture of the whole page, and returns its path.
func (p *page) screenshot(ctx context.Context) (string, error) {
	t := p.tab
	layout, err := call(ctx, t, t.target, cdppage.GetLayoutMetrics, cdp.Empty{})
	if err != nil {
		return "", err
	}
	size := layout.CSSContentSize
	if size.Height > maxScreenshotSide {
		p.warn(ctx, "screenshots show only the first %d pixels of longer pages", maxScreenshotSide)
	}
	clip := &cdppage.Viewport{Width: min(size.Width, maxScreenshotSide/4), Height: min(size.Height, maxScreenshotSide), Scale: 1}
	picture, err := call(ctx, t, t.target, cdppage.CaptureScreenshot, cdppage.CaptureScreenshotParams{Clip: clip, CaptureBeyondViewport: new(true)})
	if err != nil {
		return "", err
	}
	path := filepath.Join(p.sender.opts.Screenshots, p.screenshotName())
	err = os.MkdirAll(p.sender.opts.Screenshots, 0o777)
	if err == nil {
		err = disk.ReplaceBytes(path, picture.Data)
	}
	if err != nil {
		return "", crawl.Fail("disk", fmt.Errorf("save the screenshot: %w", err))
	}
	return path, nil
}

// screenshotName is the same for a page on every run. Its words are for people,
// and leave out the query, where keys are often put.
func (p *page) screenshotName() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %s", p.address, p.req.Key, p.req.Body))
	words := strings.FieldsFunc(strings.ToLower(p.url.Site()+p.url.Path()), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return fmt.Sprintf("%.80s-%x.png", strings.Join(words, "-"), sum[:8])
}
