package selector

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// A formula is XPath functions and operators, which the library evaluates. Its
// paths are cut out and followed here; see [navigator] for how they get back in.
type formula struct {
	reach
	text     string
	operands []func(scope) []place
}

const (
	nameShape = `[\pL_][\pL\pN\pM_.·-]*`
	stepShape = `(?:(?:@\s*|[a-z-]+\s*::\s*)?(?:` + nameShape + `(?::(?:` + nameShape + `|\*))?(?:\s*\(_*\))?|\*)|\.\.?|\(_*\))(?:\s*\[_*\])*`
	pathShape = `(?:(?://?\s*)?` + stepShape + `(?:\s*//?\s*` + stepShape + `)*|/)`
)

// These are matched against outlines.
var (
	// An operand is a constant or a union, and the operator after it.
	operandSyntax = lazyRegexp(`^([\s-]*)(?:('_*'|"_*"|\d+\.?\d*|\.\d+)|(` + pathShape + `(?:\s*\|\s*` + pathShape + `)*))\s*([,+*=-]|[<>!]=?|and|or|div|mod|$)`)
	callSyntax    = lazyRegexp(`^(?:[a-z]+:)?([a-z-]*)\s*\((_*)\)$`)
)

// cutCall splits a function call, or an expression in brackets, whose name is empty.
func cutCall(p piece) (name string, args piece, ok bool) {
	m := callSyntax().FindStringSubmatchIndex(p.shape)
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
	m := operandSyntax().FindStringSubmatch(p.shape)
	return m != nil && m[3] == p.shape
}

func compileFormula(p piece) (f *formula, err error) {
	f = &formula{}
	f.text, err = f.rewrite(p, true)
	return f, err
}

// rewrite returns p with its paths cut out. If first is set, p's value is used
// in a way that needs no more than the first node of a path.
func (f *formula) rewrite(p piece, first bool) (text string, err error) {
	first = first && !strings.ContainsAny(p.shape, "=<>") // which compare every node
	for p.text != "" {
		m := operandSyntax().FindStringSubmatchIndex(p.shape)
		if m == nil {
			return "", fmt.Errorf("cannot read %s", p.text)
		}
		var operand string
		if m[4] >= 0 {
			operand = p.text[m[4]:m[5]]
		} else if operand, err = f.operand(p.slice(m[6], m[7]), first); err != nil {
			return "", err
		}
		text, p = text+p.text[:m[3]]+operand+" "+p.text[m[8]:m[9]]+" ", p.from(m[1])
	}
	return text, nil
}

func (f *formula) operand(p piece, first bool) (string, error) {
	name, args, isCall := cutCall(p)
	switch {
	case p.text == ".":
		return ".", nil
	case !isCall:
		u, err := f.union(p)
		return f.refer(func(c scope) []place { return u.follow(c, first) }), err
	case name == "count" && isUnion(args):
		u, err := f.union(args)
		return f.number(func(c scope) int { return len(u.follow(c, false)) }), err
	case name == "position":
		f.position = true
		return f.number(func(c scope) int { return c.position }), nil
	case name == "last":
		f.position = true
		return f.number(func(c scope) int { return c.size }), nil
	case name == "lang": // the library would look for the node's ancestors
		const declared = "ancestor-or-self::*[@xml:lang][1]/@xml:lang"
		return f.rewrite(pieceOf("starts-with(lower-case(concat("+declared+", '-')), lower-case(concat("+args.text+", '-')))", XPath), true)
	case name != "":
		first = name != "count" && name != "sum" && name != "string-join" && name != "reverse"
	}
	inside, err := f.rewrite(args, first)
	return name + "(" + inside + ")", err
}

// refer returns the path by which the library reaches a new operand.
func (f *formula) refer(operand func(scope) []place) string {
	f.operands = append(f.operands, operand)
	return operandName(len(f.operands)) + "/@*"
}

func (f *formula) number(value func(scope) int) string {
	return "number(" + f.refer(func(c scope) []place {
		return []place{{tree: &html.Node{Type: html.TextNode, Data: strconv.Itoa(value(c))}}}
	}) + ")"
}

// evaluate panics as the library does. A compiled expression keeps state between
// evaluations, so it is compiled for each.
func (f *formula) evaluate(c scope) any {
	expr, err := xpath.Compile(f.text)
	if err != nil {
		panic(err)
	}
	return expr.Evaluate(f.navigate(c))
}

// sample evaluates f on an empty page, which shows its type and some faults.
func (f *formula) sample() (value any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return f.evaluate(new(memo).scope(emptyPage())), nil
}
