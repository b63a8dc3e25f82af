package extract_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/extract"
)

func TestTables(t *testing.T) {
	for source, want := range map[string]string{
		`<table><tr><th>A<th>B<tr><th>1<td>2<tr><td><td><tr><td>3</table>`:                            "A=1 B=2 / A=3 B=<nil> /",
		`<table><tr><td>1<td>2</table><table><thead><tr><td>A<tbody><tr><td>3</table>`:                "column_1=1 column_2=2 / A=3 /",
		`<table><tr><th>A<th>A<th><tr><td>1<td>2<td>3</table>`:                                        "A=1 A_2=2 column_3=3 /",
		`<table><tr><th rowspan=2>N<th colspan=2>Size<tr><th>W<th>H<tr><td>a<td colspan=2>1</table>`:  "N=a Size W=1 Size H=1 /",
		`<table><tr><th colspan=2>Title<tr><th>A<th>B<tr><td>1<td rowspan=0>2<tr><td>3</table>`:       "A=1 B=2 / A=3 B=2 /",
		`<table><tr><td>menu<td><table><tr><th>A<tr><td>1</table></table>`:                            "A=1 /",
		`<table><tr><th>A<th>B<tr><th>1<td><img src=yes.png><tr><th>2<td>3</table>`:                   "A=1 B=<nil> / A=2 B=3 /",
		`<table><tr><th>A<th>B<tr><th colspan=2>Group<tr><td>1<td>2</table>`:                          "A=Group B=Group / A=1 B=2 /",
		`<table><thead><tr><td>A<tbody><tr><td><table><tr><td>1</table><tr><td>2</table>`:             "A=1 / A=2 / column_1=1 /",
		`<table role=presentation><tr><td>x</table><table></table><table><tr><th>Header only</table>`: "",
	} {
		rows, err := extract.Tables(page(source))
		require.NoError(t, err)
		var got []string
		for _, row := range rows {
			for _, f := range row {
				got = append(got, fmt.Sprint(f.Name, "=", f.Value))
			}
			got = append(got, "/")
		}
		assert.Equal(t, want, strings.Join(got, " "), source)
	}
}

func TestTablesAsOneField(t *testing.T) {
	assertFields(t, page(`<table><tr><th>Z<th>A<tr><td>a&lt;b<td></table>`), map[string]any{"tables": json.RawMessage(`[[{"Z":"a<b","A":null}]]`)})
}

func TestTablesRefuseEndlessSpans(t *testing.T) {
	for _, source := range []string{
		"<table><tr><td colspan=1000 rowspan=0>x" + strings.Repeat("<tr>", 5000),
		"<table><tr>" + strings.Repeat("<td colspan=99999999>x", 1000),
		"<table><tr>" + strings.Repeat("<td>x", 3000) + strings.Repeat("<tbody><tr><td>y", 3000),
	} {
		_, err := extract.Tables(page(source))
		assert.ErrorContains(t, err, "span too many")
	}
}
