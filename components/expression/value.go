package expression

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/expr-lang/expr/types"
	"github.com/tidwall/gjson"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/value"
)

func typeOf(kind components.Kind) types.Type {
	switch kind {
	case components.Text:
		return types.String
	case components.Int:
		return types.Int
	case components.Float:
		return types.Float64
	case components.Bool:
		return types.Bool
	case components.Date, components.Time:
		return types.TypeOf(time.Time{})
	}
	return types.Any
}

// kindOf returns the kind of the values of a type, or zero if they vary.
func kindOf(t reflect.Type) components.Kind {
	switch t {
	case reflect.TypeFor[string]():
		return components.Text
	case reflect.TypeFor[int]():
		return components.Int
	case reflect.TypeFor[float64]():
		return components.Float
	case reflect.TypeFor[bool]():
		return components.Bool
	case reflect.TypeFor[time.Time]():
		return components.Time
	}
	return 0
}

// variable returns a field's value in the types that the language works with.
func variable(v any) any {
	switch v := v.(type) {
	case int64:
		return int(v)
	case []any:
		list := make([]any, len(v))
		for i, element := range v {
			list[i] = variable(element)
		}
		return list
	case json.RawMessage:
		return decoded(gjson.ParseBytes(v))
	}
	return v
}

// decoded keeps JSON's whole numbers whole, which encoding/json would not.
func decoded(r gjson.Result) any {
	switch {
	case r.IsArray():
		list := []any{}
		for _, element := range r.ForEach {
			list = append(list, decoded(element))
		}
		return list
	case r.IsObject():
		object := map[string]any{}
		for key, member := range r.ForEach {
			object[key.Str] = decoded(member)
		}
		return object
	}
	if n, err := strconv.Atoi(r.Raw); err == nil {
		return n
	}
	return r.Value()
}

// fieldValue returns a result as a value that a field may hold.
func fieldValue(result any) (any, error) {
	switch v := result.(type) {
	case nil, string, bool, int64, time.Time:
		return v, nil
	case int:
		return int64(v), nil
	case time.Duration:
		return v.Seconds(), nil
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, errors.New("the result is no number, as when dividing by zero")
		}
		return v, nil
	}
	raw, err := value.Marshal(result)
	if err != nil {
		return nil, err
	}
	return value.FromJSON(raw), nil
}
