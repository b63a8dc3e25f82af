package parser

import "github.com/trawl/trawl/components"

// A FieldLister is a parser of records that knows their fields before it has
// read a page. A wrapper must pass Fields on, with [FieldsOf].
type FieldLister interface {
	// Fields returns their names and kinds, or nil if only the data can tell.
	Fields() components.Record
}

// A Specifier is a parser that can tell the fields and options that it was made
// from. Those of [Struct] and [Fields] are.
type Specifier interface {
	// Spec returns the outermost fields, with the types that they have in effect.
	Spec() ([]Field, Options)
}

// A LinkSpecifier is a parser that can tell which links it follows. That of [Links] is.
type LinkSpecifier interface {
	LinkSpec() LinkOptions
}

func (p *linkParser[T]) LinkSpec() LinkOptions { return p.opts }

func (p *itemParser[T]) Spec() (fields []Field, opts Options) {
	for _, f := range p.model.fields {
		spec := f.spec
		spec.Type, spec.Decimal, spec.Layout = "", f.format.Decimal, f.format.Layout
		switch {
		case f.typ == typeUint:
			spec.Type = typeNames[typeInt]
		case int(f.typ) < len(typeNames):
			spec.Type = typeNames[f.typ]
		}
		if f.list {
			spec.Type = "[]" + spec.Type
		}
		fields = append(fields, spec)
	}
	return fields, p.model.opts
}
