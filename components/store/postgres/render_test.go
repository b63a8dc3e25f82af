package postgres_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/testkit/pgtest"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

func TestWorkersRender(t *testing.T) {
	if browser.Render(sender.HTTP(nil), nil).Check() != nil {
		testenv.Missing(t, "Chromium")
	}
	s := serve(t, 4, 0, func(w http.ResponseWriter, r *http.Request) bool {
		switch r.URL.Path {
		case "/0":
			fmt.Fprint(w, `<body><script src="/links.js"></script>`)
		case "/links.js":
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, `for (const n of [1, 2, 3]) document.write('<a href="/' + n + '">more</a>')`)
		default:
			return false
		}
		return true
	})
	j := newJob(t, pgtest.Start(t).URL(t), s)
	j.sender = func() components.HTTPSender {
		return browser.Render(sender.HTTP(nil), &browser.Options{Timeout: 2 * time.Minute}) // for a busy machine
	}
	j.Options.PerHost, j.Options.Concurrency = 2, 1
	j.mustRun(t, 2)
	assert.ElementsMatch(t, s.all(), j.items(t))
}
