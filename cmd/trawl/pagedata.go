package main

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/internal/lazy"
	"github.com/trawl/trawl/internal/web/media"
	"github.com/trawl/trawl/internal/web/secret"
	"github.com/trawl/trawl/internal/web/weburl"
)

// pageData holds the answers in JSON that a rendered page's scripts got, in order.
type pageData struct {
	mu      sync.Mutex
	answers []*components.Response
	bytes   int
}

// record returns the context for fetching the page.
func (d *pageData) record(ctx context.Context) context.Context {
	const maxBytes = 256 << 20
	return browser.OnData(ctx, func(resp *components.Response) {
		d.mu.Lock()
		defer d.mu.Unlock()
		repeats := func(old *components.Response) bool {
			return old.URL == resp.URL && slices.Equal(old.Request.Body, resp.Request.Body) && slices.Equal(old.Body, resp.Body)
		}
		if d.bytes < maxBytes && !slices.ContainsFunc(d.answers, repeats) {
			d.answers = append(d.answers, resp)
			d.bytes += len(resp.Body)
		}
	})
}

func (d *pageData) list(w io.Writer) {
	if len(d.answers) == 0 {
		return
	}
	say(w, unstyled, "The page got JSON from:")
	for _, resp := range d.answers {
		say(w, unstyled, "  %s %s (%s)", resp.Request.Method, weburl.Redact(resp.URL), humanize.Bytes(uint64(len(resp.Body))))
	}
	say(w, faint, "To see which holds a value, open the page in trawl shell with the same flags, and type find VALUE.")
}

// browserHeader matches what any browser sends, and what the flags for a body set.
var browserHeader = lazy.Regexp(`^(Sec-.*|Referer|Origin|Priority|Pragma|Cache-Control|Content-Length)$`)

// commandFor returns the start of the command that makes req with no browser.
// A header that may be a secret is left to an environment variable.
func commandFor(req *components.Request) string {
	words := []string{"trawl", "scrape", shellQuote(seeds.EscapeURL(weburl.Redact(req.URL)))}
	header, impliedMethod := req.Header.Clone(), http.MethodGet
	if header.Get("Accept") == "*/*" {
		header.Del("Accept")
	}
	if len(req.Body) > 0 {
		flag, impliedType := "-d", "application/x-www-form-urlencoded"
		kind := media.Essence(header.Get("Content-Type"))
		if kind == "application/json" {
			flag, impliedType = "--json", kind
		}
		if kind == impliedType {
			header.Del("Content-Type")
		}
		words, impliedMethod = append(words, flag, shellQuote(seeds.EscapeBody(string(req.Body)))), http.MethodPost
	}
	if method := cmp.Or(req.Method, http.MethodGet); method != impliedMethod {
		words = append(words, "-X", shellQuote(method))
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		switch {
		case browserHeader().MatchString(name):
		case secret.IsHeader(name):
			variable := "TRAWL_" + strings.ToUpper(regexp.MustCompile(`\W`).ReplaceAllString(name, "_"))
			words = append(words, "-H", shellQuote(name+": ")+`"$`+variable+`"`)
		default:
			words = append(words, "-H", shellQuote(name+": "+header.Get(name)))
		}
	}
	return strings.Join(words, " ")
}
