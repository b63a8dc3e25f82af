package traps

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/engine/store"
)

func TestAnItemIsSpeltAlikeOnASeedAndOnALinkedPage(t *testing.T) {
	item := store.Item{Value: components.Record{{Name: "name", Value: "Sencha"}, {Name: "price", Value: 4.5}}}
	seed := &components.Request{URL: "https://shop.test/"}
	linked := &components.Request{URL: "https://shop.test/?page=2", Referer: seed.URL}
	assert.Contains(t, itemText(item, seed), "price=4.5")
	assert.Equal(t, itemText(item, linked), itemText(item, seed))
}
