package persistence_test

import (
	"bytes"
	"encoding/csv"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/persistence"
)

// encoded returns what a format makes of items, the same in a file and a stream.
func encoded[U any](t *testing.T, format persistence.Format, items ...U) string {
	t.Helper()
	var out strings.Builder
	save(t, persistence.Writer[U](&out, format), true, items...)
	path := t.TempDir() + "/out"
	save(t, persistence.File[U](path, format), true, items...)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, out.String(), string(data))
	return out.String()
}

func TestCSVHasTheUnionOfColumns(t *testing.T) {
	assert.Equal(t, "name,price\nCrème 茶,\nb,2\n",
		encoded(t, persistence.AsCSV(nil), map[string]any{"name": "Crème 茶"}, map[string]any{"name": "b", "price": 2}))
}

func TestCSVOptions(t *testing.T) {
	item := map[string]any{"a": nil, "b": "x;y", "c": "=1"}
	assert.Equal(t, "\uFEFFc;z;a;b\n=1;NULL;NULL;\"x;y\"\n",
		encoded(t, persistence.AsCSV(&persistence.CSVOptions{Separator: ';', Null: "NULL", BOM: true, Raw: true, Columns: []string{"c", "z"}}), item))
	assert.Equal(t, ",x;y,'=1\n", encoded(t, persistence.AsCSV(&persistence.CSVOptions{NoHeader: true}), item))
}

func TestCSVDefusesFormulasAndSparesNumbers(t *testing.T) {
	for value, want := range map[any]string{
		"- free delivery": "'- free delivery", "=2+2": "'=2+2", "+ extras": "'+ extras", "@x": "'@x", "\t=1": "\"'\t=1\"", "-1+1": "'-1+1",
		"a;=1": `"a;=1"`, -4.5: "-4.5", -4: "-4", "-4.5": "-4.5", "00731": "00731", "12345678901234567890": "12345678901234567890",
		1e20: "100000000000000000000", "": `""`, `\.`: `"\."`, "a,\"b\"\r\nc": "\"a,\"\"b\"\"\r\nc\"", "\xff": "\uFFFD",
	} {
		assert.Equal(t, "value\n"+want+"\n", encoded(t, persistence.AsCSV(nil), value))
	}
	assert.Equal(t, "'=A1\n1\n", encoded(t, persistence.AsCSV(nil), map[string]int{"=A1": 1}))
}

func TestAnyTextComesBackFromCSV(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("a,;\"\n\t =茶\x00")))).Draw(t, "texts")
		var out bytes.Buffer
		p := persistence.Writer[string](&out, persistence.AsCSV(&persistence.CSVOptions{Raw: true, NoHeader: true}))
		require.NoError(t, p.Persist(t.Context(), texts))
		lines, err := csv.NewReader(&out).ReadAll()
		require.NoError(t, err)
		require.Len(t, lines, len(texts))
		for i, line := range lines {
			assert.Equal(t, []string{texts[i]}, line)
		}
	})
}

func TestTimesKeepTheirZone(t *testing.T) {
	at := time.Date(1024, 2, 29, 0, 0, 0, 0, time.FixedZone("", -5*3600))
	assert.Equal(t, "day,time\n1024-02-29,1024-02-29T00:00:00.5-05:00\n", encoded(t, persistence.AsCSV(nil),
		components.Record{{Name: "day", Value: at, Kind: components.Date}, {Name: "time", Value: at.Add(time.Second / 2)}}))
}

func TestJSONIsAsEncodingJSONWritesIt(t *testing.T) {
	type item struct {
		A string  `json:"a,omitempty"`
		N float64 `json:"n"`
	}
	assert.Equal(t, `{"n":1}`+"\n"+`{"a":"=<b>","n":2}`+"\n"+`{"a":"x","n":null}`+"\n",
		encoded(t, persistence.AsJSONLines(), item{"", 1}, item{"=<b>", 2}, item{"x", math.NaN()}))
}

func TestXML(t *testing.T) {
	assert.Equal(t, `<?xml version="1.0" encoding="UTF-8"?>`+"\n<items>\n"+
		`<item><field name="1 &#34;x&#34;">2</field><a>&lt;b&gt;`+"\uFFFD</a></item>\n</items>\n",
		encoded(t, persistence.AsXML(), map[string]any{"a": "<b>\x0B", `1 "x"`: 2, "none": nil}))
}

func TestTextTakesTheContentField(t *testing.T) {
	assert.Equal(t, "one\n\ntwo\n\nthree", encoded(t, persistence.AsText("text"),
		map[string]string{"text": "one", "a": ""}, map[string]string{"content": "two", "a": ""}, map[string]string{"url": "", "body": "three"}))
	p := persistence.Writer[map[string]int](new(bytes.Buffer), persistence.AsText("text"))
	assert.ErrorContains(t, p.Persist(t.Context(), []map[string]int{{"a": 1, "b": 2}}), `"text"`)
}

func TestWriterStreams(t *testing.T) {
	var out strings.Builder
	p := persistence.Writer[map[string]int](&out, persistence.AsCSV(nil))
	require.NoError(t, p.Persist(t.Context(), []map[string]int{{"a": 1}}))
	assert.Equal(t, "a\n1\n", out.String())
	require.ErrorContains(t, p.Persist(t.Context(), []map[string]int{{"b": 1}}), `field "b" appeared after the header`)

	out.Reset()
	save(t, persistence.Writer[int](&out, persistence.AsJSON()), false, 1)
	assert.JSONEq(t, "[1]", out.String(), "a stopped run is still well formed")
}

func TestANilPointerIsNoRow(t *testing.T) {
	var out strings.Builder
	var warnings []string
	ctx := crawl.OnWarning(t.Context(), func(m string) { warnings = append(warnings, m) })
	require.NoError(t, persistence.Writer[*book](&out, persistence.AsCSV(nil)).Persist(ctx, []*book{nil, {"a", 1}}))
	assert.Equal(t, "title,price\na,1\n", out.String())
	assert.Len(t, warnings, 1)
}

func TestAZeroTimeInARecordIsNull(t *testing.T) {
	assert.Equal(t, "a,at\nx,\n", encoded(t, persistence.AsCSV(nil), components.Record{{Name: "a", Value: "x"}, {Name: "at", Value: time.Time{}}}))
}
