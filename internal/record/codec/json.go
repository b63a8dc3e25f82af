package codec

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/wire"
)

// valueOfJSON returns a field's value for valid JSON. A number stays JSON
// unless it would be written the same again.
func valueOfJSON(data []byte) any {
	var s string
	switch text := string(data); {
	case text == "" || text == "null":
		return nil
	case text == "true" || text == "false":
		return text == "true"
	case text[0] == '"' && json.Unmarshal(data, &s) == nil:
		return s
	case text[0] != '{' && text[0] != '[':
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && text != "-0" {
			return n
		}
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			if again, _ := json.Marshal(f); string(again) == text {
				return f
			}
		}
	}
	return json.RawMessage(data)
}

func recordOfJSON(data []byte) (components.Record, error) {
	if !json.Valid(data) {
		return nil, wire.ErrMalformed
	}
	if data[0] != '{' {
		return components.Record{{Name: "value", Value: valueOfJSON(bytes.Clone(data))}}, nil
	}
	record := components.Record{}
	dec := json.NewDecoder(bytes.NewReader(data))
	_, err := dec.Token()
	for err == nil && dec.More() {
		var token json.Token
		var raw json.RawMessage
		if token, err = dec.Token(); err == nil {
			err = dec.Decode(&raw)
		}
		name, _ := token.(string)
		record = append(record, components.Field{Name: name, Value: valueOfJSON(raw)})
	}
	return record, err
}
