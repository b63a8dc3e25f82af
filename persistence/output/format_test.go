package output_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/persistence"
	"github.com/trawl/trawl/persistence/output"
)

func ExampleNew() {
	out := output.New[map[string]string]("-", nil) // or "books.csv", "out/{site}.xlsx", "books.db"
	if err := out.Persist(context.Background(), []map[string]string{{"title": "Emma"}}); err != nil {
		fmt.Println(err)
	}
	// Output: {"title":"Emma"}
}

// A dump is a user's format, which prints what it is given.
type dump struct {
	shape persistence.Shape
	w     *bufio.Writer
}

func (d dump) Layout() persistence.Layout { return persistence.Layout{Shape: d.shape} }

func (d dump) NewEncoder(_ context.Context, w *bufio.Writer, columns []persistence.Column) (persistence.Encoder, error) {
	_, err := fmt.Fprint(w, columns)
	return dump{w: w}, err
}

func (d dump) Encode(row components.Record) error {
	for _, f := range row {
		fmt.Fprintf(d.w, "%s,", persistence.AppendText(nil, f))
	}
	return d.w.WriteByte(';')
}

func (d dump) End() error { return d.w.WriteByte('.') }

func TestAUsersFormatGetsItsShapeInEveryKindOfTarget(t *testing.T) {
	items := []map[string]any{{"a": 1}, {"a": 2.5, "b": "x"}}
	for shape, want := range map[persistence.Shape]string{
		persistence.Fields:     "[]1,;2.5,x,;.",
		persistence.JSONValue:  `[]{"a":1},;{"a":2.5,"b":"x"},;.`,
		persistence.Table:      fmt.Sprint([]persistence.Column{{Name: "a"}, {Name: "b"}}) + "1,,;2.5,x,;.",
		persistence.TypedTable: fmt.Sprint([]persistence.Column{{Name: "a", Kind: components.Float}, {Name: "b", Kind: components.Text}}) + "1,,;2.5,x,;.",
	} {
		opts := &output.Options{Formats: map[string]persistence.Format{".Dump": dump{shape: shape}, ".csv": dump{shape: shape}}}
		for target, file := range map[string]string{"a.DUMP": "a.DUMP", "{batch}.dump": "00001.dump", "a.csv": "a.csv"} {
			dir := t.TempDir()
			out := output.New[map[string]any](filepath.Join(dir, target), opts)
			require.NoError(t, out.Persist(t.Context(), items))
			require.NoError(t, components.LayersOf(out).Commit(t.Context()))
			got, err := os.ReadFile(filepath.Join(dir, file))
			require.NoError(t, err)
			assert.Equal(t, want, string(got), target)
		}
	}
}

func TestBadFormatsAreRefused(t *testing.T) {
	for want, formats := range map[string]map[string]persistence.Format{
		`"yaml" is not`:    {"yaml": dump{}},
		`".gz" is not`:     {".gz": dump{}},
		`".a.b" is not`:    {".a.b": dump{}},
		`".yaml" is nil`:   {".yaml": nil},
		`".a" is given tw`: {".a": dump{}, ".A": dump{}},
	} {
		out := output.New[string]("a.csv", &output.Options{Formats: formats})
		assert.ErrorContains(t, components.LayersOf(out).Check(), want)
	}
}
