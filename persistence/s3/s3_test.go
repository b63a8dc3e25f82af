package s3_test

import (
	"crypto/sha256"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/testkit/s3test"
	"github.com/trawl/trawl/persistence"
	"github.com/trawl/trawl/persistence/s3"
)

type tea struct {
	Name string `json:"name"`
}

const teasCSV = "name\nassam\nsencha\n"

func filled(t *testing.T, url string) *s3.Output[tea] {
	out := s3.New[tea](url, persistence.AsCSV(nil), nil)
	require.NoError(t, out.Open(t.Context()))
	require.NoError(t, out.Persist(t.Context(), []tea{{"forgotten"}}))
	require.NoError(t, out.Rewind(t.Context()))
	require.NoError(t, out.Persist(t.Context(), []tea{{"assam"}, {"sencha"}}))
	t.Cleanup(func() { assert.NoError(t, out.Close()) })
	return out
}

func assertFile(t *testing.T, want string, written []string) {
	require.Len(t, written, 1)
	data, err := os.ReadFile(written[0])
	require.NoError(t, err)
	assert.Equal(t, want, string(data))
}

func TestAnObjectAppearsAtCommit(t *testing.T) {
	server := s3test.Start(t)
	out := filled(t, "s3://bucket/a b/teas.csv")
	assert.Empty(t, server.Objects(t))
	require.NoError(t, out.Commit(t.Context()))
	assert.Equal(t, map[string]string{"a b/teas.csv": teasCSV}, server.Objects(t))
	assert.Equal(t, []string{"s3://bucket/a b/teas.csv"}, out.Written())
	left, err := os.ReadDir(os.TempDir())
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestTemplates(t *testing.T) {
	server := s3test.Start(t)
	for url, written := range map[string]string{"s3://bucket/x/{name}/t.csv": "s3://bucket/x/", "s3://bucket/y/all.zip/{name}.csv": "s3://bucket/y/all.zip"} {
		out := filled(t, url)
		require.NoError(t, out.Commit(t.Context()))
		assert.Equal(t, []string{written}, out.Written())
	}
	assert.Equal(t, []string{"x/assam/t.csv", "x/sencha/t.csv", "y/all.zip"}, slices.Sorted(maps.Keys(server.Objects(t))))
}

func TestTheHigherBatchesOfALongerRunAreRemoved(t *testing.T) {
	server := s3test.Start(t)
	out := s3.New[tea]("s3://bucket/x/{batch}.csv", persistence.AsCSV(nil), &s3.Options{Batch: 1})
	for _, teas := range [][]tea{{{"assam"}, {"sencha"}, {"oolong"}}, {{"matcha"}}} {
		require.NoError(t, out.Open(t.Context()))
		require.NoError(t, out.Persist(t.Context(), teas))
		require.NoError(t, out.Commit(t.Context()))
	}
	assert.Equal(t, map[string]string{"x/00001.csv": "name\nmatcha\n"}, server.Objects(t))
}

func TestObjectsNamedBySiteKeepTheSitesApart(t *testing.T) {
	s3test.Start(t)
	for url, want := range map[string]bool{"s3://bucket/{site}.csv": true, "s3://bucket/teas.csv": false} {
		out := s3.New[tea](url, persistence.AsCSV(nil), nil)
		require.NoError(t, out.Open(t.Context()))
		assert.Equal(t, want, out.BySite(), url)
		require.NoError(t, out.Close())
	}
}

func TestABadRunLeavesTheBucketAlone(t *testing.T) {
	server := s3test.Start(t)
	out := filled(t, "s3://bucket/teas.csv")
	require.NoError(t, out.Close())
	assert.Empty(t, server.Objects(t))
	assertFile(t, teasCSV, out.Written())
}

func TestAFailedUploadKeepsTheItems(t *testing.T) {
	server := s3test.Start(t)
	out := filled(t, "s3://bucket/teas.csv")
	server.Denies.Store(true)
	require.ErrorContains(t, out.Commit(t.Context()), "the items are in")
	assertFile(t, teasCSV, out.Written())
}

func TestWhatCannotWorkIsRefusedAtOpen(t *testing.T) {
	s3test.Start(t)
	open := func(url string) error { return s3.New[tea](url, persistence.AsCSV(nil), nil).Open(t.Context()) }
	for url, want := range map[string]string{
		"s3://bucket":             "not an object's URL",
		"s3://bucket/../a.csv":    "a part of the key",
		"s3://id:hush@bucket/a":   "no valid bucket name",
		"s3://absent/a.csv":       "bucket does not exist",
		"s3://bucket/{price}.csv": "price",
	} {
		err := open(url)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hush")
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	require.ErrorContains(t, open("s3://bucket/a.csv"), "set both")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	require.ErrorContains(t, open("s3://bucket/a.csv"), "no AWS credentials")
}

func TestAProfileGivesTheCredentialsAndTheRegion(t *testing.T) {
	server := s3test.Start(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	t.Setenv("AWS_PROFILE", "work")
	config := "[default]\nregion = us-west-1\n[profile work]\nregion = eu-north-1\n"
	keys := "[work]\r\naws_access_key_id = work-id\r\naws_secret_access_key = work-secret\r\n"
	require.NoError(t, os.WriteFile(os.Getenv("AWS_CONFIG_FILE"), []byte(config), 0o600))
	require.NoError(t, os.WriteFile(os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), []byte(keys), 0o600))
	require.NoError(t, filled(t, "s3://bucket/teas.csv").Commit(t.Context()))
	assert.Regexp(t, `Credential=work-id/\d+/eu-north-1/s3/`, *server.Authorization.Load())
}

func TestALargeObjectIsUploadedInParts(t *testing.T) {
	server := s3test.Start(t)
	name := strings.Repeat("tea", 6<<20)
	out := s3.New[tea]("s3://bucket/teas.csv", persistence.AsCSV(nil), nil)
	require.NoError(t, out.Persist(t.Context(), []tea{{name}}))
	require.NoError(t, out.Commit(t.Context()))
	assert.Equal(t, sha256.Sum256([]byte("name\n"+name+"\n")), sha256.Sum256([]byte(server.Objects(t)["teas.csv"])))
}
