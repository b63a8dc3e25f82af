package expression_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/components/expression"
	"github.com/trawl/trawl/components/parser"
)

var item = components.Record{
	{Name: "name", Value: "Green tea", Kind: components.Text},
	{Name: "price", Value: 2.5, Kind: components.Float},
	{Name: "count", Value: int64(4), Kind: components.Int},
	{Name: "stock", Kind: components.Int},
	{Name: "unit price", Value: int64(3), Kind: components.Int},
	{Name: "date", Value: time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC), Kind: components.Date},
	{Name: "tags", Value: []any{"a", "b"}, Kind: components.JSON},
	{Name: "seller", Value: json.RawMessage(`{"id": 9007199254740993}`), Kind: components.JSON},
}

func TestValues(t *testing.T) {
	for source, want := range map[string]any{
		`price * count`: 10.0, `count + $env["unit price"]`: int64(7), `upper(name)`: "GREEN TEA", `len(tags)`: int64(2),
		`stock * 2`: nil, `stock ?? 0`: int64(0), `stock == nil`: true, `stock != 0`: true, `date.Year()`: int64(2025),
		`seller.id`: int64(9007199254740993), `split(name, " ")`: []any{"Green", "tea"}, `let n = count; n * n`: int64(16),
	} {
		for _, fields := range []components.Record{item, nil} {
			f, err := expression.Compile(source, fields)
			require.NoError(t, err, source)
			got, err := f.Eval(item)
			require.NoError(t, err, source)
			assert.Equal(t, want, got, source)
		}
	}
}

func TestBuiltinsStayCallableBesideFieldsOfTheirName(t *testing.T) {
	for _, source := range []string{`date > date("2025-01-01")`, `count(tags, # == "a") < count`} {
		_, err := expression.Where[components.Record](source, item).Process(t.Context(), item)
		assert.NoError(t, err, source)
	}
}

func TestMistakesAreFoundBeforehand(t *testing.T) {
	for source, want := range map[string]string{
		`prise > 1`: "did you mean price?", `name == tea`: "text needs quotes", `name > 3`: "at character 6", `price >`: "at character",
		`price`: "neither true nor false", `stock == null`: "written nil", `price = 3`: "at character 7",
	} {
		assert.ErrorContains(t, components.LayersOf(expression.Where[components.Record](source, item)).Check(), want, source)
	}
}

func TestWhereDropsWhatIsFalseOrNull(t *testing.T) {
	type product struct {
		Stock *int `json:"stock"`
	}
	where := expression.Where[product](`stock > 0`, nil)
	for stock, want := range map[*int]error{new(2): nil, new(0): components.ErrDrop, nil: components.ErrDrop} {
		_, err := where.Process(t.Context(), product{stock})
		assert.Equal(t, want, err)
	}
}

func TestComputedFields(t *testing.T) {
	type line struct {
		Total  *float64 `json:"total" expr:"price * count"`
		Price  *float64 `json:"price" css:"b"`
		Count  int      `json:"count" css:"i" default:"1" lenient:"true"`
		Double float64  `json:"double" expr:"total * 2" default:"-1"`
	}
	p := parser.Struct[line](&parser.Options{Each: "li", Expr: expression.Compile})
	parsed, err := p.Parse(t.Context(), componenttest.Response("http://shop.test/", `<li><b>2.5</b><i>4</i><li><b>3</b><i>some</i><li><i>2</i>`))
	require.NoError(t, err)
	assert.Equal(t, []line{{new(10.0), new(2.5), 4, 20}, {new(3.0), new(3.0), 1, 6}, {nil, nil, 2, -1}}, parsed.Items)
	assert.ErrorContains(t, parser.Struct[line](nil).Check(), "Options.Expr")
}
