package auto

import (
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/web/weburl"
)

// A trace is what a good run keeps of one selector, so that it can be found again.
type trace struct {
	Selector string     `json:"selector"`
	OnDetail bool       `json:"on_detail,omitempty"`
	Attr     string     `json:"attr,omitempty"`
	Pages    []sighting `json:"pages"`
	Sample   []string   `json:"sample"` // a few values, cut short, to show
	Look     look       `json:"look"`
	// Witnesses are other selectors that gave the same single value. One that
	// outlasts a redesign tells the value, even if that has changed.
	Witnesses []string `json:"witnesses,omitempty"`
}

// A sighting is a selector's values on one page.
type sighting struct {
	URL    string   `json:"url"`
	Count  int      `json:"count"`
	Values []string `json:"values"` // the fingerprints of the first few and the last few
}

const (
	maxSightings    = 2 // for each selector
	maxFingerprints = 12
	maxWitnesses    = 6
	maxSamples      = 3
)

// trace describes what a target gives on the page, or returns nil if that is nothing.
func (v *view) trace(t target) *trace {
	matches := v.matches(t)
	if len(matches) == 0 {
		return nil
	}
	digests := t.fingerprints(matches)
	if extra := len(digests) - maxFingerprints; extra > 0 {
		digests = slices.Delete(digests, maxFingerprints/2, maxFingerprints/2+extra)
	}
	tr := &trace{Selector: t.field.Selector, Attr: matches[0].attr, Sample: sampleOf(matches)}
	tr.Pages = []sighting{{weburl.Redact(v.resp.URL), len(matches), digests}}
	if slices.Contains(elementsOf(matches), nil) {
		return tr
	}
	tr.Look = t.lookOf(matches)
	for _, word := range words(t.field.Name) { // a new design may call the value what the user does
		tr.Look.Context[stem(word)] = fullWeight
	}
	tr.Look.IsStruck = tr.Look.IsStruck || hasAny(words(t.field.Name), formerPriceWords...)
	if t.part == Field && !t.isList() && !v.inBlocks(t) {
		tr.addWitnesses(matches[0])
	}
	tr.Look.trim()
	return tr
}

func (t target) lookOf(matches []match) look {
	l := lookOf(elementsOf(matches), valuesOf(matches))
	if t.part == Follow { // a link to the next page is known by what it says
		for _, word := range words(matches[0].element.text()) {
			l.Context[stem(word)] = fullWeight
		}
	}
	return l
}

// addWitnesses adds the other places where the page has the same value.
func (tr *trace) addWitnesses(m match) {
	const leastSize = 4 // a shorter value has twins by chance
	if len(squash(m.value)) < leastSize {
		return
	}
	for _, p := range m.element.doc.places(m.value) {
		e := p.element
		isStated := p.attr == "content" && e.tag == "meta"
		if p.partial || p.attr != "" && !isStated || len(tr.Witnesses) == maxWitnesses {
			continue
		}
		if !isStated && !e.boilerplate {
			if !slices.Contains(tr.Look.Tags, e.tag) {
				tr.Look.Tags = append(tr.Look.Tags, e.tag)
			}
			for _, word := range e.names() {
				tr.Look.Context[stem(word)] = max(tr.Look.Context[stem(word)], fullWeight*7/10)
			}
		}
		c := p.choose(false)
		if css := c.chain.String() + p.suffix(); c.loss == 0 && c.cost < costVague && !slices.Contains(tr.Witnesses, css) {
			tr.Witnesses = append(tr.Witnesses, css)
		}
	}
}

func sampleOf(matches []match) (sample []string) {
	const mostBytes = 60
	for _, m := range matches[:min(len(matches), maxSamples)] {
		value := weburl.Redact(m.value)
		if len(value) > mostBytes {
			value = strings.ToValidUTF8(value[:mostBytes], "") + "…"
		}
		sample = append(sample, value)
	}
	return sample
}

// on returns what the selector gave on a page or, if that is not known, on the first.
func (tr *trace) on(url string) sighting {
	return tr.Pages[max(slices.IndexFunc(tr.Pages, func(s sighting) bool { return s.URL == url }), 0)]
}
