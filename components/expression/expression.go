// Package expression computes fields and filters items with expressions in the
// language of github.com/expr-lang/expr, such as price * count or
// stock > 0 && name contains "tea".
//
// An item's fields are the variables; one whose name is no plain word is
// $env["unit price"]. As in SQL, an expression that cannot be worked out because
// a field is null is itself null. price ?? 0 and price == nil deal with null.
package expression

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	exprparser "github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/types"
	"github.com/expr-lang/expr/vm"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/internal/naming"
	"github.com/trawl/trawl/internal/record/row"
)

// Compile checks an expression against the names and kinds of fields. It is the
// function for parser.Options.Expr. With no fields, any name is let through.
func Compile(source string, fields components.Record) (parser.Formula, error) {
	p, err := compile(source, fields)
	if err != nil {
		return parser.Formula{}, err
	}
	return parser.Formula{Eval: p.eval, Kind: p.kind}, nil
}

// Where returns a processor that drops the items for which an expression is
// false or null. It is checked against fields, or else against those of T.
func Where[T any](source string, fields components.Record) components.DataProcessor[T, T] {
	if fields == nil {
		fields = row.Fields[T]()
	}
	w := &where[T]{row: row.Of[T](), source: source}
	w.program, w.err = compile(source, fields)
	if w.err == nil && w.program.kind != 0 && w.program.kind != components.Bool {
		w.err = fmt.Errorf("`%s` is neither true nor false; compare it with something", source)
	}
	return w
}

type where[T any] struct {
	source  string
	program *program
	row     func(T) components.Record
	err     error
}

func (w *where[T]) Check() error {
	if w.err != nil {
		return fmt.Errorf("where: %w", w.err)
	}
	return nil
}

func (w *where[T]) Describe() []string { return []string{"where " + w.source} }

func (w *where[T]) Process(ctx context.Context, item T) (T, error) {
	if err := w.Check(); err != nil {
		return item, err
	}
	fields := w.row(item)
	w.program.noteNames(ctx, fields)
	switch result, err := w.program.eval(fields); {
	case err != nil:
		return item, fmt.Errorf("where: %w", err)
	case result == true:
		return item, nil
	case result == false, result == nil:
		return item, components.ErrDrop
	default:
		return item, fmt.Errorf("where: `%s` gives %.60v, which is neither true nor false", w.source, result)
	}
}

type program struct {
	source    string
	code      *vm.Program
	names     []string // of the fields that it reads
	unchecked bool     // the fields were not known beforehand
	kind      components.Kind
}

func compile(source string, fields components.Record) (*program, error) {
	p, named := &program{source: source, unchecked: len(fields) == 0}, &nameFinder{}
	tree, err := exprparser.Parse(source)
	if err != nil {
		return nil, p.explain(err)
	}
	ast.Walk(&tree.Node, named)
	p.names = named.fields()
	typed, untyped := types.Map{}, types.Map{}
	for _, name := range p.names {
		f, found := row.Lookup(fields, name)
		if !found && !p.unchecked {
			return nil, unknownField(source, name, fields)
		}
		typed[variableName(name)], untyped[variableName(name)] = typeOf(f.Kind), types.Any
	}
	checked, err := expr.Compile(source, expr.Env(typed), expr.Patch(renamer(p.names)))
	if err != nil {
		return nil, p.explain(err)
	}
	p.kind = kindOf(checked.Node().Type())
	// Code that is compiled for types takes no null in their place.
	p.code, err = expr.Compile(source, expr.Env(untyped), expr.Patch(renamer(p.names)))
	return p, p.explain(err)
}

func unknownField(source, name string, fields components.Record) error {
	var names []string
	for _, f := range fields {
		names = append(names, f.Name)
	}
	switch near := naming.Closest(name, names); {
	case name == "null":
		return fmt.Errorf("`%s`: null is written nil", source)
	case near != "":
		return fmt.Errorf("`%s`: there is no field %s; did you mean %s?", source, name, near)
	}
	return fmt.Errorf("`%s`: there is no field %s; text needs quotes, and the fields are %s", source, name, strings.Join(names, ", "))
}

// explain puts an error of the library on one line.
func (p *program) explain(err error) error {
	bad, ok := errors.AsType[*file.Error](err)
	if !ok {
		return err
	}
	hint := ""
	if strings.Contains(bad.Message, "string") && (strings.Contains(bad.Message, "int") || strings.Contains(bad.Message, "float")) {
		hint = "; a field is text unless it has a type, as in price:float"
	}
	return fmt.Errorf("`%s`, at character %d: %s%s", p.source, bad.From+1, bad.Message, hint)
}

func (p *program) eval(item components.Record) (any, error) {
	env, hasNull := make(map[string]any, len(p.names)), false
	for _, name := range p.names {
		v := variable(item.Get(name))
		env[variableName(name)], hasNull = v, hasNull || v == nil
	}
	result, err := expr.Run(p.code, env)
	switch {
	case err != nil && hasNull:
		return nil, nil
	case err != nil:
		return nil, p.explain(err)
	}
	return fieldValue(result)
}

// noteNames has the report name a field that no item has, where that could not
// be checked beforehand.
func (p *program) noteNames(ctx context.Context, item components.Record) {
	if !p.unchecked {
		return
	}
	for _, name := range p.names {
		_, found := row.Lookup(item, name)
		crawl.Matched(ctx, "where (the field "+name+")", found)
	}
}
