package components_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
)

func TestABadByteSpoilsOnlyItself(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{"application/json", "[\"Müller\xff\"]", "[\"Müller\uFFFD\"]"},
		{"application/json; charset=iso-8859-1", "[\"M\xfcller\"]", `["Müller"]`},
		{"text/html", "Größe, Maße, Tür \xc3", "Größe, Maße, Tür \uFFFD"},
		{"text/html; charset=gb2312", "\xd6\xd0\x95\x32\x82\x36", "中𠀀"},
	} {
		resp := &components.Response{Header: http.Header{"Content-Type": {c.contentType}}, Body: []byte(c.body)}
		assert.Equal(t, c.want, resp.Text())
	}
}

func TestALinkInATemplateIsNoLink(t *testing.T) {
	for _, withTree := range []bool{false, true} {
		resp := &components.Response{URL: "http://shop.test/", Body: []byte(`<template><template></template><a href="/{{id}}">x</a></template>` +
			`<p><template shadowrootmode=open><a href=/shown>x</a></template><a href=/real>x</a>`)}
		if withTree {
			_, err := resp.HTML()
			require.NoError(t, err)
		}
		links, err := resp.Links()
		require.NoError(t, err)
		require.Len(t, links, 2)
		assert.Equal(t, "http://shop.test/shown", links[0].URL)
		assert.Equal(t, "http://shop.test/real", links[1].URL)
	}
}
