package sqldb_test

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/testkit/pgtest"
	"github.com/trawl/trawl/internal/testkit/testenv"
	"github.com/trawl/trawl/persistence/postgres"
	"github.com/trawl/trawl/persistence/sqldb"
)

// A columnCase is a value for a user's column, and its text afterwards, or "" if it is refused.
type columnCase struct {
	columnType string
	value      any
	want       string
}

func assertKeptOrRefused(t *testing.T, d database, cases []columnCase) {
	for _, c := range cases {
		d.exec("DROP TABLE IF EXISTS items", "CREATE TABLE items (v "+c.columnType+")")
		p := d.new(nil)
		err := p.Persist(t.Context(), []record{item("v", c.value)})
		require.NoError(t, p.Close())
		if c.want == "" {
			assert.ErrorContains(t, err, "would alter", c)
		} else if assert.NoError(t, err, c) {
			assert.Equal(t, rows{{"v": c.want}}, d.query("SELECT CAST(v AS text) AS v FROM items"), c)
		}
	}
}

func TestSQLiteColumnsOfOnesOwnAlterNoValue(t *testing.T) {
	assertKeptOrRefused(t, newSQLite(t), []columnCase{
		{"STRING", "007", ""}, {"DECIMAL(10,2)", "1.10", ""}, {"BOOLEAN", "1e3", ""},
		{"STRING", "tea", "tea"}, {"STRING", "7", "7"}, {"VARCHAR(9)", "007", "007"}, {"NUMERIC", 1.5, "1.5"}, {"DATE", "2024-02-29", "2024-02-29"},
	})
}

func postgresAt(t *testing.T, direct, through string) database {
	return database{T: t, db: connect(t, "pgx", direct), new: func(o *sqldb.Options) *sqldb.Persister[record] { return postgres.New[record](through, o) }}
}

func TestPostgresColumnsOfOnesOwnAlterNoValue(t *testing.T) {
	t.Parallel()
	at := pgtest.Start(t).URL(t)
	late := time.Date(2024, 2, 29, 23, 30, 0, 0, time.FixedZone("", -5*3600))
	assertKeptOrRefused(t, postgresAt(t, at, withParam(at, "application_name=ann@shop")), []columnCase{
		{"timestamp", late, "2024-03-01 04:30:00"}, {"timestamp", "2024-02-29T23:30:00-05:00", "2024-03-01 04:30:00"}, {"date", late, ""},
		{"real", 1234567.89, ""}, {"real", 4.7, "4.7"}, {"real", 16777217, ""},
		{"numeric(10,0)", 1234567.89, ""}, {"numeric(10,2)", 1234567.89, "1234567.89"}, {"numeric", 0.123456789, "0.123456789"},
	})
}

func withParam(address, param string) string {
	u, _ := url.Parse(address)
	if u.RawQuery != "" {
		return address + "&" + param
	}
	return address + "?" + param
}

// pgbouncer starts one in transaction mode before a database, and returns its URL.
func pgbouncer(t *testing.T, direct string) string {
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			testenv.Missing(t, "pgbouncer")
		}
	}
	u, err := url.Parse(direct)
	require.NoError(t, err)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, l.Close())
	password, _ := u.User.Password()
	config := fmt.Sprintf("[databases]\n* = host=%s port=%s user=%s password='%s'\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\n"+
		"unix_socket_dir =\nauth_type = any\npool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 3\n",
		u.Hostname(), u.Port(), u.User.Username(), cmp.Or(password, "none"), l.Addr().(*net.TCPAddr).Port)
	if os.Geteuid() == 0 {
		config += "user = nobody\n"
	}
	path := filepath.Join(t.TempDir(), "pgbouncer.ini")
	require.NoError(t, os.WriteFile(path, []byte(config), 0o600))
	cmd := exec.CommandContext(t.Context(), program, "-q", path)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the context has killed it
	u.Host = l.Addr().String()
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", u.Host)
		return err == nil && conn.Close() == nil
	}, time.Minute, 20*time.Millisecond)
	return u.String()
}

func TestThroughPgBouncerInTransactionMode(t *testing.T) {
	t.Parallel()
	direct := pgtest.Start(t).URL(t)
	pooled := pgbouncer(t, direct)
	// Two transactions at once leave two connections for the pooler to take turns with.
	warm := connect(t, "pgx", pooled)
	first, err1 := warm.BeginTx(t.Context(), nil)
	second, err2 := warm.BeginTx(t.Context(), nil)
	require.NoError(t, errors.Join(err1, err2))
	require.NoError(t, errors.Join(first.Rollback(), second.Rollback()))

	d := postgresAt(t, direct, pooled)
	for night := range 3 {
		p := d.new(&sqldb.Options{Key: []string{"id"}})
		_, err := p.Resume(t.Context(), fmt.Sprint("run ", night))
		require.NoError(t, err)
		for id := range 4 {
			require.NoError(t, p.Persist(t.Context(), []record{item("id", id, fmt.Sprint("field", night), "x"), item("id", 10+id)}))
		}
		require.NoError(t, p.Close())
	}
	assert.Equal(t, rows{{"count": "8"}}, d.query("SELECT count(*) FROM items"))
}
