package codec

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/tidwall/gjson"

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
	for name, member := range gjson.ParseBytes(data).ForEach {
		record = append(record, components.Field{Name: name.Str, Value: valueOfJSON([]byte(member.Raw))})
	}
	return record, nil
}
