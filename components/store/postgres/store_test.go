package postgres_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/trawl/trawl/components/store/postgres"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/engine/store/storetest"
	"github.com/trawl/trawl/internal/testkit/pgtest"
)

func TestStore(t *testing.T) {
	t.Parallel()
	url := pgtest.Start(t).URL(t)
	var jobs atomic.Int64
	storetest.Run(t, storetest.Subject{Durable: true, New: func(*testing.T) store.Store {
		return postgres.New(url, fmt.Sprint("job", jobs.Add(1)), nil)
	}})
}
