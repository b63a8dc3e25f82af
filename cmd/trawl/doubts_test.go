package main

import (
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSuspectPagesAndUnknownItemsAreReported(t *testing.T) {
	var blocked atomic.Int64
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.ParseInt(r.FormValue("page"), 10, 64)
		if page == blocked.Load() {
			fmt.Fprint(w, "<html><title>Just a moment...</title>Checking your browser")
			return
		}
		fmt.Fprintf(w, `<html><p>%da<p>%[1]db`, page)
	})
	write(t, "job.yaml", "delay: 0\nattempts: 1\noutput: out.csv\nkey: id\neach: p\nfields: [id=.]\n")
	args := []string{"run", "job.yaml", url + "/?page=[1-5]", "-q"}
	assert.Empty(t, expect(t, exitComplete, args...).stderr)

	blocked.Store(3)
	said := expect(t, exitCheck, args...).stderr
	assert.Contains(t, said, "1 page failed: 1 suspect page")
	assert.Contains(t, said, "Check failed: 2 of the 10 earlier items were not seen")
	assert.Len(t, rows(t, "out.csv"), 10)
	report := expect(t, exitComplete, "report", "out.csv").stdout
	assert.Contains(t, report, "/?page=3: the page is a bot check")
	assert.Contains(t, report, "Unknown items:\n  id=3a: "+url+"/?page=3 failed (suspect page)")
	assert.Contains(t, expect(t, exitComplete, "report", "out.csv", "--json").stdout, `"unknown":2`)

	assert.Contains(t, expect(t, exitFailures, append(args, "--max-unknown", "20")...).stderr, "In doubt: 2 of the 10")
	assert.Len(t, rows(t, "out.csv"), 8)

	expect(t, exitComplete, "scrape", url+"/?page=1", "--each", ".absent", "--allow-empty")
}
