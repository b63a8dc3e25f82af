// Package loosejson finds JSON where it is not served plain: in the wrappings of
// APIs, in scripts, and in blocks that a template has damaged. It runs nothing.
package loosejson

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/trawl/trawl/internal/lazy"
)

var (
	// A guard keeps other sites from running a response as a script.
	guard = lazy.Regexp(`^(\)\]\}'?,?|(while\s*\((1|true)\)|for\s*\(;;\)|throw [^;]{1,80});|\{\}\s*&&|&&&START&&&|\]\)\}while\(1\);</x>)`)
	// As in callback(…), typeof cb === "function" && cb(…) and var data = ….
	callOrAssignment = lazy.Regexp(`^(?s:/\*.*?\*/\s*|//[^\n]*\n\s*)*([^\n<{]{1,200}&&\s*|try\s*\{\s*|(var|let|const)\s+)?[\w$.\[\]"']*\s*[(=]`)
)

// Unwrap returns the JSON in a response that is not JSON as it stands. It takes
// off a guard, a callback or an assignment. A stream of values, one to a line or
// as server-sent events, becomes an array.
func Unwrap(text string) (string, bool) {
	text = strings.TrimSpace(text[len(guard().FindString(text)):])
	if inner, ok := strings.CutPrefix(text, "/*-secure-"); ok {
		text = strings.TrimSpace(strings.TrimSuffix(inner, "*/"))
	}
	switch {
	case text == "":
		return "", false
	case json.Valid([]byte(text)):
		return text, true
	case text[0] == '{', text[0] == '[', text[0] == recordSeparator[0]:
		return joinValues(strings.ReplaceAll(text, recordSeparator, "\n"))
	case isEventStream(text):
		return joinValues(eventData(text))
	case callOrAssignment().MatchString(text):
		if literals, err := Literals(text); err == nil && len(literals) == 1 {
			return literals[0].JSON, true
		}
	}
	return "", false
}

// recordSeparator starts each value of an application/json-seq response.
const recordSeparator = "\x1e"

// joinValues makes an array of the objects and arrays that text consists of.
func joinValues(text string) (string, bool) {
	var values []string
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var value json.RawMessage
		switch err := decoder.Decode(&value); {
		case errors.Is(err, io.EOF):
			return "[" + strings.Join(values, ",") + "]", values != nil
		case err != nil, value[0] != '{' && value[0] != '[':
			return "", false
		}
		values = append(values, string(value))
	}
}

func isEventStream(text string) bool {
	field, _, ok := strings.Cut(text, ":")
	return ok && (field == "data" || field == "event" || field == "id" || field == "retry" || field == "")
}

func eventData(stream string) string {
	var data strings.Builder
	for line := range strings.Lines(stream) {
		if value, ok := strings.CutPrefix(line, "data:"); ok && strings.TrimSpace(value) != "[DONE]" {
			data.WriteString(value)
		}
	}
	return data.String()
}
