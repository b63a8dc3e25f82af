package expression

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

// nameIn returns the name that a node reads, as a word or as $env["a name"].
func nameIn(node ast.Node) (string, bool) {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return n.Value, n.Value != "$env"
	case *ast.MemberNode:
		if name, ok := n.Property.(*ast.StringNode); ok && n.Node.String() == "$env" {
			return name.Value, true
		}
	}
	return "", false
}

// A nameFinder lists the fields that an expression reads.
type nameFinder struct{ read, declared []string }

func (f *nameFinder) Visit(node *ast.Node) {
	if name, ok := nameIn(*node); ok {
		f.read = append(f.read, name)
	}
	if let, ok := (*node).(*ast.VariableDeclaratorNode); ok {
		f.declared = append(f.declared, let.Name)
	}
}

func (f *nameFinder) fields() []string {
	slices.Sort(f.read)
	return slices.DeleteFunc(slices.Compact(f.read), func(name string) bool { return slices.Contains(f.declared, name) })
}

// variableName is what a field is called within the compiled code. Under their
// own names, fields such as date and count would hide the language's functions.
func variableName(field string) string { return "field " + field }

// A renamer gives these fields their variables' names.
type renamer []string

func (fields renamer) Visit(node *ast.Node) {
	if name, ok := nameIn(*node); ok && slices.Contains(fields, name) {
		ast.Patch(node, &ast.IdentifierNode{Value: variableName(name)})
	}
}
