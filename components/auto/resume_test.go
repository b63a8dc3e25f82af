package auto_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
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
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/persistence/output"
)

// The second page has one record, which by itself would be no list.
func TestAResumedRunKeepsItsColumns(t *testing.T) {
	first, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var interrupted atomic.Bool
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/":
			fmt.Fprint(w, teas("$1.50", "$2.50", "$3.50"), `<a class="next" href="/rest">Next</a>`)
		case r.URL.Path != "/rest":
			http.NotFound(w, r)
		case !interrupted.Swap(true):
			interrupt()
			<-r.Context().Done()
		default:
			fmt.Fprint(w, teas("$4.50"))
		}
	}))
	defer site.Close()
	out := filepath.Join(t.TempDir(), "teas.csv")
	run := func(ctx context.Context) error {
		lists := auto.Parser(nil, &parser.Options{Follow: "a.next"})
		f := factory.New(sender.HTTP(nil), lists, processor.Identity[components.Record](), output.New[components.Record](out, nil))
		crawler, err := f.Pool(&trawl.Options{Store: sqlite.New(out + ".trawl"), Delay: trawl.None, Drain: trawl.None})
		require.NoError(t, err)
		_, err = crawler.RunAndSave(ctx, seeds.URLs(site.URL))
		return err
	}
	require.ErrorIs(t, run(first), context.Canceled)
	require.NoError(t, run(t.Context()))
	text, err := os.ReadFile(out)
	require.NoError(t, err)
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	require.Len(t, lines, 5)
	assert.Equal(t, "Green tea 0,"+site.URL+"/0,4.5", lines[4])
}
