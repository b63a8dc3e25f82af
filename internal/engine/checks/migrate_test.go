package checks_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

// The release of format 1 wrote these stores. It had one run on 40 products, and
// then one in which the last page failed; the unfinished store has begun a third.
func TestAStoreOfFormat1IsComparedWith(t *testing.T) {
	for _, name := range []string{"format1-finished.trawl", "format1-unfinished.trawl"} {
		t.Run(name, func(t *testing.T) {
			s := newShop("127.0.0.1:18931", 4, map[string]int{"tea": 40})
			s.scheme = "http"
			for i := range s.categories["tea"] {
				s.categories["tea"][i].ID = fmt.Sprint("old-", i+1)
			}
			j := newJob(t, t.TempDir(), s)
			stored, err := os.ReadFile(filepath.Join("testdata", name))
			j.NoError(err)
			j.NoError(os.WriteFile(filepath.Join(j.dir, "job.trawl"), stored, 0o600))
			j.options.Fresh = true

			for _, fault := range []answer{walls["check in another tongue"], status(http.StatusNotFound)} {
				s.faults[pagePath("tea", 7)] = fault
				j.ErrorContains(j.run().err, "12 of the 36 earlier items were not seen")
			}
			s.mend()
			s.categories["tea"] = s.categories["tea"][1:39]
			s.categories["tea"][0].Price++
			j.Equal(map[string][]string{"changed": {"old-2"}, "removed": {"old-1", "old-40"}}, j.quietly().changes)
		})
	}
}
