package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serveCatalogue serves a listing of eight products, whose own pages are forbidden while denied is set.
func serveCatalogue(t *testing.T) (url string, denied *atomic.Bool) {
	denied = new(atomic.Bool)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch {
		case r.URL.Path == "/":
			for n := range 8 {
				fmt.Fprintf(w, `<li><a href="/p%d">product %[1]d</a>`, n)
			}
			fmt.Fprint(w, `<button id=more>More</button><button id=off disabled>More</button>`)
		case denied.Load() && strings.ContainsAny(r.URL.Path, "012"):
			w.WriteHeader(http.StatusForbidden)
		default:
			fmt.Fprintf(w, `<b>%s</b>`, r.URL.Path)
		}
	}), denied
}

func writeCatalogueJob(t *testing.T, url string) {
	write(t, "job.yaml", "urls: "+url+"/\neach: li\ndetail: a\nfields: {name: a, sku: b}\nkey: name\ndelay: 0\noutput: out.csv")
}

func TestAdviceFitsTheCauseOfAFailedCheck(t *testing.T) {
	url, denied := serveCatalogue(t)
	writeCatalogueJob(t, url)
	assert.Contains(t, expect(t, exitCheck, "run", "job.yaml", "--each", "article").stderr, "add --render auto")
	expect(t, exitComplete, "run", "job.yaml")

	limited := expect(t, exitCheck, "run", "job.yaml", "--max-pages", "2").stderr
	assert.Contains(t, limited, "This run stopped at a limit")
	assert.NotContains(t, limited, "changed for good")
	assert.NotContains(t, limited, "trawl mend")

	denied.Store(true)
	assert.NotContains(t, expect(t, exitCheck, "run", "job.yaml").stderr, "trawl mend")
	denied.Store(false)
	assert.Contains(t, expect(t, exitComplete, "run", "job.yaml", "--retry-failed").stderr, "Retrying the failed pages of the job")
}

func TestAnIncrementalRunWithNothingNewHasAHeaderAndNoComplaint(t *testing.T) {
	url, _ := serveCatalogue(t)
	writeCatalogueJob(t, url)
	expect(t, exitComplete, "run", "job.yaml", "--incremental")
	assert.Len(t, rows(t, "out.csv"), 8)
	expect(t, exitComplete, "run", "job.yaml", "--incremental")
	assert.Equal(t, "name,sku\n", read(t, "out.csv"))
	assert.NotContains(t, expect(t, exitComplete, "report", "out.csv.trawl").stdout, "Matched nothing")
}

func TestAButtonThatOnlyAScriptFollowsIsReported(t *testing.T) {
	url, _ := serveCatalogue(t)
	scrape := []string{"scrape", url + "/", "--each", "li", "-f", "name=a", "--delay", "0", "--follow"}
	assert.Contains(t, expect(t, exitFailures, append(scrape, "#more")...).stderr, "only a browser can click")
	expect(t, exitComplete, append(scrape, "#off")...)
}

func TestAnArchiveIsKnownByItsContentUnderAnyName(t *testing.T) {
	url, _ := serveCatalogue(t)
	writeCatalogueJob(t, url)
	for written, renamed := range map[string]string{"a.warc.gz": "a.warc (1).gz", "b.warc": "b.warc.1"} {
		expect(t, exitComplete, "run", "job.yaml", "--archive", written)
		require.NoError(t, os.Rename(written, renamed))
		expect(t, exitComplete, "run", "job.yaml", "-i", renamed, "-o", "again.csv")
		assert.ElementsMatch(t, rows(t, "out.csv"), rows(t, "again.csv"))
		assert.Contains(t, expect(t, exitUsage, "shell", renamed, "-c", "li").stderr, "is an archive")
		expect(t, exitUsage, "run", "job.yaml", "--archive", renamed)
	}
}

func TestUnmatchedLinksAreNamedByTheirLabel(t *testing.T) {
	url, _ := serveCatalogue(t)
	write(t, "job.yaml", "urls: "+url+"/\nfields: url\ndelay: 0\nlinks: {product: h3 a}\nroutes: [{label: product, fields: url}]")
	assert.Contains(t, expect(t, exitComplete, "run", "job.yaml").stderr, "Matched nothing: links product (h3 a)")
}
