package scheduler

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/trawl/trawl/components"
)

const (
	// A host is probed after minDenials pages in a row were denied. Each time
	// that it proves to be open, that takes twice as many, up to maxDenials.
	minDenials, maxDenials = 5, 80
	// lastDenials is how many more a closed host may deny, before it is given up.
	lastDenials = 10
)

// denials tells a host that has closed its door from one with some private pages.
type denials struct {
	inARow   int
	probeAt  int    // 0 for minDenials
	closed   bool   // it denied the probe too
	lastGood string // the URL of the last page that it gave
}

func (d *denials) noteAnswer(req *components.Request, resp *components.Response) {
	d.inARow, d.closed = 0, false
	isPage := len(resp.Body) > 0 && !strings.HasSuffix(req.URL, "/robots.txt")
	if isPage && resp.StatusCode == http.StatusOK && req.Method == http.MethodGet {
		d.lastGood = req.URL
	}
}

// Denied counts a page that failed with 401 or 403. After a few in a row it
// calls probe with the last page that the host gave, or else "/". If that is
// denied too, the host is slowed, and at last given up.
func (p *Permit) Denied(name string, cause error, probe func(url string) (denied bool)) {
	var h *host
	var url string
	p.scheduler.update(func() {
		h = p.scheduler.hosts.named(name)
		d := &h.pace.denials
		d.inARow++
		switch probeAt := cmp.Or(d.probeAt, minDenials); {
		case d.closed && d.inARow >= probeAt+lastDenials:
			h.pace.giveUp(fmt.Errorf("it denies every request: %w", cause))
			h.wake()
		case d.closed:
			h.pace.penalise(p.began, time.Now(), 1.5, 0.5)
		case d.inARow == probeAt:
			url = cmp.Or(d.lastGood, "/")
		}
	})
	if url == "" {
		return
	}
	denied := probe(url)
	p.scheduler.update(func() {
		d := &h.pace.denials
		probeAt := cmp.Or(d.probeAt, minDenials)
		if !denied {
			d.inARow, d.probeAt = 0, min(2*probeAt, maxDenials)
		} else if d.inARow >= probeAt {
			d.inARow, d.closed = probeAt, true
		}
	})
}
