package auto

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/selector"
)

// A Watcher is a parser that keeps with each run what [Watcher.Mend] needs: for
// every selector, digests of a few values from two pages, and a description of
// where they stood. That is about a kilobyte a selector, and costs the first few
// pages of a run a few milliseconds each. A crawler with no store keeps nothing.
type Watcher[T any] struct {
	inner   components.ResponseParser[T]
	key     string
	each    string
	targets []target
	known   bool // inner could describe its selectors

	examined [2]atomic.Int32 // pages and detail pages
	mu       sync.Mutex
	memory   memory
	renewed  map[string]bool // the traces that are from this run
}

// A memory is what is kept of one parser.
type memory struct {
	Version int               `json:"version"`
	Traces  map[string]*trace `json:"traces"`
}

const (
	memoryVersion = 1
	maxExamined   = 4       // pages of each kind in a run
	maxPageSize   = 4 << 20 // a larger page would take too long to describe
)

// Watch wraps a parser made by [parser.Struct], [parser.Fields] or [parser.Links].
// The name tells it apart from others in the same crawl.
func Watch[T any](name string, inner components.ResponseParser[T]) *Watcher[T] {
	w := &Watcher[T]{inner: inner, key: "selectors " + name}
	if specifier, ok := components.Find[parser.Specifier](inner); ok {
		fields, opts := specifier.Spec()
		w.each, w.targets, w.known = opts.Each, targetsOf(fields, opts), true
	}
	if links := linkTargetsOf(inner); len(links) > 0 {
		w.targets, w.known = append(w.targets, links...), true
	}
	return w
}

// Unwrap returns the parser that is watched.
func (w *Watcher[T]) Unwrap() components.ResponseParser[T] { return w.inner }

// Check reports a parser whose selectors are not known.
func (w *Watcher[T]) Check() error {
	if !w.known {
		return errors.New("auto.Watch needs a parser made by parser.Struct or parser.Fields")
	}
	return nil
}

// Open starts afresh, so that a crawler can run more than once.
func (w *Watcher[T]) Open(context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.renewed = nil
	w.examined[0].Store(0)
	w.examined[1].Store(0)
	return nil
}

// Parse parses as the inner parser does.
func (w *Watcher[T]) Parse(ctx context.Context, resp *components.Response) (components.Parsed[T], error) {
	result, err := w.inner.Parse(ctx, resp)
	req := resp.Request
	isGet := req == nil || req.Method == "" || req.Method == http.MethodGet
	if len(w.targets) == 0 || !crawl.CanRemember(ctx) || !isGet || len(resp.Body) > maxPageSize {
		return result, err
	}
	onDetail, examined := req != nil && req.Detail, &w.examined[0]
	if onDetail {
		examined = &w.examined[1]
	}
	if len(result.Items)+len(result.Follow) > 0 && examined.Load() < maxExamined && examined.Add(1) <= maxExamined {
		w.examine(ctx, resp, onDetail)
	}
	return result, err
}

// examine adds a page's traces to those that are kept.
func (w *Watcher[T]) examine(ctx context.Context, resp *components.Response, onDetail bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// The page's items do not depend on this, so no fault in it may cost them.
	defer func() {
		if cause := recover(); cause != nil {
			crawl.Warn(ctx, fmt.Sprint("could not keep what a repair needs: ", cause))
		}
	}()
	if w.renewed == nil {
		kept, _ := crawl.Recall(ctx, w.key)
		w.memory, w.renewed = w.readMemory(kept), map[string]bool{}
	}
	wanted := slices.DeleteFunc(slices.Clone(w.targets), func(t target) bool { return !w.wants(t, onDetail) })
	if len(wanted) == 0 {
		return
	}
	v, err := w.viewFor(wanted, resp, onDetail)
	if err != nil {
		return
	}
	for _, t := range wanted {
		old, now := w.memory.Traces[t.key()], v.trace(t)
		switch {
		case now == nil:
		case w.renewed[t.key()]:
			old.Pages = append(old.Pages, now.Pages...)
		case old != nil && v.hasStrayed(t, old):
			// The run may pass its checks, and a repair needs what was there before.
		default:
			now.OnDetail = onDetail
			w.memory.Traces[t.key()], w.renewed[t.key()] = now, true
		}
	}
	data, _ := json.Marshal(w.memory) // only strings, numbers and their containers
	crawl.Remember(ctx, w.key, string(data))
}

// viewFor reads as little of a page as the wanted targets need. Only a target's
// first sighting in a run describes its surroundings.
func (w *Watcher[T]) viewFor(wanted []target, resp *components.Response, onDetail bool) (*view, error) {
	if w.each != "" && !onDetail {
		v, err := newView(resp, selector.Markup)
		if err == nil {
			v.useBlocks(w.each)
		}
		return v, err
	}
	v, err := newView(resp, excerptFor(wanted))
	if err != nil || !slices.ContainsFunc(wanted, func(t target) bool { return !w.renewed[t.key()] && len(v.matches(t)) > 0 }) {
		return v, err
	}
	return newView(resp, selector.Markup)
}

// wants reports whether a target is read from a kind of page, and still lacks sightings.
func (w *Watcher[T]) wants(t target, onDetail bool) bool {
	if tr := w.memory.Traces[t.key()]; w.renewed[t.key()] {
		return tr.OnDetail == onDetail && len(tr.Pages) < maxSightings
	}
	if !onDetail {
		return t.field.From != "detail"
	}
	old := w.memory.Traces[t.key()]
	return t.part == Field && (t.field.From == "detail" || t.field.From == "" && (old == nil || old.OnDetail))
}

// readMemory returns the kept traces of the selectors that the parser still has.
func (w *Watcher[T]) readMemory(kept string) memory {
	var m memory
	if json.Unmarshal([]byte(kept), &m) != nil || m.Version != memoryVersion || m.Traces == nil {
		return memory{memoryVersion, map[string]*trace{}}
	}
	maps.DeleteFunc(m.Traces, func(key string, tr *trace) bool {
		isOwn := func(t target) bool { return t.key() == key && t.field.Selector == tr.Selector }
		return tr == nil || len(tr.Pages) == 0 || !slices.ContainsFunc(w.targets, isOwn)
	})
	return m
}

// hasStrayed reports whether a selector still matches, but neither the values nor
// the kind of thing that it did.
func (v *view) hasStrayed(t target, old *trace) bool {
	if v.doc == nil || t.part == Each || old.Look.Tags == nil {
		return false
	}
	c := newSearch(v, t, old, v.resp.URL).judge(v.matches(t))
	return c == nil || c.same < 0.5 && (c.score < strayedBelow || isUnderAnother(c.matches[0].element, old.Look.Header))
}

// isUnderAnother reports whether a table has a header, but over another column than an element's.
func isUnderAnother(e *element, header string) bool {
	if e == nil || header == "" {
		return false
	}
	own, all := headerOver(e)
	return squash(own) != header && slices.ContainsFunc(all, func(other string) bool { return squash(other) == header })
}

const strayedBelow = 3.0
