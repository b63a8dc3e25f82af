package store

import (
	"bytes"
	"maps"
	"net/http"
	"slices"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/wire"
)

// Tasks and requests are encoded in lists, each as its difference from the one
// before: a mask of the parts that differ, then those parts. Empty maps and
// slices come back nil. Stored runs hold these encodings, so changing one
// changes every store's format version.

// The parts of a request, the commonest in the mask's first byte.
const (
	partOrder = 1 << iota
	partReferer
	partPayload
	partNames
	partSeed
	partFlags
	partBody
	partHeader
	partVars
)

// What partFlags holds.
const (
	flagIdempotent = 1
	flagDetail     = 1 << 10 // beyond Expect
	flagAgain      = 2
	expectShift    = 2 // Request.Expect is in the bits above
)

// The parts of a task, and its one flag.
const (
	partHost = 1 << iota
	partOrigin
	partHops
	partSkip
	flagNoScheme
)

func bit(set bool, value int) int {
	if set {
		return value
	}
	return 0
}

func requestParts(q, prev *components.Request) int {
	return bit(q.Priority != prev.Priority || q.Depth != prev.Depth, partOrder) |
		bit(q.Referer != prev.Referer, partReferer) |
		bit(len(q.Payload) > 0, partPayload) |
		bit(q.Method != prev.Method || q.Label != prev.Label || q.Key != prev.Key, partNames) |
		bit(q.Seed != prev.Seed || q.RedirectedFrom != prev.RedirectedFrom, partSeed) |
		bit(q.Expect != prev.Expect || q.Again != prev.Again || q.Idempotent != prev.Idempotent || q.Detail != prev.Detail, partFlags) |
		bit(len(q.Body) > 0, partBody) |
		bit(len(q.Header)+len(prev.Header) > 0 && !maps.EqualFunc(q.Header, prev.Header, slices.Equal), partHeader) |
		bit(len(q.Vars)+len(prev.Vars) > 0 && !maps.Equal(q.Vars, prev.Vars), partVars)
}

func appendRequest(b []byte, q, prev *components.Request) []byte {
	parts := requestParts(q, prev)
	b = wire.Delta(wire.Int(b, parts), q.URL, prev.URL)
	if parts&partOrder != 0 {
		b = wire.Int(wire.Int(b, q.Priority), q.Depth)
	}
	if parts&partReferer != 0 {
		b = wire.Delta(b, q.Referer, q.URL)
	}
	if parts&partPayload != 0 {
		b = wire.Text(b, q.Payload)
	}
	if parts&partNames != 0 {
		b = wire.Text(wire.Text(wire.Text(b, q.Method), q.Label), q.Key)
	}
	if parts&partSeed != 0 {
		b = wire.Delta(wire.Delta(b, q.Seed, q.URL), q.RedirectedFrom, q.URL)
	}
	if parts&partFlags != 0 {
		b = wire.Int(b, int(q.Expect)<<expectShift|bit(q.Again, flagAgain)|bit(q.Idempotent, flagIdempotent)|bit(q.Detail, flagDetail))
	}
	if parts&partBody != 0 {
		b = wire.Text(b, q.Body)
	}
	if parts&partHeader != 0 {
		b = appendMap(b, q.Header, wire.Strings)
	}
	if parts&partVars != 0 {
		b = appendMap(b, q.Vars, wire.Text)
	}
	return b
}

// readRequest turns q, a copy of the request before, into the next one.
func readRequest(r *wire.Reader, q *components.Request) {
	parts := r.Int()
	q.URL = r.Delta(q.URL)
	q.Payload, q.Body = nil, nil // these are never taken from the request before
	if parts&partOrder != 0 {
		q.Priority, q.Depth = r.Int(), r.Int()
	}
	if parts&partReferer != 0 {
		q.Referer = r.Delta(q.URL)
	}
	if parts&partPayload != 0 {
		q.Payload = bytes.Clone(r.Bytes())
	}
	if parts&partNames != 0 {
		q.Method, q.Label, q.Key = r.Text(), r.Text(), r.Text()
	}
	if parts&partSeed != 0 {
		q.Seed, q.RedirectedFrom = r.Delta(q.URL), r.Delta(q.URL)
	}
	if parts&partFlags != 0 {
		flags := r.Int()
		q.Expect = components.Content(flags >> expectShift)
		q.Again = flags&flagAgain != 0
		q.Idempotent = flags&flagIdempotent != 0
		q.Detail = flags&flagDetail != 0
	}
	if parts&partBody != 0 {
		q.Body = bytes.Clone(r.Bytes())
	}
	if parts&partHeader != 0 {
		q.Header = http.Header(readMap(r, r.Strings))
	} else {
		q.Header = q.Header.Clone()
	}
	if parts&partVars != 0 {
		q.Vars = readMap(r, r.Text)
	}
}

func appendMap[V any](b []byte, m map[string]V, value func([]byte, V) []byte) []byte {
	b = wire.Int(b, len(m))
	for name, v := range m {
		b = value(wire.Text(b, name), v)
	}
	return b
}

func readMap[V any](r *wire.Reader, value func() V) map[string]V {
	n := r.Count()
	if n == 0 {
		return nil
	}
	m := map[string]V{}
	for range n {
		name := r.Text()
		m[name] = value()
	}
	return m
}

// AppendTask appends t, without its Cached, to a list whose last task is
// prev. For the first, prev is the zero Task.
func AppendTask(b []byte, t, prev *Task) []byte {
	parts := bit(t.Host != prev.Host, partHost) |
		bit(t.Site != prev.Site || t.Home != prev.Home || t.SeedNo != prev.SeedNo, partOrigin) |
		bit(t.Hops != prev.Hops, partHops) | bit(t.Skip != prev.Skip, partSkip) | bit(t.NoScheme, flagNoScheme)
	b = appendRequest(b, &t.Request, &prev.Request)
	b = wire.Delta(wire.Int(wire.Int(b, parts), t.ID-prev.ID), t.Key, t.Request.URL)
	if parts&partHost != 0 {
		b = wire.Text(b, t.Host)
	}
	if parts&partOrigin != 0 {
		b = wire.Int(wire.Delta(wire.Delta(b, t.Site, t.Host), t.Home, t.Request.URL), t.SeedNo)
	}
	if parts&partHops != 0 {
		b = wire.Int(b, t.Hops)
	}
	if parts&partSkip != 0 {
		b = wire.Text(b, t.Skip)
	}
	return b
}

// ReadTask turns t, a copy of the task before it in the list, into the next one.
func ReadTask(r *wire.Reader, t *Task) {
	readRequest(r, &t.Request)
	parts := r.Int()
	t.ID += r.Int64()
	t.Key = r.Delta(t.Request.URL)
	t.NoScheme = parts&flagNoScheme != 0
	if parts&partHost != 0 {
		t.Host = r.Text()
	}
	if parts&partOrigin != 0 {
		t.Site, t.Home, t.SeedNo = r.Delta(t.Host), r.Delta(t.Request.URL), r.Int64()
	}
	if parts&partHops != 0 {
		t.Hops = r.Int()
	}
	if parts&partSkip != 0 {
		t.Skip = r.Text()
	}
}

// EncodeTasks encodes a list of tasks.
func EncodeTasks(tasks []*Task) []byte {
	b := make([]byte, 0, 96+32*len(tasks))
	prev := &Task{}
	for _, t := range tasks {
		b = AppendTask(b, t, prev)
		prev = t
	}
	return b
}

// DecodeTasks undoes EncodeTasks.
func DecodeTasks(data []byte) ([]*Task, error) {
	var tasks []*Task
	r := wire.NewReader(data)
	prev := &Task{}
	for r.More() {
		t := *prev
		ReadTask(r, &t)
		tasks = append(tasks, &t)
		prev = &t
	}
	return tasks, r.Err()
}

// AppendOutput appends a page's items, as their Data and Keys, and its
// requests, for [CachedPage.Output].
func AppendOutput(b []byte, items []Item, next []*components.Request) []byte {
	size := 64 + 24*len(next)
	for _, item := range items {
		size += len(item.Data) + 4
	}
	b = wire.Int(slices.Grow(b, size), len(items))
	for _, item := range items {
		b = wire.Strings(wire.Text(b, item.Data), item.Keys)
	}
	b = wire.Int(b, len(next))
	prev := &components.Request{}
	for _, q := range next {
		b = appendRequest(b, q, prev)
		prev = q
	}
	return b
}

// DecodeOutput undoes AppendOutput. The items' Data are parts of data.
func DecodeOutput(data []byte) ([]Item, []*components.Request, error) {
	r := wire.NewReader(data)
	items := make([]Item, r.Count())
	for i := range items {
		items[i] = Item{Data: r.Bytes(), Keys: r.Strings()}
	}
	requests := make([]components.Request, r.Count())
	next := make([]*components.Request, len(requests))
	for i := range requests {
		if i > 0 {
			requests[i] = requests[i-1]
		}
		next[i] = &requests[i]
		readRequest(r, next[i])
	}
	return items, next, r.Err()
}
