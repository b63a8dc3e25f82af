package paging_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/internal/web/paging"
)

func TestPagesOfOneListing(t *testing.T) {
	const site = "https://shop.test"
	for _, path := range []string{"/tea?page=2", "/tea/page/2", "/tea/page-2.html", "/tea?sort=price&start_at=40", "/tea?cursor=x"} {
		assert.Equal(t, paging.Listing(site+"/tea/index.html"), paging.Listing(site+path), path)
		assert.True(t, paging.IsPaged(site+path), path)
	}
	for _, path := range []string{"/cups", "/tea/green", "/tea/front-page-news", "/p/7?ref=page"} {
		assert.NotEqual(t, paging.Listing(site+"/tea"), paging.Listing(site+path), path)
		assert.False(t, paging.IsPaged(site+path), path)
	}
	assert.Equal(t, paging.Section(site+"/tea/green"), paging.Section(site+"/tea7"))
}
