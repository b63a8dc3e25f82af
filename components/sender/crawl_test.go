package sender_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/factory"
)

func TestACrawlOutlivesItsSessionsAndRepeatsOffline(t *testing.T) {
	type item struct {
		Text string `css:"body"`
	}
	for _, lapse := range []string{"401", "redirect", "form"} {
		c := newClub(t, lapse)
		var requests atomic.Int32
		c.url = serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/p/20" && requests.Add(1) == 1 {
				c.expire()
			}
			c.handle(w, r)
		}).URL
		var urls []string
		var want []item
		for i := range 50 {
			urls, want = append(urls, fmt.Sprint(c.url, "/p/", i)), append(want, item{fmt.Sprint("/p/", i, " for ann")})
		}
		dir := t.TempDir()
		for _, s := range []components.HTTPSender{sender.Cache(c.session(sender.HTTP(nil), "ann"), dir, nil), offline(dir)} {
			crawler, err := factory.New(s, parser.Struct[item](nil), processor.Identity[item](), nil).Pool(&trawl.Options{Delay: trawl.None})
			require.NoError(t, err)
			items, _, err := crawler.Run(t.Context(), seeds.URLs(urls...))
			require.NoError(t, err)
			assert.ElementsMatch(t, want, items)
			assert.Equal(t, 2, c.loginCount())
		}
	}
}
