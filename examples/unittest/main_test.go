package main

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
	"github.com/trawl/trawl/persistence"
)

func TestSender(t *testing.T) {
	fake := componenttest.NewSender().On("https://shop.test/", componenttest.Status(503), componenttest.Page("back"))
	resp, err := newSender(fake).Send(t.Context(), &components.Request{URL: "https://shop.test/"})
	require.NoError(t, err)
	assert.Equal(t, http.StatusOK, resp.StatusCode)
	assert.Len(t, fake.Requests(), 2)
}

func TestParser(t *testing.T) {
	page := componenttest.Response("https://shop.test/", `<article><h3>Mug</h3><p class="price">$12.50</p></article>`)
	parsed, err := newParser().Parse(t.Context(), page)
	require.NoError(t, err)
	assert.Equal(t, []Product{{"Mug", 12.5}}, parsed.Items)
}

func TestProcessor(t *testing.T) {
	name, err := bargain(t.Context(), Product{"Mug", 12.5})
	require.NoError(t, err)
	assert.Equal(t, "Mug", name)
	_, err = bargain(t.Context(), Product{"Lamp", 58})
	assert.ErrorIs(t, err, components.ErrDrop)
}

func TestPersister(t *testing.T) {
	path := filepath.Join(t.TempDir(), "products.csv")
	out := persistence.CSV[Product](path)
	require.NoError(t, out.Persist(t.Context(), []Product{{"Mug", 12.5}}))
	require.NoError(t, out.Commit(t.Context()))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "Name,Price\nMug,12.5\n", string(data))
}

func Example() {
	main()
	// Output: ["Clay Café Mug" "Indigo Herb Pot" "Clay Pen & Pencil Cup"]
}
