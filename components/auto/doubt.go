package auto

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// The evidence that a repair needs.
const (
	leastScore = 2.2
	leastLead  = 0.35 // over the best candidate with other values
)

// surest returns the best candidate, and those with the same values after it. It
// returns none unless the evidence for them is both strong and one-sided.
func surest(all []*candidate) []*candidate {
	slices.SortStableFunc(all, func(a, b *candidate) int { return cmp.Compare(b.score, a.score) })
	if len(all) == 0 || all[0].score < leastScore {
		return nil
	}
	best := all[0]
	for _, rival := range all {
		if best.score-rival.score >= leastLead {
			break
		}
		if rival.digest != best.digest && !best.overlaps(rival) {
			return nil
		}
	}
	return slices.DeleteFunc(all, func(c *candidate) bool { return c.digest != best.digest })
}

// isInDoubt reports whether something speaks against a candidate that only its
// look speaks for: witnesses that disagree, or headings among a list's values.
func (s *search) isInDoubt(c *candidate) bool {
	if c.same >= 0.5 {
		return false
	}
	if len(c.matches) == 1 {
		if s.hasVariant(c.matches[0]) {
			return true
		}
		own := s.witnessed[c.digest]
		rivals := count(slices.Collect(maps.Values(s.witnessed)), func(weight float64) bool { return weight >= own })
		return own > 0 && own < statedWeight && rivals > 1
	}
	isHeading := func(m match) bool {
		return slices.ContainsFunc(m.element.subtree(), func(e *element) bool {
			return (e.isHeading() || e.is("b", "strong", "th")) && e.size() == m.element.size()
		})
	}
	headings := count(c.matches, isHeading)
	return c.column == nil && headings > 0 && 2*headings < len(c.matches)
}

// hasVariant reports whether the page words a value a little differently in an
// element like the old one, and has it as it is in none.
func (s *search) hasVariant(m match) bool {
	if m.element == nil || m.attr != "" {
		return false
	}
	value, found := squash(m.value), false
	pairs := letterPairs(value)
	for _, e := range s.view.doc.elements {
		switch isLike := e.isHeading() && e.tag == s.trace.Look.Tags[0] || m.element.tag == "meta" && e.tag == "h1"; {
		case !isLike || e.boilerplate && e.tag != "h1" || e.size() > 2*len(value):
		case e.squashed() == value:
			return false
		case overlap(pairs, letterPairs(e.squashed())) > 0.6:
			found = true
		}
	}
	return found
}

// overlapsElements reports whether some of two candidates' values are from the same places.
func (c *candidate) overlapsElements(other *candidate) bool {
	others := elementsOf(other.matches)
	return slices.ContainsFunc(c.matches, func(m match) bool { return slices.ContainsFunc(others, m.element.overlaps) })
}

// withoutTwins withdraws the repairs that would give two fields the same values, if
// they used to differ. At most one of them can be right.
func withoutTwins(proposals []Proposal) []Proposal {
	all := slices.Clone(proposals)
	for i, p := range all {
		isTwin := func(o Proposal) bool {
			return o.Part == Field && o.New == p.New && slices.Equal(o.After, p.After) && !slices.Equal(o.Before, p.Before)
		}
		if p.Part == Field && p.New != "" && slices.ContainsFunc(all, isTwin) {
			proposals[i].New, proposals[i].After = "", nil
		}
	}
	return proposals
}

// overlaps reports whether two candidates are one list, taken more or less widely.
func (c *candidate) overlaps(other *candidate) bool {
	if len(c.matches) == 1 {
		// The page's title in its head often has the site's name added.
		return other.matches[0].element != nil && other.matches[0].element.hidden && strings.Contains(other.matches[0].value, c.matches[0].value)
	}
	if c.matches[0].element == nil {
		return false
	}
	shared := count(other.matches, func(o match) bool {
		return slices.ContainsFunc(c.matches, func(m match) bool { return m.element.overlaps(o.element) || m.value == o.value })
	})
	return 2*shared >= min(len(c.matches), len(other.matches))
}
