package components

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/trawl/trawl/internal/record/value"
)

// MarshalJSON writes the record as an object with its fields in order. A
// [Date] at midnight is a day alone; NaN and the infinities are null.
func (r Record) MarshalJSON() ([]byte, error) {
	b := append(make([]byte, 0, 48*len(r)+2), '{')
	for i, f := range r {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(value.AppendString(b, f.Name), ':')
		b = value.AppendJSON(b, f.Value, f.Kind == Date)
	}
	return append(b, '}'), nil
}

// UnmarshalJSON reads an object, keeping its order. Integers stay exact: one
// too large for int64 is a json.RawMessage, as nested objects are. JSON has no
// kinds, so they are left zero, and a time comes back as a string.
func (r *Record) UnmarshalJSON(data []byte) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	first, err := dec.Token()
	if err != nil || first == nil {
		return err
	}
	if first != json.Delim('{') {
		return errors.New("a record must be a JSON object")
	}
	fields := Record{}
	for dec.More() {
		key, err := dec.Token()
		if err != nil {
			return err
		}
		var raw json.RawMessage
		if err := dec.Decode(&raw); err != nil {
			return err
		}
		name, _ := key.(string)
		fields = append(fields, Field{Name: name, Value: value.FromJSON(raw)})
	}
	if _, err := dec.Token(); err != nil {
		return err
	}
	*r = fields
	return nil
}
