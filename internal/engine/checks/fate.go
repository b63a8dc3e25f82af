package checks

import (
	"cmp"
)

// A fate is what became of an earlier item that this run did not see.
type fate struct {
	kind fateKind
	gap  *gap // where it may be; nil if it is gone or withdrawn
}

type fateKind uint8

const (
	// gone: the place where it would be was read, and is sound.
	gone fateKind = iota
	// perhapsMoved: that is so, but it may have moved to a gap. It is unknown,
	// but does not count toward the limit.
	perhapsMoved
	// unknown: the place where it would be was not read.
	unknown
	// excused: it is unknown for a reason that the user chose.
	excused
	// withdrawn: the user took its seed away.
	withdrawn
	// replaced: it has no key, and its page gave items again.
	replaced
)

// fateOf returns the fate of an item of the given age that was on a page.
func (g *gaps) fateOf(p *page, age int) fate {
	own := g.at(p)
	switch status := p.now.Status; {
	case own != nil && status != cutShort:
		return behind(own, unknown)
	case status == skipped && !p.now.Moved:
		return behind(&gap{url: p.url, why: "was skipped (" + p.now.Reason + ")", excused: g.isUsualSkip(p.now.Reason)}, unknown)
	case status >= missing && p.lists():
		return behind(cmp.Or(own, g.listings[listingOf(p.past.Site, p.url)], g.beyondFirstPage(p)), perhapsMoved)
	case status >= missing:
		return fate{kind: gone}
	}

	// No link led to the page, or it has moved.
	hiding := g.sites[p.past.Site]
	isSeed, seedIsLost := p.past.Referer == 0, g.lostSeeds[p.past.Seed]
	if isSeed || seedIsLost {
		hiding = worse(hiding, g.anywhere)
	}
	if hiding != nil && age < hiding.age {
		hiding = nil
	}
	switch {
	case seedIsLost && !g.seedsAreMissing(p.past.Site, age):
		return fate{kind: withdrawn}
	case isSeed || g.lostReferers[p.past.Referer]:
		return behind(hiding, unknown)
	}
	return behind(hiding, perhapsMoved)
}

// beyondFirstPage returns the site's gap if p is a seed that leads to a listing,
// since the further pages need not share its name.
func (g *gaps) beyondFirstPage(p *page) *gap {
	if found := g.sites[p.past.Site]; found != nil && found.age == 0 && p.past.HasNext && listingOf("", p.url)[1] == "" {
		return found
	}
	return nil
}

// seedsAreMissing reports whether a seed of the site may be absent against the user's will.
func (g *gaps) seedsAreMissing(site string, age int) bool {
	found := worse(g.anywhere, g.missedSeeds[site])
	return found != nil && age >= found.age
}

// behind returns the fate of an item that a gap may hide. With no gap, it is gone.
func behind(found *gap, kind fateKind) fate {
	switch {
	case found == nil:
		return fate{kind: gone}
	case found.excused:
		return fate{kind: excused, gap: found}
	}
	return fate{kind: kind, gap: found}
}
