package selector

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

// compileCSS reads a list of selectors, each of which may end in a pseudo-element.
func compileCSS(text string) (*plan, error) {
	p, parts := &plan{}, pieceOf(text, CSS).split(",")
	until, _ := cutUntil(parts[0])
	if until != "" {
		p.until, p.cached = &step{anyCase: true}, true
		if err := p.until.readAlternatives(until, false); err != nil {
			return nil, err
		}
	}
	p.column, _ = cutCell(parts[0])
	p.cached = p.cached || p.column != column{}
	for _, part := range parts {
		if part.text == "" {
			return nil, errComma
		}
		own, part := cutUntil(part)
		if own != until {
			return nil, errUntil
		}
		cell, part := cutCell(part)
		if cell != p.column {
			return nil, errCell
		}
		part, out, err := cutOutput(part)
		if err != nil {
			return nil, err
		}
		c, err := scopedChain(part)
		if err != nil {
			return nil, err
		}
		fits := p.add(slices.Clone(c), out)
		if out.orWithin {
			fits = p.add(append(slices.Clone(c), step{anyCase: true}), out) && fits
		}
		if !fits {
			return nil, fmt.Errorf("it has more than %d parts", maxSteps)
		}
		if len(c) > 0 && c[0].relation == laterSibling {
			p.beside = append(p.beside, c)
		}
	}
	return p, nil
}

var startCall = lazy.Regexp(`^(:\w+)\((_+)\)(?:$|::|\s*>|\s+[^\s+~])`)

// cutStart takes a pseudo-class that says where to start, such as :cell(2), off the front
// of a selector. It returns what is in its brackets, and what follows them.
func cutStart(p piece, name string) (inside string, after piece, ok bool) {
	m := startCall().FindStringSubmatchIndex(p.masked)
	if m == nil || p.text[m[2]:m[3]] != name {
		return "", p, false
	}
	return p.text[m[4]:m[5]], p.from(m[5] + len(")")), true
}

var errComma = errors.New("a comma needs a selector on each side")

var (
	attrOutput = lazy.Regexp(`^::attr\(\s*["']?([^\s"'()]+)["']?\s*\)$`)
	// As in Scrapy, "p ::text" and "p *::text" start from the p itself.
	anyWithin = lazy.Regexp(`[^\s>+~](\s+(\*?))$`)
)

// cutOutput takes ::text or ::attr(name) off the end of a selector.
func cutOutput(p piece) (piece, output, error) {
	at := strings.Index(p.masked, "::")
	if at < 0 {
		return p, output{}, nil
	}
	rest, pseudo := p.slice(0, at), p.text[at:]
	within := anyWithin().FindStringSubmatch(rest.masked)
	if within != nil {
		rest = rest.slice(0, at-len(within[1]))
	}
	switch {
	case pseudo == "::text" && within != nil:
		return rest, output{textNodes: within[2] == "*"}, nil
	case pseudo == "::text":
		return rest.trim(), output{ownText: true}, nil
	}
	m := attrOutput().FindStringSubmatch(pseudo)
	if m == nil {
		return p, output{}, fmt.Errorf("%s is neither ::text nor ::attr(name) at the end", pseudo)
	}
	return rest.trim(), output{attr: unescapeCSS(m[1]), anyCase: true, orWithin: within != nil}, nil
}

// scopedChain reads a whole selector. Unless it starts from :scope or with a
// combinator, its first steps may match at or above the starting node.
func scopedChain(whole piece) (chain, error) {
	rest := whole
	if strings.HasPrefix(rest.masked, ":scope") {
		rest = rest.from(len(":scope"))
		if rest.text != "" && !strings.ContainsAny(rest.text[:1], spaces+">+~") {
			return nil, errScope
		}
	}
	c, err := readChain(rest)
	if err != nil || rest != whole || len(c) == 0 || c[0].relation != descendant {
		return c, err
	}
	for i := 1; i < len(c); i++ {
		if c[i].relation == descendant || c[i].relation == child {
			c[i].outside = c[:i]
		}
	}
	return c, nil
}

var errScope = errors.New(":scope must stand alone, at the start")

var cssStep = lazy.Regexp(`^\s*([>+~]?)\s*([^\s>+~]+)`)

// readChain reads compound selectors and the combinators before them.
func readChain(rest piece) (c chain, err error) {
	for rest.text != "" {
		m := cssStep().FindStringSubmatchIndex(rest.masked)
		if m == nil {
			return nil, errors.New("a combinator needs a selector after it")
		}
		s := step{relation: map[string]relation{">": child, "+": nextSibling, "~": laterSibling}[rest.text[m[2]:m[3]]], anyCase: true}
		if err := s.readCompound(rest.slice(m[4], m[5])); err != nil {
			return nil, err
		}
		c, rest = append(c, s), rest.from(m[1])
	}
	return c, nil
}

// These are matched against masked text, in which an escape is underscores.
const identShape = `(?:--|-?[a-zA-Z_[:^ascii:]])[\w[:^ascii:]-]*`

var (
	typeSelector   = lazy.Regexp(`^(?:\*\|)?(\*|` + identShape + `)?`)
	simpleSelector = lazy.Regexp(`^(?:\.` + identShape + `|#[\w[:^ascii:]-]+|\[_*\]|:[\w-]+(?:\(_*\))?)`)
)

// readCompound sets what one element must be.
func (s *step) readCompound(p piece) error {
	m := typeSelector().FindStringSubmatchIndex(p.masked)
	if m[2] >= 0 && p.text[m[2]:m[3]] != "*" {
		s.name = strings.ToLower(unescapeCSS(p.text[m[2]:m[3]]))
	}
	for p = p.from(m[1]); p.text != ""; {
		size := len(simpleSelector().FindString(p.masked))
		if size == 0 {
			return fmt.Errorf("cannot read %s", p.text)
		}
		if err := s.readSimple(p.text[:size]); err != nil {
			return err
		}
		p = p.from(size)
	}
	return nil
}

func (s *step) readSimple(text string) error {
	switch text[0] {
	case '.':
		s.addClass(unescapeCSS(text[1:]))
	case '#':
		s.addAttribute(attributeTest{name: "id", operator: "=", value: unescapeCSS(text[1:])})
	case '[':
		return s.readAttribute(text)
	default:
		name, argument, called := strings.Cut(text[1:], "(")
		return s.readPseudoClass(strings.ToLower(name), strings.TrimSuffix(argument, ")"), called)
	}
	return nil
}
