package processor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
)

// Unique keeps the first item with each key and drops the rest. An item whose
// key is empty is always kept. Workers call key concurrently.
//
// In a crawl the keys belong to the run and are committed with the items, so a
// resumed job neither repeats nor loses one. A duplicate is dropped at that
// commit, after any later processors in a [Chain] have seen it. Process thus
// cannot tell whether a key was seen: Unique must be the crawler's processor or
// a part of it, by Chain or by a wrapper with Unwrap. A call from any other
// code stops the crawl with an error.
//
// Outside a crawl, Unique keeps the keys in memory and returns [components.ErrDrop].
func Unique[T any](key func(T) string) components.DataProcessor[T, T] {
	if key == nil {
		return misconfigured[T, T]{errors.New("processor.Unique needs a key function")}
	}
	return &unique[T]{key: func(item T) (string, error) { return key(item), nil }}
}

// UniqueFields is [Unique] for records, which are the same when all the named
// fields are. A record in which they are all null is always kept, and one that
// lacks a named field fails.
func UniqueFields(names ...string) components.DataProcessor[components.Record, components.Record] {
	if len(names) == 0 {
		return misconfigured[components.Record, components.Record]{errors.New("processor.UniqueFields needs a field name")}
	}
	names = slices.Clone(names)
	return &unique[components.Record]{key: func(r components.Record) (string, error) { return recordKey(r, names) }}
}

type unique[T any] struct {
	key   func(T) (string, error)
	wired atomic.Bool // a crawler has found it among its components
	seen  sync.Map    // outside a crawl only
}

var errNotWired = errors.New("processor.Unique was called from within another component, but in a crawl it learns " +
	"of a duplicate only when the page is committed; join it to your processor with processor.Chain")

// Open is called by a crawler only on the components that it knows of.
func (u *unique[T]) Open(context.Context) error {
	u.wired.Store(true)
	return nil
}

func (u *unique[T]) Process(ctx context.Context, item T) (T, error) {
	if crawl.Running(ctx) && !u.wired.Load() {
		crawl.Stop(ctx, errNotWired) // the caller may well take any error for "seen"
		return item, errNotWired
	}
	key, err := u.key(item)
	if err != nil || key == "" || crawl.Unique(ctx, u, key) {
		return item, err
	}
	if _, seen := u.seen.LoadOrStore(key, struct{}{}); seen {
		return item, components.ErrDrop
	}
	return item, nil
}

// recordKey spells the named fields so that different values never read the
// same. It is empty when they are all null.
func recordKey(r components.Record, names []string) (string, error) {
	var key []byte
	null := true
	for _, name := range names {
		i, err := fieldIndex(r, name)
		if err != nil {
			return "", fmt.Errorf("key: %w", err)
		}
		null = null && r[i].Value == nil
		key = appendValue(key, r[i].Value)
	}
	if null {
		return "", nil
	}
	return string(key), nil
}

func appendValue(key []byte, value any) []byte {
	switch v := value.(type) {
	case string:
		key = strconv.AppendQuote(key, v)
	case json.RawMessage:
		key = strconv.AppendQuote(append(key, 'j'), string(v))
	case time.Time:
		key = v.UTC().AppendFormat(key, time.RFC3339Nano)
	case []any:
		key = append(key, '[')
		for _, each := range v {
			key = appendValue(key, each)
		}
		key = append(key, ']')
	default:
		key = fmt.Append(key, v)
	}
	return append(key, ',')
}

func fieldIndex(r components.Record, name string) (int, error) {
	i := slices.IndexFunc(r, func(f components.Field) bool { return f.Name == name })
	if i < 0 {
		return i, fmt.Errorf("the item has no field %q", name)
	}
	return i, nil
}
