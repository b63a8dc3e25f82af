package persistence

import (
	"hash/crc32"
	"strings"

	"github.com/trawl/trawl/components"
)

const (
	maxSeries       = 10_000 // in memory while items arrive
	overflowBuckets = 256
)

// An overflow keeps the rows of the files that there is no room to keep track
// of. All of a file's rows are in one bucket, so the buckets can be sorted into
// files one at a time.
type overflow struct {
	spool   *spool
	buckets [overflowBuckets]bucket
	row     components.Record
}

func newOverflow(path string) (*overflow, error) {
	s, err := newSpool(path, schema{shape: JSONValue}) // which keeps rows as they are
	if err != nil {
		return nil, err
	}
	return &overflow{spool: s}, nil
}

func (o *overflow) add(key seriesKey, r components.Record) error {
	// Files that may want the same name share a bucket, so that the first gets it.
	i := crc32.ChecksumIEEE([]byte(strings.ToLower(key.stem))) % overflowBuckets
	o.row = append(append(o.row[:0], components.Field{Value: key.stem}, components.Field{Value: key.page}), r...)
	return o.spool.add(&o.buckets[i], o.row)
}

// each gives the rows of the i'th bucket to use, in the order of their arrival.
func (o *overflow) each(i int, use func(seriesKey, components.Record) error) error {
	return o.spool.each(&o.buckets[i], func(r components.Record) error {
		return use(seriesKey{r[0].Value.(string), r[1].Value.(string)}, r[2:])
	})
}

func (o *overflow) close() error {
	if o == nil {
		return nil
	}
	return o.spool.close()
}
