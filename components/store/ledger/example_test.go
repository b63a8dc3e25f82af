package ledger_test

import (
	"fmt"
	"log"

	"github.com/trawl/trawl/components/store/ledger"
	"github.com/trawl/trawl/components/store/sqlite"
)

func ExampleRun() {
	stored, err := sqlite.OpenLedger("../sqlite/testdata/format1.trawl")
	if err != nil {
		log.Fatal(err)
	}
	defer stored.Close()

	run := stored.Summary().Run
	if run.State == ledger.Unfinished {
		fmt.Println(run.Done, "done,", run.Queued, "to go")
	}
	for _, r := range run.Reasons {
		fmt.Printf("%d %s: %s\n", r.Count, r.Outcome, r.Reason)
	}
	// Output:
	// 3 done, 1 to go
	// 1 failed: status 503
	// 1 skipped: robots
	// 1 skipped: seen
}
