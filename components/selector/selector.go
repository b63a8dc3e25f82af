// Package selector finds data in HTML, XML and JSON, with XPath, CSS and JSON
// paths behind one type. docs/selectors.md describes the three languages.
//
// A selector is applied to a [Node], which is a whole document or an earlier
// match. It treats that node as the top of the page: //a finds the links inside
// it, just as .//a and the CSS a do.
package selector

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/lazy"
)

// A Language is a kind of selector, named as its prefix is.
type Language string

// The languages.
const (
	CSS   Language = "css"
	XPath Language = "xpath"
	Path  Language = "path" // into JSON
)

// A Selector is a compiled query. It is safe for concurrent use.
type Selector struct {
	language Language
	text     string
	plan     *plan       // for CSS, and XPath that is a plain path
	expr     *expression // for other XPath
	then     *Selector   // applied to each match
}

// Compile reads a selector. The prefixes css:, xpath: and path: name its
// language. Without one it is XPath if it starts with /, ./, ../, (, @ or a
// function call, or is a lone dot, and otherwise CSS. In `A >> B`, B is applied to
// each match of A, and may be in another language.
func Compile(text string) (*Selector, error) {
	s := &Selector{}
	s.language, s.text = language(strings.TrimSpace(text))
	var rest string
	var hasThen bool
	s.text, rest, hasThen = cutThen(s.text, s.language)
	err := checkBrackets(s.text, s.language)
	switch {
	case hasThen && (s.text == "" || strings.TrimSpace(rest) == ""):
		return nil, fmt.Errorf("bad selector `%s`: >> needs a selector on each side", text)
	case s.text == "":
		return nil, errors.New("the selector is empty")
	case err != nil:
	case s.language == CSS:
		s.plan, err = compileCSS(s.text)
	case s.language == XPath:
		err = s.compileXPath()
	default:
		err = checkPath(s.text)
	}
	if err != nil {
		return nil, fmt.Errorf("bad %s selector `%s`: %w", s.language, s.text, err)
	}
	if hasThen {
		if s.then, err = Compile(rest); err != nil {
			return nil, err
		}
	}
	return s, nil
}

var xpathStart = lazy.Regexp(`^([/(@]|\.\.?(/|$)|(re:)?[a-z-]+\(|((ancestor|descendant)(-or-self)?|(following|preceding)(-sibling)?|parent|child|self)::)`)

func language(text string) (Language, string) {
	for _, l := range []Language{CSS, XPath, Path} {
		if rest, ok := strings.CutPrefix(text, string(l)+":"); ok {
			return l, strings.TrimSpace(rest)
		}
	}
	if xpathStart().MatchString(text) {
		return XPath, text
	}
	return CSS, text
}

// Language returns the language that the selector starts in.
func (s *Selector) Language() Language { return s.language }

// Last returns the part after the selector's last >>, or else all of it.
func (s *Selector) Last() *Selector {
	if s.then != nil {
		return s.then.Last()
	}
	return s
}

// String returns the selector as written, without its first prefix.
func (s *Selector) String() string {
	if s.then != nil {
		return s.text + " >> " + string(s.then.language) + ":" + s.then.String()
	}
	return s.text
}

// Find returns every match in a response, which it reads as JSON for a path
// and otherwise as [Markup] does.
func (s *Selector) Find(resp *components.Response) ([]Node, error) {
	read := Markup
	if s.language == Path {
		read = func(resp *components.Response) (Node, error) { return JSON(resp.Text()) }
	}
	root, err := read(resp)
	if err != nil {
		return nil, err
	}
	return s.All(root)
}

// All returns every match within a node, in document order. A path that leads
// to an array matches each of its elements. A node of another language is read
// by [Node.As]. Only that, and an XPath function given the wrong kind of
// argument, cause an error.
func (s *Selector) All(in Node) ([]Node, error) {
	if s.then != nil {
		return s.throughThen(in, false)
	}
	return s.allHere(in)
}

// allHere is All for the part before any >>.
func (s *Selector) allHere(in Node) ([]Node, error) {
	in, err := in.As(s.language)
	if err != nil {
		return nil, err
	}
	if s.language == Path {
		return elements(in, s.text), nil
	}
	all := make([]Node, 0, 32) // on the stack
	err = s.search(in, false, func(n Node) bool {
		all = append(all, n)
		return true
	})
	if slices.ContainsFunc(all, func(n Node) bool { return n.textNodes }) {
		all = splitTexts(all)
	}
	shareCache(in, all)
	return append([]Node(nil), all...), err
}

// First returns the first match within a node, and looks no further. A path
// that leads to an array matches the array, and `p *::text` the whole p.
func (s *Selector) First(in Node) (first Node, found bool, err error) {
	if s.then != nil {
		all, err := s.throughThen(in, true)
		if all == nil {
			return Node{}, false, err
		}
		return all[0], true, nil
	}
	if in, err = in.As(s.language); err != nil {
		return Node{}, false, err
	}
	if s.language == Path {
		first, found = lookup(in, s.text)
		return first, found, nil
	}
	err = s.search(in, true, func(n Node) bool {
		first, found = n, true
		return false
	})
	if found {
		first.cache = in.cache
	}
	return first, found, err
}

func (s *Selector) search(in Node, first bool, yield func(Node) bool) (err error) {
	// The XPath library reports faults at run time by panicking.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s selector `%s`: %v", s.language, s.text, cause)
		}
	}()
	switch {
	case in.kind != element:
	case s.plan != nil:
		s.plan.search(in, yield)
	default:
		s.expr.search(in, first, yield)
	}
	return nil
}
