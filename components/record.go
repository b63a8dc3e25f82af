package components

// A Record is an item whose fields are chosen at run time. It keeps its
// fields in order.
type Record []Field

// A Field is one named value of a Record.
type Field struct {
	Name string
	// Value is nil, a string, int64, float64, bool or time.Time, a []any of
	// those, or a json.RawMessage.
	Value any
	// Kind types the field's column when Value alone cannot, as when it is
	// nil. It may be left zero.
	Kind Kind
}

// A Kind is the type of a field.
type Kind uint8

// The kinds, with the Go type of their values.
const (
	Text  Kind = iota + 1 // string
	Int                   // int64
	Float                 // float64
	Bool                  // bool
	Date                  // time.Time, written as a day alone when it is at midnight
	Time                  // time.Time
	JSON                  // []any or json.RawMessage
)

// Get returns the value of the named field, or nil if there is none.
func (r Record) Get(name string) any {
	for _, f := range r {
		if f.Name == name {
			return f.Value
		}
	}
	return nil
}
