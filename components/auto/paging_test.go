package auto_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/auto"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/persistence/output"
)

func TestCountedPagesEndAtAMissingOne(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		number := r.URL.Query().Get("page")
		if r.URL.Path != "/" || number > "2" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"teas":[{"id":1%s,"name":"Assam"},{"id":2%[1]s,"name":"Sencha"},{"id":3%[1]s,"name":"Oolong"}]}`, number)
	}))
	defer site.Close()
	out := filepath.Join(t.TempDir(), "teas.csv")
	lists := auto.Parser(nil, &parser.Options{Page: "page"})
	f := factory.New(sender.HTTP(nil), lists, processor.Identity[components.Record](), output.New[components.Record](out, nil))
	crawler, err := f.Pool(&trawl.Options{Delay: trawl.None})
	require.NoError(t, err)
	_, err = crawler.RunAndSave(t.Context(), seeds.URLs(site.URL))
	require.NoError(t, err)
	text, err := os.ReadFile(out)
	require.NoError(t, err)
	assert.Len(t, strings.Fields(string(text)), 7)
}

func BenchmarkLaterPages(b *testing.B) {
	body := teas(strings.Fields(strings.Repeat("$1.50 $2.50 $3.50 ", 10))...)
	written, err := auto.FindList(page("https://shop.test/page/1", body))
	require.NoError(b, err)
	for name, p := range map[string]parser.Parser[components.Record]{
		"auto":    auto.Parser(nil, nil),
		"written": parser.Fields(written.Fields, &parser.Options{Each: written.Each}),
	} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				_, err := p.Parse(b.Context(), page(fmt.Sprint("https://shop.test/page/", i), body))
				require.NoError(b, err)
			}
		})
	}
}
