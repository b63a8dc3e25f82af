package jetstream

import (
	"slices"

	"github.com/trawl/trawl/internal/codec/wire"
	"github.com/trawl/trawl/internal/store"
)

// A commit is pages, and the places of their tasks. Its entry has what every
// worker needs to judge and count them. The items' data, which is most of the
// bytes, is stored apart, and read only for an output.
type commit struct {
	pages  []*store.Page
	places []place
}

func flag(b []byte, set bool) []byte {
	if set {
		return wire.Int(b, 1)
	}
	return wire.Int(b, 0)
}

func (c *commit) encode() []byte {
	var b []byte
	prev := &store.Task{}
	var fields []store.Fill
	for i, p := range c.pages {
		b = wire.Int(wire.Int(wire.Int(b, p.Outcome), p.Seeds), p.Seen)
		if p.Outcome != store.Seeded {
			b, prev = store.AppendTask(b, p.Task, prev), p.Task
			b = wire.Int(wire.Int(b, c.places[i].bundle), c.places[i].index)
			b = appendResult(b, p)
		}
		b = wire.Int(b, len(p.Next))
		for _, t := range p.Next {
			b, prev = store.AppendTask(b, t, prev), t
		}
		b = wire.Int(b, len(p.Items))
		for _, item := range p.Items {
			b, fields = appendFields(wire.Strings(b, item.Keys), item.Fields, fields), item.Fields
		}
	}
	return b
}

func decodeCommit(data []byte) (*commit, error) {
	c, r := &commit{}, wire.NewReader(data)
	var prev store.Task
	task := func() *store.Task {
		store.ReadTask(r, &prev)
		return new(prev)
	}
	var fields []store.Fill
	for r.More() {
		p := &store.Page{Outcome: store.Outcome(r.Int()), Seeds: r.Int64(), Seen: r.Int()}
		var at place
		if p.Outcome != store.Seeded {
			p.Task = task()
			at = place{p.Task.Host, r.Int64(), r.Int()}
			readResult(r, p)
		}
		for range r.Count() {
			p.Next = append(p.Next, task())
		}
		for range r.Count() {
			keys := r.Strings()
			fields = readFields(r, fields)
			p.Items = append(p.Items, store.Item{Keys: keys, Fields: fields})
		}
		c.pages, c.places = append(c.pages, p), append(c.places, at)
	}
	return c, r.Err()
}

func appendResult(b []byte, p *store.Page) []byte {
	b = wire.Text(wire.Text(b, p.Reason), p.Route)
	b = wire.Int(wire.Int(wire.Int(wire.Int(b, p.Status), p.Bytes), p.Attempts), p.Dropped)
	b = wire.Int(flag(b, p.Reused), len(p.Faults))
	for _, f := range p.Faults {
		b = wire.Text(wire.Text(wire.Text(wire.Text(b, f.Stage), f.URL), f.Cause), f.Stack)
	}
	b = wire.Int(b, len(p.Matched))
	for selector, found := range p.Matched {
		b = flag(wire.Text(b, selector), found)
	}
	return b
}

func readResult(r *wire.Reader, p *store.Page) {
	p.Reason, p.Route = r.Text(), r.Text()
	p.Status, p.Bytes, p.Attempts, p.Dropped, p.Reused = r.Int(), r.Int(), r.Int(), r.Int(), r.Int() != 0
	for range r.Count() {
		p.Faults = append(p.Faults, store.Fault{Stage: store.Stage(r.Text()), URL: r.Text(), Cause: r.Text(), Stack: r.Text()})
	}
	p.Matched = map[string]bool{}
	for range r.Count() {
		selector := r.Text()
		p.Matched[selector] = r.Int() != 0
	}
}

// appendFields writes an item's fill, unless it is that of the item before.
func appendFields(b []byte, fields, prev []store.Fill) []byte {
	same := slices.Equal(fields, prev)
	if b = flag(b, same); same {
		return b
	}
	b = wire.Int(b, len(fields))
	for _, f := range fields {
		b = flag(wire.Text(b, f.Name), f.Filled)
	}
	return b
}

func readFields(r *wire.Reader, prev []store.Fill) []store.Fill {
	if r.Int() != 0 {
		return prev
	}
	fields := make([]store.Fill, r.Count())
	for i := range fields {
		fields[i] = store.Fill{Name: r.Text(), Filled: r.Int() != 0}
	}
	return fields
}

// encodeItems encodes every item of the pages, kept or not.
func encodeItems(pages []*store.Page) (b []byte) {
	var url, site string
	for _, p := range pages {
		for _, item := range p.Items {
			b = wire.Delta(wire.Delta(wire.Text(b, item.Data), p.Task.Request.URL, url), p.Task.Site, site)
			url, site = p.Task.Request.URL, p.Task.Site
		}
	}
	return b
}

// decodeItems undoes encodeItems, leaving out the items at the given positions.
func decodeItems(data []byte, dropped []int) (items []store.Logged, err error) {
	var item store.Logged
	r := wire.NewReader(data)
	for i := 0; r.More(); i++ {
		item = store.Logged{Data: r.Bytes(), URL: r.Delta(item.URL), Site: r.Delta(item.Site)}
		if len(dropped) > 0 && dropped[0] == i {
			dropped = dropped[1:]
		} else {
			items = append(items, item)
		}
	}
	return items, r.Err()
}
