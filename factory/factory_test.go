package factory_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/persistence"
)

// answering returns a sender that gives every page the same status and body.
func answering(status int, body string) components.HTTPSender {
	return components.SendFunc(func(context.Context, *components.Request) (*components.Response, error) {
		return &components.Response{StatusCode: status, Body: []byte(body)}, nil
	})
}

// naming returns a parser whose item is a name and the body.
func naming(name string, follow ...*components.Request) components.ResponseParser[string] {
	return components.ParseFunc(func(_ context.Context, resp *components.Response) (components.Parsed[string], error) {
		return components.Parsed[string]{Items: []string{name + string(resp.Body)}, Follow: follow}, nil
	})
}

var (
	same = processor.Identity[string]()
	fast = &trawl.Options{Delay: trawl.None}
)

func TestRoutesMatchLabelsFirstAndThenInOrder(t *testing.T) {
	f := factory.New(answering(200, ""), naming("rest"), same, nil)
	for _, m := range []factory.Match{
		factory.Host("Bücher.test").Path("/p"), factory.Path("/*/café/"), factory.Host("a.test:81"), factory.Host("*.b.test"), factory.Label("x"),
	} {
		f.Add(factory.Route(m, nil, naming(m.String()), same))
	}
	f.Add(factory.Route(factory.Host("own.test"), answering(200, " sender"), naming("own"), same))
	c, err := f.Simple(fast)
	require.NoError(t, err)

	for url, want := range map[string]string{
		"http://www.bücher.test/p/7": "Bücher.test/p", "https://xn--bcher-kva.test/p": "Bücher.test/p", "http://bücher.test/press": "rest",
		"http://b.test/fr/café/1": "/*/café/", "http://a.test/fr/ch/café/": "rest", "http://a.test:81/": "a.test:81", "http://a.test:181/": "rest",
		"http://b.test/": "*.b.test", "http://x.y.b.test/": "*.b.test", "http://ab.test/": "rest", "http://own.test/": "own sender",
	} {
		items, _, err := c.Run(t.Context(), seeds.URLs(url))
		require.NoError(t, err)
		assert.Equal(t, []string{want}, items, url)
	}

	items, _, err := c.Run(t.Context(), seeds.Requests(
		&components.Request{URL: "http://b.test/", Label: "x"}, &components.Request{URL: "http://b.test/", Label: "typo"}))
	assert.Equal(t, []string{"[x]"}, items)
	assert.ErrorContains(t, err, `no route takes the label "typo"`)
}

func TestARoutesHostIsInScopeAndItsTypeIsItsOwn(t *testing.T) {
	f := factory.New(answering(200, ""), naming("shop", &components.Request{URL: "http://api.test/"}, &components.Request{URL: "http://ads.test/"}), same, nil)
	f.Add(factory.Route(factory.Host("api.test"), nil,
		components.ParseFunc(func(context.Context, *components.Response) (components.Parsed[int], error) {
			return components.Parsed[int]{Items: []int{3}}, nil
		}),
		components.ProcessFunc(func(_ context.Context, n int) (string, error) { return strings.Repeat("*", n), nil }),
	))
	c, err := f.Simple(fast)
	require.NoError(t, err)
	items, report, err := c.Run(t.Context(), seeds.URLs("http://shop.test/"))
	require.NoError(t, err)
	assert.Equal(t, []string{"shop", "***"}, items)
	assert.Equal(t, "http://ads.test/", report.SkippedAt["out of scope"])
}

type lenient struct {
	components.ResponseParser[string]
}

func (lenient) Accepts(status int) bool { return status == 404 }

func TestAParserMayAcceptOtherStatuses(t *testing.T) {
	c, err := factory.New[string](answering(404, "gone"), lenient{naming("")}, same, nil).Pool(fast)
	require.NoError(t, err)
	items, _, err := c.Run(t.Context(), seeds.URLs("http://shop.test/"))
	require.NoError(t, err)
	assert.Equal(t, []string{"gone"}, items)
}

func TestEveryWiringErrorIsReportedAtOnce(t *testing.T) {
	f := factory.New[string](nil, nil, same, persistence.CSV[string](filepath.Join(t.TempDir(), "absent", "out.csv")))
	f.Add(
		factory.Route(factory.Host("https://shop.test/"), nil, naming(""), same),
		factory.Route[string, string](factory.Path("products"), nil, naming(""), nil),
		factory.Route(factory.Label("x"), nil, naming(""), same),
		factory.Route(factory.Label("x"), nil, naming(""), same),
		factory.Route(factory.Label(""), nil, naming(""), same),
	)
	c, err := f.Executor(&trawl.Options{Scope: "site", Deny: []string{"("}, RetryFailed: true})
	assert.Nil(t, c)
	for _, want := range []string{
		"the sender is nil", "the parser is nil", "the processor is nil", `"https://shop.test/" is not a host name`, `"products" is not a path`,
		"route [x]: an earlier route", "names no host, path or label", "absent", `unknown scope "site"`, `deny pattern "("`, "needs a store",
	} {
		assert.ErrorContains(t, err, want)
	}
}
