package auto_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/auto"
	"github.com/trawl/trawl/components/parser"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/sqlite"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/shop"
	"github.com/trawl/trawl/persistence/output"
)

func ExampleFindList() {
	resp := &components.Response{URL: "https://shop.test/", Body: []byte(`
		<div class="tea"><h3><a href="/assam">Assam Golden</a></h3><p class="price">$4.50</p></div>
		<div class="tea"><h3><a href="/sencha">Sencha Superior</a></h3><p class="price">$6.00</p></div>
		<div class="tea"><h3><a href="/oolong">Oolong Classic</a></h3><p class="price">$7.25</p></div>`)}
	layout, err := auto.FindList(resp)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(layout)
	// Output: --each .tea -f title=h3 -f 'url:url=h3 a' -f 'price:float=.price:not(:struck)'
}

func ExampleWatcher_Mend() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	url, stop, err := shop.Start("")
	check(err)
	defer stop()
	dir, err := os.MkdirTemp("", "trawl")
	check(err)
	defer os.RemoveAll(dir)
	path, web := filepath.Join(dir, "shop.trawl"), sender.HTTP(nil)

	type Product struct {
		Name  string  `css:"h3"`
		Price float64 `css:".price"`
	}
	products := auto.Watch("products", parser.Struct[Product](&parser.Options{Each: "article"}))

	crawler, err := factory.New(web, products, processor.Identity[Product](), output.New[Product](filepath.Join(dir, "shop.csv"), nil)).Pool(&trawl.Options{Store: sqlite.New(path)})
	check(err)
	_, err = crawler.RunAndSave(ctx, seeds.URLs(url))
	check(err)
	_, err = web.Send(ctx, &components.Request{URL: url + "/design/2", Seed: url})
	check(err)

	ledger, err := sqlite.OpenLedger(path)
	check(err)
	defer ledger.Close()
	proposals, err := products.Mend(ctx, web, ledger.Remembered())
	check(err)
	for _, p := range proposals {
		fmt.Println(p.Part, p.Name, p.Tag())
	}
	// Output:
	// each  css:".tile"
	// field Name css:".tile-name"
	// field Price css:".tile-amount:not(:struck)"
}
