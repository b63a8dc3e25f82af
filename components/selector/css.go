package selector

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// compileCSS reads the structure of a selector: its list, combinators, :scope
// and pseudo-elements. What each element must be is left to cascadia.
func compileCSS(text string) (*plan, error) {
	p := &plan{}
	for _, part := range pieceOf(text, CSS).split(",") {
		if part.text == "" {
			return nil, errors.New("a comma needs a selector on each side")
		}
		part, out, err := cutOutput(part)
		if err != nil {
			return nil, err
		}
		chain, err := cssChain(part, maxCounters-p.counters)
		if err != nil {
			return nil, err
		}
		if !p.add(chain, out) {
			return nil, fmt.Errorf("it has more than %d parts", maxSteps)
		}
	}
	return p, nil
}

var attrOutput = lazyRegexp(`^::attr\(\s*["']?([^\s"'()]+)["']?\s*\)$`)

// cutOutput takes ::text or ::attr(name) off the end of a selector.
func cutOutput(p piece) (piece, output, error) {
	at := strings.Index(p.masked, "::")
	if at < 0 {
		return p, output{}, nil
	}
	rest, pseudo := p.slice(0, at).trim(), p.text[at:]
	if pseudo == "::text" {
		// After a space it means all the text inside, which the element gives.
		return rest, output{ownText: len(rest.text) == at}, nil
	}
	m := attrOutput().FindStringSubmatch(pseudo)
	if m == nil {
		return p, output{}, fmt.Errorf("%s is neither ::text nor ::attr(name) at the end", pseudo)
	}
	return rest, output{attr: m[1], anyCase: true}, nil
}

var cssStep = lazyRegexp(`^\s*([>+~]?)\s*([^\s>+~]+)`)

func cssChain(whole piece, counters int) ([]step, error) {
	rest := whole
	if strings.HasPrefix(rest.masked, ":scope") {
		rest = rest.from(len(":scope"))
		if rest.text != "" && !strings.ContainsAny(rest.text[:1], spaces+">+~") {
			return nil, errors.New(":scope must stand alone, at the start")
		}
	}
	anchored := rest != whole || strings.IndexAny(rest.masked, ">+~") == 0
	var chain []step
	for rest.text != "" {
		m := cssStep().FindStringSubmatchIndex(rest.masked)
		if m == nil {
			return nil, errors.New("a combinator needs a selector after it")
		}
		s := step{relation: map[string]relation{">": child, "+": nextSibling, "~": laterSibling}[rest.text[m[2]:m[3]]]}
		// Only a step that is tried on every sibling can count them.
		downward := s.relation == descendant || s.relation == child
		if err := s.readCompound(rest.slice(m[4], m[5]), downward && counters > 0); err != nil {
			return nil, err
		}
		if s.position != nil {
			counters--
		}
		if len(chain) > 0 && downward && !anchored {
			before, err := parseCSS(whole.text[:len(whole.text)-len(rest.text)])
			if err != nil {
				return nil, err
			}
			s.outside = before.Match
			s.costly = strings.Contains(whole.masked[:len(whole.text)-len(rest.text)], ":")
		}
		chain, rest = append(chain, s), rest.from(m[1])
	}
	return chain, nil
}

var (
	nameAndClasses = lazyRegexp(`^([a-zA-Z][\w-]*)?((?:\.[a-zA-Z_][\w-]*)*)($|[.#\[:].*)`)
	idOrValue      = lazyRegexp(`^(?:#([\w-]+)(?:$|[.#\[:])|\[[\w-]+[~|^$*]?=["']?([\w:./-]+)["']?\])`)
	pseudoCall     = lazyRegexp(`:[a-z-]+\(_+\)`)
	nthPseudo      = lazyRegexp(`^(:not\()?:nth-(last-)?(child|of-type)\(([^()]+)\)\)?$`)
	anPlusB        = lazyRegexp(`^(?:([+-]?)(\d{0,9})n)?([+-]?\d{1,9})?$`)
)

// readCompound sets what one element must be.
func (s *step) readCompound(p piece, mayCount bool) error {
	if _, err := parseCSS(p.text); err != nil {
		return err
	}
	rest, amongAll := p.text, false
	if mayCount {
		rest, amongAll = s.cutPositions(p)
	}
	if m := nameAndClasses().FindStringSubmatch(rest); m != nil && len(m[0]) == len(rest) {
		s.name, s.anyCase, rest = strings.ToLower(m[1]), true, m[3]
		if amongAll && s.position != nil {
			named := *s
			s.name, s.after = "", []test{named.matchesName}
		}
		for _, class := range strings.Split(m[2], ".")[1:] {
			s.after = append(s.after, func(n *html.Node) bool { return hasClass(n, class) })
			s.words = append(s.words, class)
		}
	}
	if rest == "" {
		return nil
	}
	sel, err := parseCSS(rest)
	if err == nil {
		s.after, s.reads = append(s.after, sel.Match), readsOf(pieceOf(rest, CSS))
	}
	if m := idOrValue().FindStringSubmatch(rest); m != nil {
		s.words = append(s.words, m[1]+m[2])
	}
	return err
}

// cutPositions takes over the :nth- tests of a compound, negated or not, and
// returns the rest. cascadia would count the siblings again for each one of them.
func (s *step) cutPositions(p piece) (rest string, amongAll bool) {
	named := nameAndClasses().FindStringSubmatch(p.text)
	done := 0
	for _, at := range pseudoCall().FindAllStringIndex(p.masked, -1) {
		m := nthPseudo().FindStringSubmatch(p.text[at[0]:at[1]])
		if m == nil {
			continue
		}
		negated, fromEnd, all, matches := m[1] != "", m[2] != "", m[3] == "child", nth(m[4])
		if matches == nil || s.position != nil && all != amongAll || !all && (named == nil || named[1] == "") {
			continue
		}
		s.addPosition(func(i, of int) bool {
			if fromEnd {
				i = of + 1 - i
			}
			return matches(i) != negated
		})
		s.needsSize, amongAll = s.needsSize || fromEnd, all
		rest, done = rest+p.text[done:at[0]], at[1]
	}
	return rest + p.text[done:], amongAll
}

// nth returns the test for an an+b, or nil if it cannot read it.
func nth(text string) func(int) bool {
	text = strings.NewReplacer(" ", "", "odd", "2n+1", "even", "2n").Replace(text)
	m := anPlusB().FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	a, err := strconv.Atoi(m[1] + m[2])
	if err != nil && strings.Contains(text, "n") {
		a, _ = strconv.Atoi(m[1] + "1")
	}
	b, _ := strconv.Atoi(m[3])
	return func(i int) bool { return i == b || a != 0 && (i-b)%a == 0 && (i-b)/a > 0 }
}

func hasClass(n *html.Node, class string) bool {
	list, _ := attr(n, "class")
	for from := 0; ; {
		i := strings.Index(list[from:], class)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(class)
		if (start == 0 || isSpace(list[start-1])) && (end == len(list) || isSpace(list[end])) {
			return true
		}
		from = end
	}
}

func isSpace(c byte) bool { return strings.IndexByte(spaces, c) >= 0 }

var textPseudo = lazyRegexp(`\\.|"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|(?i::contains|:matches)`)

// parseCSS has cascadia compile a selector. Before a ~, cascadia would also try
// :contains and :matches on text nodes, so each gets a test that only elements pass.
func parseCSS(text string) (cascadia.Sel, error) {
	sel, err := cascadia.Parse(text)
	if err != nil || !strings.Contains(text, "~") {
		return sel, err
	}
	return cascadia.Parse(textPseudo().ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == ':' {
			return ":not(:root:not(:root))" + token
		}
		return token
	}))
}
