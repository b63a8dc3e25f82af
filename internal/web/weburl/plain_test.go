package weburl

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// checkResolve holds the fast path to the full parser, and results to being final.
func checkResolve(t require.TestingT, rawBase, href string) {
	base, _ := Parse(rawBase)
	got, err := base.Resolve(href)
	want, wantErr := base.resolveAny(href)
	require.Equal(t, want, got)
	require.Equal(t, wantErr == nil, err == nil)
	if err != nil {
		return
	}
	again, err := Parse(got.String())
	require.NoError(t, err)
	require.Equal(t, got, again)
	require.Equal(t, got.RequestURI(), strings.TrimPrefix(got.Wire().RequestURI(), got.Origin()))
	require.Equal(t, got.WithoutUserinfo().String(), Redact(got.String()))
	key, err := Parse(got.Canonical(nil))
	require.NoError(t, err)
	require.Equal(t, got.Canonical(nil), key.Canonical(nil))
}

func TestTheFastPathAgreesWithTheStandard(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split("http://,https://,//,/,/,/,../,./,.,..,a.test,b,B,1,127.0.0.1,0x1,:80,:443,:8080,:080,:,@,?,#,&,=,%,%2e,%2F,%41,\\,',^,|,{,é,\xE9,xn--,\t, ", ","))
	bases := rapid.SampledFrom([]string{"", "http://a.test", "https://u:p@a.test:81/a/b/c?d/e", "http://[::1]//a//"})
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			checkResolve(t, bases.Draw(t, "base"), strings.Join(rapid.SliceOfN(pieces, 0, 7).Draw(t, "href"), ""))
		}
	})
}

func FuzzResolve(f *testing.F) {
	f.Add("https://u:p@a.test:81/a/b?c", "../d/%2e/e?f=g&a#h")
	f.Add("", "http://127.0.0.1:8080/50%?'")
	f.Add("http://a.test/", "//xn--bcher-kva.test/é")
	f.Fuzz(func(t *testing.T, base, href string) { checkResolve(t, base, href) })
}
