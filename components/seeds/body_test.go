package seeds_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/seeds"
)

func bodies(t *testing.T, body string) (all []string) {
	model := &components.Request{Method: http.MethodPut, Body: []byte(body)}
	for req, err := range seeds.As(seeds.URLs("http://shop.test/"), model)(t.Context()) {
		require.NoError(t, err)
		require.Equal(t, http.MethodPut, req.Method)
		all = append(all, string(req.Body))
	}
	return all
}

func TestRangesInABody(t *testing.T) {
	for body, want := range map[string][]string{
		`{"page": [1-2], "ids": [1,2]}`:                  {`{"page": 1, "ids": [1,2]}`, `{"page": 2, "ids": [1,2]}`},
		`{"day":"[2025-01-31..2025-02-01]"}`:             {`{"day":"2025-01-31"}`, `{"day":"2025-02-01"}`},
		`e=\{a,b\}&n=\[1-2\]`:                            {`e={a,b}&n=[1-2]`},
		`kind={new,used}&n=[1-1]`:                        {`kind=new&n=1`, `kind=used&n=1`},
		`{"query":"{items(by: {a:1,b:2}) {id,name}}"}`:   {`{"query":"{items(by: {a:1,b:2}) {id,name}}"}`},
		`{"pattern":"\[a-z]+", "path": "C:\\x", "a":{}}`: {`{"pattern":"[a-z]+", "path": "C:\\x", "a":{}}`},
	} {
		assert.Equal(t, want, bodies(t, body))
	}
}

func TestAnEscapedBodyIsSentAsItWas(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		body := rapid.StringMatching(`(\[1-2\\{0,2}\]|\{a,b\\{0,2}\}|[\\"=&\[{} x])*`).Draw(r, "body")
		assert.Equal(r, []string{body}, bodies(t, seeds.EscapeBody(body)))
	})
}
