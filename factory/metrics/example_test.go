package metrics_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/factory/metrics"
)

func Example() {
	m := metrics.New()
	opts := &trawl.Options{Observer: m.Observe} // give these to a factory
	opts.Observer(trawl.Event{Outcome: trawl.Done, Items: 3})

	// Serve m as any handler; here it is asked directly.
	answer := httptest.NewRecorder()
	m.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/metrics", http.NoBody))
	for line := range strings.Lines(answer.Body.String()) {
		if strings.HasPrefix(line, "trawl_items_total") {
			fmt.Print(line)
		}
	}
	// Output: trawl_items_total 3
}
