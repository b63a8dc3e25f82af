package auto

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/selector"
)

// ErrNothingKept is the error of [Watcher.Mend] if no good run has seen the
// parser's present selectors work.
var ErrNothingKept = errors.New("no good run has kept what a repair needs")

// A Proposal is about one selector that no longer gives what it did.
type Proposal struct {
	Part Part
	Name string // of a field, or the label of links
	Old  string
	// New is the selector to use instead, or "" if the pages leave that in doubt.
	New string
	// Before and After are a few values: from the last good run, and from New.
	Before, After []string
}

// Tag returns New as a struct tag for [parser.Struct].
func (p Proposal) Tag() string {
	s, err := selector.Compile(p.New)
	if err != nil {
		return ""
	}
	return string(s.Language()) + ":" + strconv.Quote(s.String())
}

// Mend fetches the few pages that the last good run kept traces of, and returns a
// proposal for each selector that is broken on them. It changes nothing. What was
// kept comes from the store, as sqlite.Ledger.Remembered gives it.
//
// A selector is found again by its last good values and, where those have
// changed, by their look and surroundings. Mend declines when unsure.
func (w *Watcher[T]) Mend(ctx context.Context, sender components.HTTPSender, kept map[string]string) ([]Proposal, error) {
	m := mender{sender: sender, memory: w.readMemory(kept[w.key]), each: w.each, views: map[string]*view{}}
	if len(m.memory.Traces) == 0 {
		return nil, ErrNothingKept
	}
	var proposals []Proposal
	for _, t := range w.targets {
		tr := m.memory.Traces[t.key()]
		if tr == nil {
			continue
		}
		searches, err := m.searches(ctx, t, tr)
		if err != nil {
			return nil, err
		}
		if !every(searches, (*search).isBroken) {
			continue
		}
		p := Proposal{Part: t.part, Name: t.field.Name, Old: t.field.Selector, Before: tr.Sample}
		if t.part == Each {
			p.New = m.mendEach(searches, w.targets)
		} else {
			p.New = m.mend(searches)
		}
		if p.New != "" {
			t.field.Selector = p.New
			p.After = sampleOf(searches[0].view.matches(t))
		}
		if p.New == "" && len(searches[0].view.matches(t)) > 0 && !searches[0].isSurelyWrong() {
			continue // it gives other values than before, and nothing shows that they are wrong
		}
		proposals = append(proposals, p)
		if t.part == Detail {
			m.newDetailPages = valuesOf(searches[0].view.matches(t))
		}
	}
	return withoutTwins(proposals), nil
}

// A mender is one call of Mend.
type mender struct {
	sender         components.HTTPSender
	memory         memory
	each           string           // as mended
	views          map[string]*view // by the URL that was kept
	newDetailPages []string         // in case the old ones have moved
}

// searches returns a search on each page where a target had values.
func (m *mender) searches(ctx context.Context, t target, tr *trace) (all []*search, err error) {
	var failures []error
	for i, seen := range tr.Pages {
		v, err := m.view(ctx, seen.URL)
		if err != nil && tr.OnDetail && i < len(m.newDetailPages) {
			v, err = m.view(ctx, m.newDetailPages[i])
		}
		if err != nil {
			failures = append(failures, err)
			continue
		}
		v.blocks = nil
		if m.each != "" && !tr.OnDetail {
			v.useBlocks(m.each)
		}
		all = append(all, newSearch(v, t, tr, seen.URL))
	}
	if len(all) == 0 {
		return nil, errors.Join(failures...)
	}
	return all, nil
}

func (m *mender) view(ctx context.Context, url string) (*view, error) {
	const maxRedirects = 10
	if v := m.views[url]; v != nil {
		return v, nil
	}
	req := &components.Request{Method: http.MethodGet, URL: url, Seed: url}
	for range maxRedirects {
		resp, err := m.sender.Send(ctx, req)
		if err != nil {
			return nil, err
		}
		if next, ok := resp.Redirect(); ok {
			req = resp.Follow(next)
			continue
		}
		if resp.StatusCode/100 != 2 {
			return nil, fmt.Errorf("%s now answers %d %s", url, resp.StatusCode, http.StatusText(resp.StatusCode))
		}
		m.views[url], err = newView(resp, selector.Markup)
		return m.views[url], err
	}
	return nil, fmt.Errorf("%s redirects more than %d times", url, maxRedirects)
}

// isBroken reports whether the selector gives nothing on the page, or something else than it did.
func (s *search) isBroken() bool {
	return len(s.view.matches(s.target)) == 0 || s.view.hasStrayed(s.target, s.trace) || s.hasMoved()
}

// hasMoved reports whether a list has a field's values in another column than the
// selector gives, as when a table's columns have changed places.
func (s *search) hasMoved() bool {
	const clearLead = 1
	if s.view.doc == nil || s.trace.Look.Tags == nil || !s.view.inBlocks(s.target) {
		return false
	}
	own := s.judge(s.view.matches(s.target))
	if own == nil || own.same >= 0.5 {
		return false
	}
	best := surest(s.candidates())
	return best != nil && best[0].score > own.score+clearLead && !best[0].overlapsElements(own)
}

// isSurelyWrong reports whether the selector gives values that its field cannot take.
func (s *search) isSurelyWrong() bool { return s.judge(s.view.matches(s.target)) == nil }

// mend returns a selector that gives, on every page, what is surest there, or "".
func (m *mender) mend(searches []*search) string {
	var selectors []string
	wanted := map[*search]*candidate{}
	for _, s := range searches {
		if s.view.doc == nil {
			return s.mendPath()
		}
		if s.trace.Look.Tags == nil {
			return "" // its values were computed, or came from JSON
		}
		same := surest(s.candidates())
		if same != nil && same[0].column != nil && same[0].table.goesByShiftingPlace(same[0].column) {
			return ""
		}
		if same != nil && !s.isInDoubt(same[0]) {
			wanted[s] = same[0]
			selectors = append(selectors, s.selector(same))
		}
	}
	for _, css := range selectors {
		works := func(s *search) bool {
			t := s.target.with(css)
			got := s.view.matches(t)
			want := wanted[s]
			if want == nil || len(got) == 0 {
				return len(got) > 0
			}
			if !s.view.inBlocks(t) {
				return slices.Equal(t.fingerprints(got), t.fingerprints(want.matches))
			}
			return every(t.fingerprints(want.matches), func(d string) bool { return slices.Contains(t.fingerprints(got), d) })
		}
		if css != "" && css != searches[0].target.field.Selector && every(searches, works) && !m.matchesInBlocks(searches[0], css) {
			return css
		}
	}
	return ""
}

func (s *search) candidates() []*candidate {
	if !s.view.inBlocks(s.target) {
		return s.onPage()
	}
	blocks := s.view.blockElements()
	if len(blocks) == 0 {
		return nil
	}
	return s.inBlocks(newGroup(blocks))
}

// matchesInBlocks reports whether a selector that is meant for a detail page would
// match in the listing, whose value the field would then take instead.
func (m *mender) matchesInBlocks(s *search, css string) bool {
	t := s.target.with(css)
	for _, v := range m.views {
		if s.trace.OnDetail && t.field.From == "" && v.blocks != nil && len(v.matches(t)) > 0 {
			return true
		}
	}
	return false
}

// mendEach finds the list in which the fields are surest, and has them looked for there.
func (m *mender) mendEach(searches []*search, targets []target) string {
	v := searches[0].view
	best, second, each := 0.0, 0.0, ""
	var chosen []*element
	for _, css := range v.possibleLists() {
		v.useBlocks(css)
		score := 0.0
		for _, t := range targets {
			if tr := m.memory.Traces[t.key()]; tr != nil && !tr.OnDetail && v.inBlocks(t) {
				score += newSearch(v, t, tr, searches[0].before.URL).bestScore()
			}
		}
		// Of two lists that have the values, the one with about as many blocks as before is meant.
		now, before := len(v.blocks), searches[0].before.Count
		score *= math.Sqrt(float64(min(now, before)) / float64(max(now, before)))
		blocks := v.blockElements()
		if !areOneList(blocks, chosen) {
			second = max(second, min(score, best))
		}
		if score > best {
			best, each, chosen = score, css, blocks
		}
	}
	found := every(searches, func(s *search) bool { return len(findAll(each, s.view.root)) > 0 })
	if best == 0 || second > 0.8*best || !found {
		return ""
	}
	m.each = each
	return each
}

// bestScore returns the evidence for a target in the page's blocks, or 0 if that is too little.
func (s *search) bestScore() float64 {
	if s.view.doc == nil {
		return float64(min(len(s.mendPath()), 1))
	}
	best := 0.0
	for _, c := range s.candidates() {
		if c.score >= leastScore {
			best = max(best, c.score*math.Sqrt(c.filledShare()))
		}
	}
	return best
}

// possibleLists returns selectors for the page's lists, the likeliest first.
func (v *view) possibleLists() (selectors []string) {
	if v.doc == nil {
		if list := mainJSONList(v.root.Source()); list != nil {
			selectors = append(selectors, list.path.byContent().String())
		}
		return selectors
	}
	for _, g := range v.doc.lists() {
		selectors = append(selectors, g.selector())
	}
	return selectors
}

// blockElements returns the elements of the page's blocks, of which JSON has none.
func (v *view) blockElements() (blocks []*element) {
	if v.doc == nil {
		return nil
	}
	for _, block := range v.blocks {
		if e := v.doc.elementOf(block.Element()); e != nil {
			blocks = append(blocks, e)
		}
	}
	return blocks
}

// areOneList reports whether two sets of blocks are much the same records.
func areOneList(blocks, others []*element) bool {
	return slices.ContainsFunc(blocks, func(block *element) bool {
		return slices.ContainsFunc(others, func(other *element) bool { return block.overlaps(other) || block.parent == other.parent })
	})
}
