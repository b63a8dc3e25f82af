// Package s3test runs an S3 service on loopback for a test.
package s3test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/stretchr/testify/require"
)

// Bucket is the name of the server's one bucket.
const Bucket = "bucket"

// A Server keeps its objects in memory.
type Server struct {
	URL           string
	Denies        atomic.Bool            // answer everything with 403
	Authorization atomic.Pointer[string] // of the last request
	backend       *s3mem.Backend
}

// Start starts a server, and makes it all that the AWS environment variables and
// files know of. The test also gets a temporary folder of its own.
func Start(t *testing.T) *Server {
	s := &Server{backend: s3mem.New()}
	require.NoError(t, s.backend.CreateBucket(Bucket))
	service := gofakes3.New(s.backend).Server()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Authorization.Store(new(r.Header.Get("Authorization")))
		if s.Denies.Load() {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		service.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL

	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	dir := t.TempDir()
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(dir, "config"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(dir, "credentials"))
	t.Setenv("AWS_ENDPOINT_URL", s.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", "test-id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "test-secret")
	t.Setenv("TMPDIR", t.TempDir())
	return s
}

// Objects returns the bucket's contents by key.
func (s *Server) Objects(t *testing.T) map[string]string {
	list, err := s.backend.ListBucket(Bucket, nil, gofakes3.ListBucketPage{})
	require.NoError(t, err)
	objects := map[string]string{}
	for _, entry := range list.Contents {
		object, err := s.backend.GetObject(Bucket, entry.Key, nil)
		require.NoError(t, err)
		data, err := io.ReadAll(object.Contents)
		require.NoError(t, err)
		objects[entry.Key] = string(data)
	}
	return objects
}
