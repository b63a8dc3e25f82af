package job

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/trawl/trawl/internal/lazy"
)

// A node is a YAML value with its aliases resolved. A scalar stays as it was
// typed, so that 007 and no mean what their setting makes of them.
type node struct {
	line    int
	kind    nodeKind
	key     string // if it is a mapping's value
	text    string
	quoted  bool
	items   []node // of a list or a mapping
	comment string // one that follows it unquoted, with no space after the #
}

type nodeKind uint8

const (
	empty nodeKind = iota
	scalar
	list
	mapping
)

// errorf returns the error for a mistake at n's line.
func (n node) errorf(format string, args ...any) error {
	return fmt.Errorf("%d: %w", n.line, fmt.Errorf(format, args...))
}

// lineWithNoBreakSpace returns the first line that has one where YAML needs a
// plain space, in its indent or after a colon, or 0.
func lineWithNoBreakSpace(text string) int {
	return 1 + slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool {
		return strings.HasPrefix(strings.TrimLeft(line, " -"), "\u00a0") || strings.Contains(line, ":\u00a0")
	})
}

func parseYAML(text string) (node, error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	file, err := parser.ParseBytes([]byte(text), parser.ParseComments)
	if line := lineWithNoBreakSpace(text); line > 0 && err != nil {
		return node{}, node{line: line}.errorf(
			"this line has a no-break space, as text copied from a web page may; replace it with a plain one")
	}
	if bad, ok := errors.AsType[yaml.Error](err); ok {
		// The library's own message quotes the file, which may hold a password.
		return node{}, node{line: bad.GetToken().Position.Line}.errorf(
			"%s; indent with spaces, and quote a value that starts with a sign or has \": \" in it", bad.GetMessage())
	} else if err != nil {
		return node{}, node{line: 1}.errorf("%w", err)
	}
	var job node
	for _, doc := range file.Docs {
		n, err := (&converter{strings.Split(text, "\n"), map[string]node{}}).convert(doc.Body)
		switch {
		case err != nil:
			return n, err
		case n.kind != empty && job.kind != empty:
			return n, n.errorf("a second document begins here; a file holds one job")
		case n.kind != empty:
			job = n
		}
	}
	return job, nil
}

type converter struct {
	lines   []string
	anchors map[string]node
}

func (c *converter) convert(from ast.Node) (n node, err error) {
	if from == nil {
		return node{line: 1}, nil
	}
	t := from.GetToken()
	if t != nil {
		n.line = t.Position.Line
	}
	switch from := from.(type) {
	case *ast.NullNode, *ast.CommentGroupNode, *ast.DirectiveNode:
	case *ast.TagNode:
		return n, n.errorf("a value that starts with ! needs quotes")
	case *ast.AnchorNode:
		n, err = c.convert(from.Value)
		c.anchors[from.Name.GetToken().Value] = n
	case *ast.AliasNode:
		found, ok := c.anchors[from.Value.GetToken().Value]
		if !ok {
			return n, n.errorf("no anchor has this name; a value that starts with * needs quotes")
		}
		n = found
	case *ast.LiteralNode:
		n.kind, n.text, n.quoted = scalar, strings.TrimSpace(from.Value.Value), true
	case *ast.SequenceNode:
		n.kind, n.items = list, make([]node, len(from.Values))
		for i, value := range from.Values {
			if n.items[i], err = c.convert(value); err != nil {
				break
			}
		}
	case *ast.MappingNode:
		n.kind = mapping
		n.items, err = c.pairs(from.Values)
	default:
		n.kind, n.text = scalar, t.Value
		n.quoted = t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType
		if t.Type == token.StringType {
			n.comment = c.tightComment(n.line, t.Value)
		}
	}
	return n, err
}

func (c *converter) pairs(from []*ast.MappingValueNode) (pairs []node, err error) {
	own := map[string]bool{}
	for _, pair := range from {
		own[pair.Key.GetToken().Value] = true
	}
	for _, pair := range from {
		value, err := c.convert(pair.Value)
		if err != nil {
			return nil, err
		}
		if pair.Key.IsMergeKey() {
			for _, merged := range value.items {
				if !own[merged.key] {
					pairs = append(pairs, merged)
				}
			}
			continue
		}
		key := pair.Key.GetToken()
		value.key, value.line = key.Value, key.Position.Line
		if value.kind == empty {
			value.comment = c.tightComment(value.line, ":")
		}
		pairs = append(pairs, value)
	}
	return pairs, nil
}

var tight = lazy.Regexp(`\s#[^\s#].*`)

// tightComment returns the comment that follows value on a line, if it looks
// like CSS: YAML reads "div #price" as "div".
func (c *converter) tightComment(line int, value string) string {
	text := c.lines[min(max(line, 1), len(c.lines))-1]
	if at := tight().FindStringIndex(text); at != nil && strings.HasSuffix(strings.TrimSpace(text[:at[0]]), value) {
		return text[at[0]+1:]
	}
	return ""
}
