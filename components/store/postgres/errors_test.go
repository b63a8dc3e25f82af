package postgres_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/store/postgres"
	"github.com/trawl/trawl/internal/testkit/pgtest"
)

func TestMistakesAreNamedWithoutThePassword(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	database := server.URL(t)
	s := serve(t, 1, 0, nil)
	work := func(url, name string) error {
		j := newJob(t, url, s)
		j.Name = name
		_, err := j.work(t.Context(), 0)
		return err
	}
	refuses := func(want, url, name string) {
		err := work(url, name)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), pgtest.Password)
		assert.NotContains(t, err.Error(), "\n")
	}
	ask[bool](t, database, `CREATE USER guest PASSWORD '`+pgtest.Password+`'`)
	guest := strings.Replace(database, "trawl:", "guest:", 1)

	refuses("password authentication failed", strings.Replace(database, "@", "x@", 1), "a")
	refuses("does not exist", strings.Replace(database, "/test", "/absent", 1), "a")
	refuses("needs CREATE on the database", guest, "a")
	refuses("percent-encoded", strings.Replace(database, "@", "/@", 1), "a")
	refuses("trawl-from-nats", "nats://me:"+pgtest.Password+"@127.0.0.1:1", "a")
	refuses("letters, digits", database, "a;b")

	ask[bool](t, database, `CREATE SCHEMA trawl_given AUTHORIZATION guest`)
	require.NoError(t, work(guest, "given"), "a schema of its own is enough")
	require.NoError(t, work(database, "private"))
	refuses("needs CREATE on the database", guest, "private")

	ask[bool](t, database, `UPDATE trawl_private.trawl_format SET version = 99`)
	refuses("format 99", database, "private")

	given := postgres.New(database, "given", nil)
	require.NoError(t, given.Delete(t.Context()))
	require.ErrorIs(t, given.Delete(t.Context()), postgres.ErrNoJob)
	_, err := given.OpenLedger(t.Context())
	require.ErrorIs(t, err, postgres.ErrNoJob)

	server.Close()
	refuses("connection refused", database, "a")
}

func TestEachJobHasItsOwnSchema(t *testing.T) {
	long := strings.Repeat("x", 99)
	schemas := map[string]bool{}
	for _, name := range []string{"a_b", "a-b", "A_b", long + "1", long + "2"} {
		schema := postgres.New("", name, nil).Schema()
		assert.Regexp(t, `^trawl_[a-z0-9_]{1,40}$`, schema)
		schemas[schema] = true
	}
	assert.Len(t, schemas, 5)
	assert.True(t, schemas["trawl_a_b"])
}
