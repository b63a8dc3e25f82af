// Package value writes the values of a record's fields as text and as JSON.
package value

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"time"
	"unicode/utf8"
)

// Midnight reports whether t is the start of a day in its own zone.
func Midnight(t time.Time) bool {
	h, m, s := t.Clock()
	return h|m|s|t.Nanosecond() == 0
}

// Widen converts f so that 0.1 does not become 0.10000000149. The result
// narrows to f again.
func Widen(f float32) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(float64(f), 'g', -1, 32), 64)
	if float32(short) != f {
		return float64(f)
	}
	return short
}

// AppendText appends v as a table's cell shows it: nothing for nil, and JSON
// for a nested value. With day set, a time at midnight is a day alone.
func AppendText(b []byte, v any, day bool) []byte {
	switch v := v.(type) {
	case nil:
		return b
	case string:
		return append(b, v...)
	case int64:
		return strconv.AppendInt(b, v, 10)
	case float64:
		if abs := math.Abs(v); abs != 0 && (abs < 1e-6 || abs >= 1e21) {
			return strconv.AppendFloat(b, v, 'e', -1, 64)
		}
		return strconv.AppendFloat(b, v, 'f', -1, 64)
	case bool:
		return strconv.AppendBool(b, v)
	case time.Time:
		if day && Midnight(v) {
			return v.AppendFormat(b, time.DateOnly)
		}
		return v.AppendFormat(b, time.RFC3339Nano)
	}
	return AppendJSON(b, v, day)
}

// AppendJSON appends v as one line of valid JSON. A number that JSON lacks is
// null, and a raw message that is not JSON is a string.
func AppendJSON(b []byte, v any, day bool) []byte {
	switch v := v.(type) {
	case nil:
		return append(b, "null"...)
	case string:
		return AppendString(b, v)
	case int64, bool:
		return AppendText(b, v, day)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return append(b, "null"...)
		}
		return AppendText(b, v, day)
	case time.Time:
		return append(AppendText(append(b, '"'), v, day), '"')
	case []any:
		b = append(b, '[')
		for i, each := range v {
			if i > 0 {
				b = append(b, ',')
			}
			b = AppendJSON(b, each, day)
		}
		return append(b, ']')
	case json.RawMessage:
		if len(v) == 0 {
			return append(b, "null"...)
		}
		if !utf8.Valid(v) {
			v = bytes.ToValidUTF8(v, []byte("\uFFFD"))
		}
		buf := bytes.NewBuffer(b)
		if json.Compact(buf, v) != nil {
			return AppendString(b, string(v))
		}
		return buf.Bytes()
	}
	data, err := Marshal(v)
	if err != nil {
		return append(b, "null"...)
	}
	return append(b, data...)
}

// Marshal is json.Marshal without its escaping of <, > and &.
func Marshal(v any) (json.RawMessage, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// AppendString appends s as a JSON string. Beyond what JSON requires, it
// escapes the characters that a terminal obeys or that end a line for some
// readers. Bytes that are not UTF-8 become U+FFFD.
func AppendString(b []byte, s string) []byte {
	const hex = "0123456789abcdef"
	b = append(b, '"')
	start := 0
	for i := 0; i < len(s); {
		r, size := rune(s[i]), 1
		if r >= ' ' && r < 0x7f && r != '"' && r != '\\' {
			i++
			continue
		}
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(s[i:])
			if r > 0x9f && size > 1 && r != '\u2028' && r != '\u2029' {
				i += size
				continue
			}
		}
		b = append(b, s[start:i]...)
		switch r {
		case '"', '\\':
			b = append(b, '\\', byte(r))
		case '\n':
			b = append(b, `\n`...)
		case '\r':
			b = append(b, `\r`...)
		case '\t':
			b = append(b, `\t`...)
		default:
			b = append(b, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
		}
		i += size
		start = i
	}
	return append(append(b, s[start:]...), '"')
}

// FromJSON returns the field value for valid JSON: nil, a string, int64,
// float64 or bool, or a []any of those. Anything else stays raw, as does an
// integer too large for int64.
func FromJSON(raw json.RawMessage) any {
	switch raw[0] {
	case 'n':
		return nil
	case 't', 'f':
		return raw[0] == 't'
	case '"':
		var s string
		if json.Unmarshal(raw, &s) == nil {
			return s
		}
	case '[':
		return list(raw)
	case '{':
	default:
		if n, err := strconv.ParseInt(string(raw), 10, 64); err == nil {
			return n
		}
		if f, err := strconv.ParseFloat(string(raw), 64); err == nil && bytes.ContainsAny(raw, ".eE") {
			return f
		}
	}
	return raw
}

func list(raw json.RawMessage) any {
	var parts []json.RawMessage
	if json.Unmarshal(raw, &parts) != nil {
		return raw
	}
	values := make([]any, len(parts))
	for i, part := range parts {
		if part[0] == '[' {
			return raw
		}
		values[i] = FromJSON(part)
		if _, nested := values[i].(json.RawMessage); nested {
			return raw
		}
	}
	return values
}
