package parser

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/fault"
	"github.com/trawl/trawl/internal/web/weburl"
)

// A counter is a compiled [Options.Page].
type counter struct {
	name        string
	start, step int
	ownStart    bool
}

func parseCounter(spec string) (*counter, error) {
	name, numbers, _ := strings.Cut(spec, "=")
	startText, stepText, _ := strings.Cut(numbers, ":")
	start, badStart := strconv.Atoi(cmp.Or(strings.TrimSpace(startText), "1"))
	step, badStep := strconv.Atoi(cmp.Or(strings.TrimSpace(stepText), "1"))
	name = strings.TrimSpace(name)
	_, notNumber := strconv.Atoi(name)
	if notNumber == nil || name == "" || badStart != nil || badStep != nil || step < 1 {
		return nil, fmt.Errorf("%q is not NAME[=START[:STEP]], such as page or offset=0:50", spec)
	}
	return &counter{name: name, start: start, step: step, ownStart: startText != ""}, nil
}

// FirstPage puts the number at which page starts into req. page is as
// [Options.Page]; if it has no START, a number that req already has stays.
func FirstPage(page string, req *components.Request) error {
	c, err := parseCounter(page)
	if err != nil {
		return err
	}
	if _, found := c.place(req).get(req); found && !c.ownStart {
		return nil
	}
	return c.set(req, c.start)
}

// place is in the query if the number is there already or req has no body.
func (c *counter) place(req *components.Request) place {
	_, inQuery := place{name: c.name}.get(req)
	return place{name: c.name, inBody: !inQuery && len(req.Body) > 0}
}

func (c *counter) set(req *components.Request, n int) error {
	return c.place(req).set(req, json.RawMessage(strconv.Itoa(n)))
}

// nextCountedPage returns the request for the page after this one.
func (pg *page) nextCountedPage(content string) pages {
	h := historyOf(pg.request())
	if content == "" {
		return pages{}
	}
	if slices.Contains(h.Contents, content) {
		return pages{repeats: true}
	}
	if h.AfterMissing {
		pg.cutShort = "the listing's page before this one is missing (HTTP 404)"
	}
	h.Contents, h.AfterMissing = withDigest(h.Contents, content), false
	return pg.nextNumber(h)
}

// nextNumber returns the request for the next number, which carries h on.
func (pg *page) nextNumber(h history) pages {
	c, from, req := pg.model.counter, pg.request(), pg.sameRequest()
	if _, found := c.place(req).get(req); !found && sameHost(from.RedirectedFrom, req.URL) {
		req.URL = from.RedirectedFrom // as when ?page=2 leads to /page/2/
	}
	text, _ := c.place(req).get(req)
	n, err := strconv.Atoi(text)
	if err != nil {
		n = c.start + h.Pages*c.step
	}
	if err := c.set(req, n+c.step); err != nil {
		pg.fail(fmt.Errorf("page: %w", err))
		return pages{}
	}
	h.Pages++
	h.attach(req, from)
	return pages{requests: []*components.Request{req}}
}

func mayBeTheEnd(status int) bool {
	return status == http.StatusNotFound || status == http.StatusBadRequest
}

// pastTheEnd handles a status that may say that the count has passed the last
// page, as a 404 does and WordPress's 400. A 404 may also be a gap in the
// listing, so one more page is asked for.
func (pg *page) pastTheEnd() ([]*components.Request, error) {
	h, status := historyOf(pg.request()), pg.resp.StatusCode
	switch {
	case h.Pages == 0:
	case h.AfterMissing, strings.Contains(pg.resp.Text(), "invalid_page_number"):
		return nil, nil
	case status == http.StatusNotFound:
		h.AfterMissing = true
		next := pg.nextNumber(h)
		return next.requests, pg.err
	}
	return nil, fault.StatusError(status)
}

func sameHost(a, b string) bool {
	x, badX := weburl.Parse(a)
	y, badY := weburl.Parse(b)
	return badX == nil && badY == nil && weburl.SameHost(x, y)
}
