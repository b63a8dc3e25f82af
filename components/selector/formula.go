package selector

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/internal/lazy"
)

// A formula is XPath functions and operators, which the library evaluates. It
// gets all but the simplest paths as variables, since it would take the wrong
// node for a path's first, and lose the context node while it follows one.
type formula struct {
	text      string
	variables []variable
	needs     dependencies
}

// A variable computes a node set.
type variable func(evalContext) []xpathNode

const (
	nameShape = `[\pL_][\pL\pN\pM_.·-]*`
	stepShape = `(?:(?:@\s*|[a-z-]+\s*::\s*)?(?:` + nameShape + `(?::(?:` + nameShape + `|\*))?(?:\s*\(_*\))?|\*)|\.\.?|\(_*\))(?:\s*\[_*\])*`
	pathShape = `(?:(?://?\s*)?` + stepShape + `(?:\s*//?\s*` + stepShape + `)*|/)`
)

// These are matched against masked text.
var (
	// An operand is a constant or a union, and the operator after it.
	operandSyntax = lazy.Regexp(`^([\s-]*)(?:('_*'|"_*"|\d+\.?\d*|\.\d+)|(` + pathShape + `(?:\s*\|\s*` + pathShape + `)*))\s*([,+*=-]|[<>!]=?|and|or|div|mod|$)`)
	callSyntax    = lazy.Regexp(`^(?:[a-z]+:)?([a-z-]*)\s*\((_*)\)$`)
	simplePath    = lazy.Regexp(`^(\.|(\./)?([a-zA-Z][\w-]*/)*(@?([a-zA-Z][\w-]*|\*)|text\(\)))$`)
)

// cutCall splits a function call, or an expression in brackets, whose name is empty.
func cutCall(p piece) (name string, args piece, ok bool) {
	m := callSyntax().FindStringSubmatchIndex(p.masked)
	if m == nil {
		return "", p, false
	}
	name = p.text[m[2]:m[3]]
	return name, pieceOf(p.text[m[4]:m[5]], XPath).trim(), name != "text" && name != "node" && name != "comment"
}

// isUnion reports whether p is nothing but paths.
func isUnion(p piece) bool {
	if name, args, ok := cutCall(p); ok {
		return name == "" && isUnion(args)
	}
	m := operandSyntax().FindStringSubmatch(p.masked)
	return m != nil && m[3] == p.masked
}

func compileFormula(p piece) (f *formula, err error) {
	f = &formula{}
	f.text, err = f.rewrite(p, true)
	return f, err
}

// rewrite returns p with variables for its paths. If first is set, p's value is used
// in a way that needs no more than the first node of a path.
func (f *formula) rewrite(p piece, first bool) (text string, err error) {
	first = first && !strings.ContainsAny(p.masked, "=<>") // which compare every node
	for p.text != "" {
		m := operandSyntax().FindStringSubmatchIndex(p.masked)
		if m == nil {
			return "", fmt.Errorf("cannot read %s", p.text)
		}
		var operand string
		if m[4] >= 0 {
			operand = p.text[m[4]:m[5]]
		} else if operand, err = f.operand(p.slice(m[6], m[7]), first); err != nil {
			return "", err
		}
		text += p.text[:m[3]] + operand + " " + p.text[m[8]:m[9]] + " "
		p = p.from(m[1])
	}
	return text, nil
}

func (f *formula) operand(p piece, first bool) (string, error) {
	name, args, isCall := cutCall(p)
	switch {
	case simplePath().MatchString(p.text):
		return p.text, nil
	case !isCall:
		u, err := compilePaths(p, &f.needs)
		return f.bind(func(c evalContext) []xpathNode { return u.eval(c, first) }), err
	case name == "count" && isUnion(args) && !simplePath().MatchString(args.text):
		// The library would visit every node of an index.
		u, err := compilePaths(args, &f.needs)
		return f.bindNumber(func(c evalContext) int { return len(u.eval(c, false)) }), err
	case name == "position":
		f.needs.position = true
		return f.bindNumber(func(c evalContext) int { return c.position }), nil
	case name == "last":
		f.needs.position = true
		return f.bindNumber(func(c evalContext) int { return c.size }), nil
	case name == "lang":
		f.needs.outside = true
	case name != "":
		first = name != "count" && name != "sum" && name != "string-join" && name != "reverse"
	}
	inside, err := f.rewrite(args, first)
	return name + "(" + inside + ")", err
}

// bind adds a variable, and returns the text that stands for it.
func (f *formula) bind(value variable) string {
	f.variables = append(f.variables, value)
	return variablePath(len(f.variables))
}

func (f *formula) bindNumber(value func(evalContext) int) string {
	return "number(" + f.bind(func(c evalContext) []xpathNode {
		return []xpathNode{{tree: &html.Node{Type: html.TextNode, Data: strconv.Itoa(value(c))}}}
	}) + ")"
}

func (f *formula) navigator(c evalContext) *navigator {
	return newNavigator(c.node, &bindings{c, f.variables})
}

// evaluate panics as the library does. A compiled expression keeps state between
// evaluations, so it is compiled for each.
func (f *formula) evaluate(c evalContext) any {
	expr, err := xpath.Compile(f.text)
	if err != nil {
		panic(err)
	}
	return expr.Evaluate(f.navigator(c))
}

// sample evaluates f on an empty page, which shows its type and some faults.
func (f *formula) sample() (value any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return f.evaluate(newContext(new(documentCache), emptyPage())), nil
}
