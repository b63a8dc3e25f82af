package parser

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/value"
)

// A Formula computes a field from the item's other fields. See [Options.Expr].
type Formula struct {
	// Eval returns a value that a [components.Field] may hold. It must be safe
	// for concurrent use.
	Eval func(item components.Record) (any, error)
	Kind components.Kind // of its values, or zero if that varies
}

// compileFormulas compiles the expr: fields. Each sees the fields that are read
// from the page, and those computed before it.
func (m *model) compileFormulas() {
	var known components.Record
	for _, f := range m.fields {
		if f.source.expr == "" {
			known = append(known, components.Field{Name: f.spec.Name, Kind: f.valueKind()})
		}
	}
	for _, f := range m.fields {
		if f.source.expr == "" {
			continue
		}
		if m.opts.Expr == nil {
			m.addFieldError(f, errors.New("expr: needs parser.Options.Expr; set it to expression.Compile"))
			continue
		}
		var err error
		f.formula, err = m.opts.Expr(f.source.expr, known)
		m.addFieldError(f, err)
		if f.typ == typeAsIs {
			f.kind = f.formula.Kind
		}
		known = append(known, components.Field{Name: f.spec.Name, Kind: f.valueKind()})
	}
}

// valueKind is the field's kind once a struct's Go type has had its say.
func (f *field) valueKind() components.Kind {
	switch {
	case f.list || f.typ == typeStruct:
		return components.JSON
	case f.typ == typeAsIs:
		return f.kind
	case f.typ == typeUint:
		return components.Int
	}
	return f.typ.kind()
}

// compileDefaults converts each default as a page's text would be.
func (m *model) compileDefaults(fields []*field) {
	for _, f := range fields {
		m.compileDefaults(f.members)
		if f.spec.Default == "" {
			continue
		}
		plain := field{source: f.source, typ: f.typ, format: f.format}
		if f.typ == typeAsIs {
			plain.typ = typeOfKind(f.kind)
		}
		pg := &page{model: m, resp: &components.Response{}}
		var err error
		if f.valueKind() == components.JSON {
			f.defaultValue, err = f.jsonDefault()
		} else {
			f.defaultValue, _, err = pg.convert(&plain, match{value: f.spec.Default})
		}
		m.addError("field "+f.spec.Name+": its default", err)
	}
}

func (f *field) jsonDefault() (any, error) {
	raw := json.RawMessage(f.spec.Default)
	switch {
	case !json.Valid(raw), f.list && raw[0] != '[':
		return nil, fmt.Errorf("%q is not JSON of the field's type, such as []", raw)
	case f.list:
		return value.FromJSON(raw), nil
	}
	return raw, nil
}

func typeOfKind(kind components.Kind) valueType {
	for t := range valueType(len(typeNames)) {
		if t.kind() == kind {
			return t
		}
	}
	return typeText
}

// complete gives the fields their defaults, computes the formulas, and checks
// what is required.
func (pg *page) complete(fields []*field, values []any) error {
	for i, f := range fields {
		values[i] = f.orDefault(values[i])
	}
	for i, f := range fields {
		if f.source.expr == "" {
			continue
		}
		v, err := pg.compute(f, recordOf(fields, values))
		if v, err = pg.nullIfLenient(f, v, err); err != nil {
			return f.wrapError(err)
		}
		values[i] = f.orDefault(v)
	}
	return checkRequired(fields, values)
}

func (f *field) orDefault(v any) any {
	if f.defaultValue != nil && (v == nil || v == "") {
		return f.defaultValue
	}
	return v
}

func (pg *page) compute(f *field, item components.Record) (any, error) {
	v, err := f.formula.Eval(item)
	pg.note(f.source, v != nil)
	if v == nil || err != nil {
		return nil, err
	}
	m, err := matchOf(v)
	if err != nil {
		return nil, err
	}
	matches := []match{m}
	if f.list {
		if matches, err = m.elements(); err != nil {
			return nil, err
		}
	}
	return pg.convertAll(f, matches)
}

// nullIfLenient makes null of a lenient field's error, and counts it.
func (pg *page) nullIfLenient(f *field, v any, err error) (any, error) {
	if err == nil || !f.spec.Lenient {
		return v, err
	}
	pg.unconverted = append(pg.unconverted, f.spec.Name)
	return nil, nil
}

func recordOf(fields []*field, values []any) components.Record {
	record := make(components.Record, len(values))
	for i, f := range fields {
		record[i] = components.Field{Name: f.spec.Name, Value: values[i], Kind: f.kind}
	}
	return record
}
