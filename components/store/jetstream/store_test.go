package jetstream_test

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	js "github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/processor"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/components/store/jetstream"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/store"
	"github.com/trawl/trawl/internal/store/storetest"
	"github.com/trawl/trawl/persistence"
)

func TestTheSuiteOfAllStores(t *testing.T) {
	t.Parallel()
	otherwise := map[string]string{
		"only a good run becomes the last":            "a finished run is joined, and not followed by the next",
		"a rejected run can be accepted":              "a finished run is joined, and not followed by the next",
		"failed pages are retried in the same run":    "a cluster refuses to",
		"memos last for one version":                  "a cluster keeps none",
		"sites are counted from the start of the run": "a run's limits cannot change",
	}
	url := oneServer(t)
	storetest.Run(t, storetest.Subject{Durable: true, New: func(t *testing.T) store.Store {
		if why, ok := otherwise[strings.ReplaceAll(path.Base(t.Name()), "_", " ")]; ok {
			t.Skip(why)
		}
		return jetstream.New(url, rand.Text(), nil)
	}})
}

func TestAFreshRunKnowsTheLastGoodOne(t *testing.T) {
	t.Parallel()
	c := storetest.Start(t, jetstream.New(oneServer(t), "job", nil), store.Job{Name: "job"})
	defer c.Close()
	crawl := func(good bool, items ...string) {
		c.Seed(storetest.Task("a", "1"))
		c.Drain(func(t *store.Task) *store.Page { return storetest.Done(t, items...) })
		c.Finish(good)
	}
	fresh := func(j *store.Job) { j.Fresh = true }
	crawl(true, "one")
	c.Reopen(fresh)
	crawl(false, "one", "two")
	c.Reopen(fresh)
	c.EqualValues(1, c.Run.Last.Items)

	crawl(false, "one", "two", "three")
	c.Reopen(func(j *store.Job) { j.Accept = true })
	c.Seed(storetest.Task("a", "1"), storetest.Task("a", "late"))
	c.Drain(func(t *store.Task) *store.Page { return storetest.Done(t, "from a seed that came after the end") })
	c.Finish(true)
	c.Reopen(fresh)
	c.EqualValues(4, c.Run.Last.Items)
}

func TestConnectionErrorsNameTheCauseAndNoPassword(t *testing.T) {
	t.Parallel()
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer closed.Close()
	go func() {
		for conn, err := closed.Accept(); err == nil; conn, err = closed.Accept() {
			_ = conn.Close()
		}
	}()
	guarded := serve(t, &server.Options{JetStream: true, Username: "ann", Password: "right"}).Addr().String()
	plain := serve(t, &server.Options{}).Addr().String()
	for url, want := range map[string]string{
		"nats://ann:s3cret@" + closed.Addr().String(): closed.Addr().String(),
		"nats://ann:s3cret@" + guarded:                "Authorization Violation",
		"nats://ann:s3cret@" + plain:                  "no JetStream",
		"nats://ann:s3cret%zz@" + guarded:             "percent-encoded",
		"nats://ann:s3cret/x@" + guarded:              "percent-encoded",
		"nats://127.0.0.1:99999,s3cret@" + guarded:    "percent-encoded",
		"http://" + plain:                             "nats://host:4222",
		"":                                            "nats://host:4222",
	} {
		_, err := jetstream.New(url, "job", nil).Open(t.Context(), store.Job{})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "s3cret")
	}

	right := "nats://ann:right@" + guarded
	_, err = jetstream.New(right, "job", nil).OpenLedger(t.Context())
	require.ErrorIs(t, err, jetstream.ErrNoJob)
	_, err = jetstream.New(right, "job", &jetstream.Options{Replicas: 3}).Open(t.Context(), store.Job{})
	require.ErrorContains(t, err, "replicas")
	_, err = jetstream.New(right, "job", &jetstream.Options{Credentials: "missing.creds"}).Open(t.Context(), store.Job{})
	require.ErrorContains(t, err, "missing.creds")
	require.ErrorContains(t, jetstream.New(right, "a.b", nil).Check(), "letters, digits")
}

func TestTLSIsVerified(t *testing.T) {
	t.Parallel()
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	s := serve(t, &server.Options{JetStream: true, TLSConfig: &tls.Config{Certificates: certified.TLS.Certificates}, TLSTimeout: 60})
	_, err := jetstream.New(s.ClientURL(), "job", nil).Open(t.Context(), store.Job{})
	require.ErrorContains(t, err, "certificate")

	roots := x509.NewCertPool()
	roots.AddCert(certified.Certificate())
	storetest.Start(t, jetstream.New(s.ClientURL(), "job", &jetstream.Options{TLS: &tls.Config{RootCAs: roots}}), store.Job{}).Close()
}

func TestACredentialsFileLetsAWorkerIn(t *testing.T) {
	t.Parallel()
	pair := func(kind nkeys.PrefixByte) (nkeys.KeyPair, string) {
		key, err := nkeys.CreatePair(kind)
		require.NoError(t, err)
		public, err := key.PublicKey()
		require.NoError(t, err)
		return key, public
	}
	sign := func(claims jwt.Claims, signer nkeys.KeyPair) string {
		token, err := claims.Encode(signer)
		require.NoError(t, err)
		return token
	}
	operator, operatorID := pair(nkeys.PrefixByteOperator)
	account, accountID := pair(nkeys.PrefixByteAccount)
	_, systemID := pair(nkeys.PrefixByteAccount)
	user, userID := pair(nkeys.PrefixByteUser)
	crawlers, accounts := jwt.NewAccountClaims(accountID), &server.MemAccResolver{}
	crawlers.Limits.DiskStorage, crawlers.Limits.MemoryStorage = jwt.NoLimit, jwt.NoLimit
	require.NoError(t, accounts.Store(accountID, sign(crawlers, operator)))
	require.NoError(t, accounts.Store(systemID, sign(jwt.NewAccountClaims(systemID), operator)))
	url := serve(t, &server.Options{
		JetStream: true, TrustedKeys: []string{operatorID}, AccountResolver: accounts, SystemAccount: systemID, AuthTimeout: 60,
	}).ClientURL()

	_, err := jetstream.New(url, "job", nil).Open(t.Context(), store.Job{})
	require.ErrorContains(t, err, "Authorization Violation")

	seed, err := user.Seed()
	require.NoError(t, err)
	text, err := jwt.FormatUserConfig(sign(jwt.NewUserClaims(userID), account), seed)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "worker.creds")
	require.NoError(t, os.WriteFile(file, text, 0o600))
	c := storetest.Start(t, jetstream.New(url, "job", &jetstream.Options{Credentials: file}), store.Job{})
	defer c.Close()
	c.Seed(storetest.Task("a", "1"))
	c.Drain(func(t *store.Task) *store.Page { return storetest.Done(t, "item") })
	c.Equal([]string{"item"}, c.Items(0))
}

func TestAForeignOrNewerStreamIsLeftAlone(t *testing.T) {
	t.Parallel()
	url := oneServer(t)
	nc, err := nats.Connect(url)
	require.NoError(t, err)
	defer nc.Close()
	streams, err := js.New(nc)
	require.NoError(t, err)
	for format, want := range map[string]string{"": "is not trawl's", "2": `format "2"`} {
		_, err = streams.CreateStream(t.Context(), js.StreamConfig{Name: "trawl_job" + format, Metadata: map[string]string{"trawl.format": format}})
		require.NoError(t, err)
		s := jetstream.New(url, "job"+format, nil)
		_, err = s.Open(t.Context(), store.Job{Fresh: true})
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, s.Delete(t.Context()), want)
	}
}

func TestWhatCannotHoldIsRefusedAtWiring(t *testing.T) {
	t.Parallel()
	f := factory.New(sender.HTTP(nil), components.ParseFunc(parse), processor.Identity[item](), nil)
	s := jetstream.New("127.0.0.1:1", "job", nil)
	_, err := f.Simple(&trawl.Options{Store: s})
	require.ErrorContains(t, err, "use the Pool")
	_, err = f.Executor(&trawl.Options{Store: s})
	require.ErrorContains(t, err, "use the Pool")
	_, err = f.Pool(&trawl.Options{Store: s, RetryFailed: true})
	require.ErrorContains(t, err, "cannot retry")
	_, err = f.Pool(&trawl.Options{Store: s, Key: []string{"url"}, Changes: persistence.CSV[components.Record]("changes.csv")})
	require.ErrorContains(t, err, "listing changes")
	_, err = f.Pool(&trawl.Options{Store: jetstream.New("127.0.0.1:1", "a job", nil)})
	require.ErrorContains(t, err, "job name")
}
