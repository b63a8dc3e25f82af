package selector_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/selector"
)

func TestCellGoesByTheTablesColumns(t *testing.T) {
	rows, err := compile(t, "tr").Find(page(`<table>
		<tr><th>a<td rowspan=2 id=x>b <a>1</a><td>c
		<tr><th>d<td>e
		<tr><td colspan=2>f<td>g
		<tbody><tr><td>h</table>`))
	require.NoError(t, err)
	for text, want := range map[string][4]string{
		":cell(1)":               {"a", "d", "f", "h"},
		":cell(2)":               {"b 1", "b 1", "", ""},
		":cell( 3 )":             {"c", "e", "g", ""},
		":cell(2) > a":           {"1", "1", "", ""},
		":cell(2)::text":         {"b", "b", "", ""},
		":cell(2)::attr(id)":     {"x", "x", "", ""},
		":cell(2) b, :cell(2) a": {"1", "1", "", ""},
	} {
		for i, row := range rows {
			all, err := compile(t, text).All(row)
			require.NoError(t, err)
			assert.Equal(t, want[i], texts(all), "%s from row %d", text, i)
		}
	}
}

func TestCellFindsItsHeaderInEachTable(t *testing.T) {
	rows, err := compile(t, "tr:has(a)").Find(page(`<table><thead><tr><th>Tea<th>Sold (kg) ▲<tbody><tr><td><a>a</a><td>1</table>
		<table><tr><td>Tea<td>Garden<td>SOLD kg<tr><td><a>b</a><td>Hill<td>2</table>
		<table><tr><th>Tea<th>Garden<tr><td><a>c</a><td>Sold (kg)</table>`))
	require.NoError(t, err)
	for i, want := range []string{"1", "2", ""} {
		all, err := compile(t, `:cell("Sold (kg)")`).All(rows[i])
		require.NoError(t, err)
		assert.Equal(t, want, texts(all))
	}
}

func TestCellGoesByItsNumberOnlyWhereThereAreNoHeaders(t *testing.T) {
	rows, err := compile(t, "tr:has(a)").Find(page(`<table><tr><th>Sold<th>Tea<tr><td>1<td><a>a</a></table>
		<table><tr><th><a>b</a><td>2</table><table><tr><th>Tea<th>Garden<tr><td><a>c</a><td>Hill</table>
		<table><tr><td><b>Tea</b><td><strong>Garden</strong><tr><td><a>d</a><td>Hill</table>
		<table><tr><td><b><a>e</a></b><td><b>3</b></table><table><tr><td><td><tr><td><a>f</a><td>4</table>`))
	require.NoError(t, err)
	for i, want := range []string{"1", "2", "", "", "3", "4"} {
		all, err := compile(t, `:cell("Sold", 2)`).All(rows[i])
		require.NoError(t, err)
		assert.Equal(t, want, texts(all))
	}
}

func TestCellStandsAtTheStart(t *testing.T) {
	for _, text := range []string{"td:cell(1)", ":cell(0)", ":cell(1001)", ":cell(a)", `:cell("")`, `:cell(1, "a")`, ":cell(1, 2)", ":cell", ":cell(1) + td", ":cell(1), a", ":cell(1), :cell(2)"} {
		_, err := selector.Compile(text)
		assert.ErrorContains(t, err, ":cell() needs a column", text)
	}
}

func TestStruck(t *testing.T) {
	found, err := compile(t, "b:not(:struck)").Find(page(`<del><i><b>1</b></i></del> <b class="price price--old">2</b> <b style="text-decoration: line-through">3</b>
		<p class=wasPrice><b>4</b></p> <b class="text-decoration-line-through">5</b> <s><b>6</b></s>
		<b class=prix-barre>a</b> <b class=list-price>b</b> <b data-a-strike=true>c</b> <b data-testid=price-before-discount>d</b> <b class="product-list-price">0</b>
		<p class="has-old-price"><b class="price-item--regular">7</b> <b class="bold-price hover:line-through">8</b></p>`))
	require.NoError(t, err)
	assert.Equal(t, "0|7|8", texts(found))
}
