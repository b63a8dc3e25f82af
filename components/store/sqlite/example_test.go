package sqlite_test

import (
	"context"
	"fmt"
	"log"

	"github.com/trawl/trawl/components/store/sqlite"
)

func ExampleLedger() {
	ledger, err := sqlite.OpenLedger("testdata/format1.trawl")
	if err != nil {
		log.Fatal(err)
	}
	defer ledger.Close()

	for link, err := range ledger.BrokenLinks(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(link.Status, link.URL, "on", link.Referer)
	}
	// Output: 404 https://shop.test/gone on https://shop.test/
}
