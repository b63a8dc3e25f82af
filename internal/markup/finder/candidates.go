package finder

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/components/selector"
)

// A candidate is a CSS selector that matches an element, perhaps among others.
type candidate struct {
	css        string
	name       string // what it calls the element
	cost       int    // the more, the likelier that a redesign breaks it
	positional bool
}

const (
	maxCandidates = 80
	maxAnchors    = 8  // ancestors that a selector may start from
	commonTag     = 14 // the cost of a tag that says nothing about its element
)

// namingAttrs say what an element is, for programs.
var namingAttrs = []string{"itemprop", "data-testid", "data-test", "property", "name", "rel"}

func (c candidate) then(combinator string, next candidate) candidate {
	return candidate{c.css + combinator + next.css, cmp.Or(next.name, c.name), c.cost + next.cost, c.positional || next.positional}
}

// candidates returns selectors for n within scope, the most stable first.
func candidates(n, scope *html.Node) []candidate {
	own := steps(n, scope)
	all := slices.Clone(own)
	if all[0].cost == commonTag { // such as a lone "a", which the next new link would break
		all[0].cost *= 2
	}
	for up, far := n.Parent, 0; up != scope && up.Type == html.ElementNode && far < maxAnchors; up, far = up.Parent, far+1 {
		for _, anchor := range steps(up, scope) {
			anchor.cost += far
			for _, step := range own {
				all = append(all, anchor.then(" ", step))
				if far == 0 {
					step.cost += 3
					all = append(all, anchor.then(" > ", step))
				}
			}
		}
	}
	return append(sortByCost(all)[:min(len(all), maxCandidates)], position(n, scope))
}

func sortByCost(all []candidate) []candidate {
	slices.SortStableFunc(all, func(a, b candidate) int { return 4*(a.cost-b.cost) + len(a.css) - len(b.css) })
	return all
}

// steps returns the ways to name an element by itself, or by its label.
func steps(n, scope *html.Node) []candidate {
	name := tag(n)
	plain := candidate{css: name, name: n.Data, cost: 8}
	switch n.Data {
	case "h1", "title":
		plain.cost, plain.name = 2, "title"
	case "h2", "h3", "h4":
		plain.name = "title"
	case "time", "article", "main":
		plain.cost = 2
	case "div", "span", "p", "a", "b", "i", "em", "strong", "li", "ul", "td", "body", "html":
		plain.cost, plain.name = commonTag, ""
	}
	all := []candidate{plain}
	if id := attr(n, "id"); isStable(id) {
		all = append(all, candidate{css: "#" + id, name: id, cost: 3})
	}
	for _, key := range namingAttrs {
		if value := attr(n, key); patterns().word.MatchString(value) && (key != "rel" || !strings.HasPrefix(value, "no")) {
			all = append(all, candidate{css: fmt.Sprintf("%s[%s=%q]", name, key, value), name: value})
		}
	}
	for _, class := range classes(n) {
		if stem, ok := strings.CutSuffix(class, "*"); ok {
			all = append(all, candidate{css: fmt.Sprintf("[class*=%q]", stem), name: stem, cost: 3})
		} else {
			all = append(all, candidate{css: "." + class, name: class, cost: 3}, candidate{css: name + "." + class, name: class, cost: 4})
		}
	}
	if before := previous(n); before != nil && scope.Type == html.DocumentNode {
		label := selector.HTML(before).Text()
		isLabel := before.Data == "th" || before.Data == "dt" || before.Data == "label" || strings.HasSuffix(label, ":")
		if isLabel && n.Data != "th" && patterns().label.MatchString(label) {
			all = append(all, candidate{css: fmt.Sprintf("%s:contains(%q) + %s", tag(before), label, name), name: label, cost: 4})
		}
	}
	return all
}

// position counts its way down to n from the nearest ancestor that a name picks alone.
func position(n, scope *html.Node) candidate {
	if n == scope {
		return candidate{css: ":scope"}
	}
	for _, c := range sortByCost(steps(n, scope)) {
		if len(find(c.css, scope)) == 1 {
			return c
		}
	}
	nth, like := 0, 0
	for sibling := range n.Parent.ChildNodes() {
		like += boolToInt(sibling.Type == html.ElementNode && sibling.Data == n.Data)
		if sibling == n {
			nth = like
		}
	}
	step := candidate{css: tag(n)}
	if like > 1 {
		step = candidate{css: fmt.Sprintf("%s:nth-of-type(%d)", step.css, nth), positional: true}
	}
	if n.Parent == scope {
		if matches := find(step.css, scope); len(matches) == 1 {
			return step
		}
	}
	return position(n.Parent, scope).then(" > ", step)
}

func previous(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; {
		n = n.PrevSibling
	}
	return n
}

func tag(n *html.Node) string { return strings.NewReplacer(":", `\:`, ".", `\.`).Replace(n.Data) }

// kindOf is what the blocks of one list have in common: a tag, and a first class.
func kindOf(n *html.Node) [2]string { return [2]string{n.Data, cmp.Or(classes(n)...)} }

// classes returns the first few classes that say what an element is. One that a
// build tool gave a suffix ends in * instead.
func classes(n *html.Node) (names []string) {
	for class := range strings.FieldsSeq(attr(n, "class")) {
		if m := patterns().module.FindStringSubmatch(class); m != nil && !isStable(m[2]) {
			names = append(names, m[1]+"*")
		} else if isStable(class) {
			names = append(names, class)
		}
	}
	return names[:min(len(names), 3)]
}

// isStable reports whether a class or an id is likely to outlast a new build or a new look.
func isStable(name string) bool {
	p := patterns()
	return p.name.MatchString(name) && !p.generated.MatchString(name) && !p.styling.MatchString(name)
}

var patterns = sync.OnceValue(func() (p struct{ name, word, label, module, generated, styling *regexp.Regexp }) {
	p.name = regexp.MustCompile(`^[A-Za-z][A-Za-z_-]{1,39}$`) // digits mark hashes, sizes and records' numbers
	p.word = regexp.MustCompile(`^[A-Za-z][A-Za-z:._-]{1,39}$`)
	p.label = regexp.MustCompile(`^[\pL :()./-]{2,30}$`)
	p.module = regexp.MustCompile(`^([A-Za-z][A-Za-z_-]+?__)([\w-]{5,8})$`)
	p.generated = regexp.MustCompile(`^(css|sc|jsx|svelte|ng|emotion)-|[a-z][A-Z]{2,}[a-z]|[A-Z][a-z]?[A-Z][a-z]?[A-Z]|^[a-z]{1,2}[A-Z]|[a-z][A-Z]$|[b-df-hj-np-tv-xz]{6}`)
	p.styling = regexp.MustCompile(`^(active|selected|current|first|last|odd|even|row-(odd|even)|clearfix|flex|block|inline|hidden|relative|absolute|` +
		`left|right|center|bold|small|large|rounded|shadow|border|truncate)$|^([mp][trblxy]?|[whd]|col|text|bg|font|flex|items|justify|align|pull|float|is|has|no|hidden|rounded|border)-|--`)
	return p
})
