package output_test

import (
	"path/filepath"
	"runtime/metrics"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/persistence/output"
)

// BenchmarkOutput writes one item for each operation, in batches of 200. Peak
// memory is the process's, so run one at a time.
func BenchmarkOutput(b *testing.B) {
	for name, target := range map[string]string{
		"csv": "a.csv", "json": "a.json", "jsonl": "a.jsonl", "xml": "a.xml", "xlsx": "a.xlsx", "parquet": "a.parquet",
		"gzip": "a.jsonl.gz", "zstd": "a.jsonl.zst", "sites": "{site}.csv", "zip": "a.zip", "batches": "{batch}.jsonl",
		"pages": "{path}.txt", "pages-csv": "{path}.csv",
	} {
		b.Run(name, func(b *testing.B) {
			measure(b, output.New[components.Record](filepath.Join(folder(b), target), nil))
		})
	}
}

func measure(b *testing.B, p components.Persister[components.Record]) {
	const size = 200
	all := components.LayersOf(p)
	b.ReportAllocs()
	b.ResetTimer()
	require.NoError(b, all.Open(b.Context()))
	var batch []components.Record
	for n := range b.N {
		if batch = append(batch, product(n)); len(batch) == size || n == b.N-1 {
			require.NoError(b, p.Persist(b.Context(), batch))
			batch = batch[:0]
		}
	}
	require.NoError(b, all.Commit(b.Context()))
	require.NoError(b, all.Close())
	mapped := []metrics.Sample{{Name: "/memory/classes/total:bytes"}} // it never falls
	metrics.Read(mapped)
	b.ReportMetric(float64(mapped[0].Value.Uint64())/1e6, "peak-MB")
}

func product(n int) components.Record {
	id, site := strconv.Itoa(n), strconv.Itoa(n%5000)
	return components.Record{
		{Name: "url", Value: "https://shop" + site + ".test/" + site + "/" + id, Kind: components.Text},
		{Name: "text", Value: "A sturdy, \"all-weather\" product, number " + id, Kind: components.Text},
		{Name: "price", Value: float64(n%100_000) / 100, Kind: components.Float},
		{Name: "stock", Value: int64(n % 977), Kind: components.Int},
		{Name: "sale", Value: n%3 == 0, Kind: components.Bool},
		{Name: "added", Value: time.Unix(int64(19000+n%900)*86400, 0).UTC(), Kind: components.Date},
	}
}
