package components_test

import (
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/components"
)

func TestRecordJSONKeepsOrderAndIntegers(t *testing.T) {
	const text = `{"z":9007199254740993,"a":12345678901234567890123,"f":1.5,"l":["a",1,null],"o":{"b":[{}]},"n":null,"t":true}`
	var r components.Record
	require.NoError(t, json.Unmarshal([]byte(text), &r))
	assert.Equal(t, int64(9007199254740993), r.Get("z"))
	assert.Equal(t, []any{"a", int64(1), nil}, r.Get("l"))
	data, err := json.Marshal(r)
	require.NoError(t, err)
	assert.Equal(t, text, string(data))
	assert.Error(t, json.Unmarshal([]byte(`[1]`), &r))
}

func TestRecordJSONIsAlwaysOneValidLine(t *testing.T) {
	day := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	data, err := components.Record{
		{Name: "day", Value: day, Kind: components.Date}, {Name: "time", Value: day}, {Name: "nan", Value: math.NaN()},
		{Name: "raw", Value: json.RawMessage("[1,\n 2]")}, {Name: "cut", Value: json.RawMessage("[1,")}, {Name: "text", Value: "\x1b\u009b\xff<"},
	}.MarshalJSON()
	require.NoError(t, err)
	assert.Equal(t, `{"day":"2024-02-29","time":"2024-02-29T00:00:00Z","nan":null,"raw":[1,2],"cut":"[1,","text":"\u001b\u009b\ufffd<"}`, string(data))
}

func TestRecordJSONAgreesWithEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name, text, number := rapid.String().Draw(t, "name"), string(rapid.SliceOf(rapid.Byte()).Draw(t, "text")), rapid.Float64().Draw(t, "number")
		got, _ := components.Record{{Name: name, Value: []any{text, number}}}.MarshalJSON()
		want, _ := json.Marshal(map[string]any{name: []any{text, number}})
		assert.JSONEq(t, string(want), string(got))
	})
}
