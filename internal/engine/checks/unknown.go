package checks

import (
	"encoding/binary"
	"fmt"

	"github.com/trawl/trawl/internal/engine/changes"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	// maxAge is how many good runs in a row carry an item or a page over. Without
	// it, the store of a job that always ends at a limit would grow forever.
	maxAge = 100
	// maxUnknownAge is for how many good runs in a row an item counts as unknown.
	maxUnknownAge = 10
)

// unknownItems counts the unknown items, and finds the gap that hides most.
type unknownItems struct {
	all, counted int64 // counted leaves out those that have perhaps moved
	byGap        map[string]int
	worst        string
}

func (u *unknownItems) add(why string) {
	const maxGaps = 1000
	u.all++
	if u.byGap == nil {
		u.byGap = map[string]int{}
	}
	if len(u.byGap) < maxGaps || u.byGap[why] > 0 {
		u.byGap[why]++
	}
	if n, most := u.byGap[why], u.byGap[u.worst]; n > most || n == most && why < u.worst {
		u.worst = why
	}
}

func (g *gap) String() string { return fmt.Sprintf("%s %s", weburl.Redact(g.url), g.why) }

// decideFates goes through the pages and their missing items, and carries over
// to the next run what this one could not tell.
func (c *comparison) decideFates() {
	if !c.gaps.anyChange && c.carried == 0 {
		return
	}
	var onPage int // items so far
	for p, it := range c.pages.all() {
		if it == nil {
			c.carryPage(p)
			onPage = 0
			continue
		}
		onPage++
		c.settle(it, c.fateOf(p, it, onPage))
	}
}

// fateOf returns the fate of the n-th item that a page lacks.
func (c *comparison) fateOf(p *page, it *pastItem, n int) fate {
	if !p.known {
		p.url, p.past.Site = it.URL, it.Site
	}
	f := c.gaps.fateOf(p, it.Age)
	if p.now.Status == partlyRead && f.kind == unknown {
		// Only as many as failed can be among those that did.
		if n > p.now.FailedItems || c.matcher == nil && n > p.past.Items-p.now.Items {
			f.kind = perhapsMoved
		}
	}
	switch {
	case c.matcher == nil && f.kind != unknown && p.now.Status >= read && p.now.Status != failed && p.now.Found > 0:
		return fate{kind: replaced}
	case c.config.Partial && (f.gap == nil || !f.gap.suspect):
		return fate{kind: excused}
	case f.kind == gone || f.kind == withdrawn:
	case c.config.Accept || it.Excused:
		f.kind = excused
	case it.Age >= maxUnknownAge:
		f.kind = withdrawn
	}
	return f
}

func (c *comparison) settle(it *pastItem, f fate) {
	var why string
	switch f.kind {
	case replaced:
		return
	case gone:
		c.gone.Add(binary.BigEndian.AppendUint64(nil, uint64(it.place)), it.Append(nil))
		return
	case withdrawn:
		if !it.Excused {
			c.lossAt(it.Site).withdrawn++
			c.earlier--
		}
	case unknown:
		c.lossAt(it.Site).unknown++
		c.unknown.counted++
		fallthrough
	case perhapsMoved:
		why = f.gap.String()
		c.unknown.add(why)
	}
	it.Excused = why == ""
	// Without a key or a list of changes, nothing would be made of an excused item.
	if !it.Excused || c.config.ListChanges && !c.config.Incremental {
		c.carryItem(append([]byte{byte(noteItem)}, it.Site...), it.Item, why)
	}
}

func (c *comparison) lossAt(site string) *loss {
	if c.losses[site] == nil {
		c.losses[site] = &loss{}
	}
	return c.losses[site]
}

func (c *comparison) carryItem(key []byte, it changes.Item, why string) {
	it.Age++
	if it.Age <= maxAge {
		c.notes.Add(key, ItemNote(&it, why))
	}
}

// carryPage keeps what was known of a page, if this run may have missed it.
func (c *comparison) carryPage(p *page) {
	found := c.gaps.at(p)
	switch {
	case c.config.Incremental || p.past.Age >= maxAge:
		return
	case p.now.Status == partlyRead || p.now.Status == cutShort:
		return // this run's log tells of it
	case found == nil && (!p.past.productive() || p.now.Status >= missing || c.gaps.fateOf(p, p.past.Age).kind == gone):
		return
	case found != nil && !p.known && p.now.Status == skipped && !isMissedSeed(p.now.Reason):
		return // nothing is known of it
	case found != nil && found.suspect && c.config.Accept:
		return // it is to be taken as it is now
	}
	past := p.past
	past.Age++
	past.Excused = past.Excused || c.config.Accept && found != nil && p.now.Status != failed
	c.addNote(notePage, pageNote(p.url, &past))
}

// carryHeldSites carries over all the earlier items of the sites that are held.
func (c *comparison) carryHeldSites() error {
	if len(c.held) == 0 || c.config.Incremental {
		return nil
	}
	for it, err := range c.earlierItems() {
		if err != nil {
			return err
		}
		if c.held[it.Site] {
			c.carryItem([]byte{byte(noteItem)}, it, whyHeld(it))
		}
	}
	return nil
}

func whyHeld(it changes.Item) string {
	if it.Excused {
		return ""
	}
	return "the run was not good for its site"
}
