package browser

import (
	"context"
	"fmt"
	"hash/fnv"
	"strings"
	"sync"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
)

const (
	enoughMisses = 20  // pages of a kind that gain nothing, before that is believed
	sampleEvery  = 10  // of the pages after those, one in this many is still rendered
	shellText    = 500 // bytes of text, under which a page is a shell for scripts to fill
	maxKinds     = 10_000
)

// auto renders p if its source will not do.
func (s *Sender) auto(ctx context.Context, p *page) (*components.Response, error) {
	if s.click != nil && matches(s.click, p.source) {
		return s.render(ctx, p)
	}
	missing := s.opts.Missing(p.source)
	if missing == 0 && (s.waitFor == nil || matches(s.waitFor, p.source)) {
		return p.source, nil
	}
	kind := p.kind()
	if textLength(p.source) >= shellText && !s.lessons.worthTrying(kind) {
		p.warn(ctx, "rendering added nothing to %d pages of a kind, so most others like them were not rendered; --render always renders all", enoughMisses)
		return p.source, nil
	}
	drawn, err := s.render(ctx, p)
	if err == nil {
		s.lessons.learn(kind, drawn.StatusCode/100 != 2 || s.opts.Missing(drawn) < missing || s.waitFor != nil)
	}
	return drawn, err
}

// kind is the same for pages that are likely to be built alike: those of one
// site, label and top directory that have the same scripts.
func (p *page) kind() uint64 {
	top, _, nested := strings.Cut(strings.TrimPrefix(p.url.Path(), "/"), "/")
	if !nested {
		top = ""
	}
	sum := fnv.New64a()
	fmt.Fprintf(sum, "%q %q %q", p.url.HostPort(), p.req.Label, top)
	all, _ := selector.Compile("script")
	found, _ := all.Find(p.source)
	for _, script := range found {
		src, _ := script.Attr("src")
		src, _, _ = strings.Cut(src, "?")
		fmt.Fprintf(sum, " %q", src)
	}
	return sum.Sum64()
}

// lessons holds what rendering has done for each kind of page.
type lessons struct {
	mu    sync.Mutex
	kinds map[uint64]lesson
}

type lesson struct {
	helped          bool // once is enough
	misses, skipped int
}

func (l *lessons) worthTrying(kind uint64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	known := l.kinds[kind]
	if known.helped || known.misses < enoughMisses {
		return true
	}
	known.skipped++
	l.kinds[kind] = known
	return known.skipped%sampleEvery == 0
}

func (l *lessons) learn(kind uint64, helped bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.kinds == nil || len(l.kinds) > maxKinds {
		l.kinds = map[uint64]lesson{}
	}
	known := l.kinds[kind]
	known.helped = known.helped || helped
	known.misses++
	l.kinds[kind] = known
}

func (l *lessons) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.kinds = nil
}
