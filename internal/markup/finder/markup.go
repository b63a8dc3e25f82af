package finder

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components/selector"
	"github.com/trawl/trawl/internal/markup/readable"
)

const (
	maxPlaces = 4   // of each kind, where a value occurs many times
	maxDepth  = 128 // a value below it is found as part of what holds it
	maxBlock  = 8   // levels from a value up to its block
)

// A place is an element's text or attribute that has the needle.
type place struct {
	element *html.Node
	suffix  string // that picks the value out of the element
	attr    string
	partial bool
}

// A search gathers the places of a needle.
type search struct {
	want               needle
	places             [4][]place // whole texts, whole attributes, then the same in part
	inScript, scripted bool
}

func (s *search) add(p place, value string) {
	p.partial = !s.want.is(value)
	if list := &s.places[2*boolToInt(p.partial)+boolToInt(p.attr != "")]; len(*list) < maxPlaces {
		*list = append(*list, p)
	}
}

// walk reports whether n's text has the needle, which it can only if its parent's has
// or leaves n out.
func (s *search) walk(n *html.Node, depth int, possible bool) bool {
	for _, a := range n.Attr {
		code := a.Key == "class" || a.Key == "style" || strings.HasPrefix(a.Key, "on") || slices.Contains(namingAttrs, a.Key)
		if !code && s.want.in(a.Val) {
			s.add(place{element: n, suffix: "::attr(" + a.Key + ")", attr: a.Key}, a.Val)
		}
	}
	if n.Data == "script" && !strings.Contains(attr(n, "type"), "ld+json") {
		source := readable.Text(n)
		quoted, _ := json.Marshal(s.want) // a string cannot fail
		s.scripted = true
		s.inScript = s.inScript || s.want.in(source) || needle(quoted[1:len(quoted)-1]).in(source)
	}
	if n.Data == "script" || n.Data == "style" || n.Data == "template" || depth == maxDepth {
		return false
	}
	var text string
	if possible || n.Data == "title" || readable.IsHidden(n) {
		text = selector.HTML(n).Text()
	}
	has, deeper := s.want.in(text), false
	for child := range n.ChildNodes() {
		deeper = child.Type == html.ElementNode && s.walk(child, depth+1, has) || deeper
	}
	if has && !deeper && n.Type == html.ElementNode {
		p := place{element: n}
		if own := find(":scope::text", n); !s.want.is(text) && len(own) == 1 && s.want.is(own[0].Text()) {
			p.suffix, text = "::text", own[0].Text()
		}
		s.add(p, text)
	}
	return has
}

func (s *search) guesses(root *html.Node) (guesses []guess) {
	places := slices.Concat(s.places[:]...)
	for _, p := range places[:min(len(places), 2*maxPlaces)] {
		inBlock, repeats := p.inBlock(root)
		alone, unique := p.onPage(root)
		if unique && !alone.positional || !repeats {
			if link, ok := p.byCaption(root); ok && alone.positional {
				alone = link
			}
			guesses = append(guesses, alone)
		}
		if repeats {
			guesses = append(guesses, inBlock)
		}
	}
	return guesses
}

func (p place) guess(c candidate) guess {
	name := c.name
	if p.attr != "" && p.attr != "content" {
		name = strings.TrimPrefix(p.attr, "data-")
	}
	return guess{name: name, selector: c.css + p.suffix, positional: c.positional, partial: p.partial}
}

// onPage returns the best selector whose only match is the place or, failing
// that, whose first is.
func (p place) onPage(root *html.Node) (g guess, unique bool) {
	var first *candidate
	all := candidates(p.element, root)
	for _, c := range all {
		switch matches := find(c.css, root); {
		case len(matches) == 0 || matches[0].Element() != p.element:
		case len(matches) == 1 && (first == nil || !c.positional):
			g = p.guess(c)
			g.vague = c.cost >= commonTag
			return g, true
		case first == nil:
			first = &c
		}
	}
	g = p.guess(*cmp.Or(first, &all[0]))
	g.vague = true
	return g, false
}

// byCaption picks a link, such as that to the next page, by what it says.
func (p place) byCaption(root *html.Node) (guess, bool) {
	caption := selector.HTML(p.element).Text()
	css := fmt.Sprintf("a:contains(%q)", caption)
	if p.element.Data != "a" || !patterns().label.MatchString(caption) {
		return guess{}, false
	}
	matches := find(css, root)
	return p.guess(candidate{css: css, name: caption}), len(matches) > 0 && attr(matches[0].Element(), "href") == attr(p.element, "href")
}

// inBlock finds the nearest block around the place that repeats, and a selector
// that has a value in most of its kind.
func (p place) inBlock(root *html.Node) (guess, bool) {
	block := p.element
	for range maxBlock {
		if block.Parent == nil || block.Data == "body" || block.Data == "head" {
			break
		}
		if siblings := repeats(block, p.element); len(siblings) > 1 {
			if c, ok := fieldOf(p.element, block, siblings); ok {
				g, each := p.guess(c), eachOf(block, root, siblings)
				g.each, g.positional = each.css, g.positional || each.positional
				return g, each.css != ""
			}
		}
		block = block.Parent
	}
	return guess{}, false
}

// repeats returns the siblings of block, itself included, that are of its kind
// and hold something of the target's kind.
func repeats(block, target *html.Node) (siblings []*html.Node) {
	bare := len(classes(block)) == 0
	switch block.Data {
	case "td", "th", "dd", "dt", "meta", "link": // parts of a record, not records
		return nil
	case "p", "span", "div", "a", "b", "i", "em", "strong", "code":
		if bare && block == target {
			return nil
		}
	}
	kind, wanted := kindOf(block), kindOf(target)
	for n := range block.Parent.ChildNodes() {
		if n.Type == html.ElementNode && kindOf(n) == kind && (block == target || holds(n, wanted)) {
			siblings = append(siblings, n)
		}
	}
	if bare && len(siblings) < 3 && (block.Data == "div" || block.Data == "span") {
		return nil // two plain boxes are more often layout than data
	}
	return siblings
}

func holds(n *html.Node, kind [2]string) bool {
	for d := range n.Descendants() {
		if d.Type == html.ElementNode && d.Data == kind[0] && kindOf(d) == kind {
			return true
		}
	}
	return false
}

func fieldOf(target, block *html.Node, siblings []*html.Node) (candidate, bool) {
	if target == block {
		return candidate{css: ":scope", name: kindOf(target)[1]}, true
	}
	sample := siblings[:min(len(siblings), 20)]
	best, most := candidate{}, len(sample)/2
	for _, c := range candidates(target, block) {
		if matches := find(c.css, block); len(matches) == 0 || matches[0].Element() != target {
			continue
		}
		filled := 0
		for _, sibling := range sample {
			filled += boolToInt(len(find(c.css, sibling)) > 0)
		}
		// Positions hold from block to block only in what a template has made.
		countable := block.Data == "tr" || len(classes(block)) > 0
		switch {
		case filled <= most, c.positional && (best.css != "" || !countable):
		case best.css == "" || c.cost < commonTag: // a vaguer one may fill more blocks, but with other things
			best, most = c, filled
		}
		if most == len(sample) {
			break
		}
	}
	return best, best.css != ""
}

// eachOf returns the best selector that matches the siblings, and elsewhere only
// their like in a like parent.
func eachOf(block, root *html.Node, siblings []*html.Node) candidate {
	kind, parent := kindOf(block), kindOf(block.Parent)
	all := append(candidates(block, root), position(block.Parent, root).then(" > ", candidate{css: tag(block)}))
	for _, c := range all {
		own, unrelated := 0, 0
		for _, match := range find(c.css, root) {
			switch n := match.Element(); {
			case n.Parent == block.Parent && n.Data == block.Data:
				own++
			case kindOf(n) != kind || kindOf(n.Parent) != parent || kind[1]+parent[1] == "":
				unrelated++
			}
		}
		if own >= len(siblings) && unrelated == 0 {
			return c
		}
	}
	return candidate{}
}

func find(css string, within *html.Node) []selector.Node {
	s, err := selector.Compile("css:" + css)
	if err != nil {
		return nil // a name that CSS cannot spell
	}
	matches, _ := s.All(selector.HTML(within)) // only XPath can fail
	return matches
}

func attr(n *html.Node, name string) string {
	value, _ := selector.HTML(n).Attr(name)
	return value
}
