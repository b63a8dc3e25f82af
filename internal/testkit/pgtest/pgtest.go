// Package pgtest starts a real PostgreSQL server for a test.
package pgtest

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/trawl/trawl/internal/testkit/testenv"
)

// Password is in every URL, for tests that it does not leak.
const Password = "pgtest-s3cret"

// A Server is a running PostgreSQL.
type Server struct {
	port      int
	databases atomic.Int64
}

// Start runs a server on loopback until the test ends. That takes a second or
// two, so subtests should share one. It skips the test if PostgreSQL is not
// installed.
func Start(t testing.TB) *Server {
	t.Helper()
	bin := binaries(t)
	// Not t.TempDir, whose parent another user cannot enter.
	dir, err := os.MkdirTemp("", "pgtest")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	data, password := filepath.Join(dir, "data"), filepath.Join(dir, "password")
	check(t, os.WriteFile(password, []byte(Password), 0o644))
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, name), args...)
		cmd.Dir = dir
		check(t, unprivileged(cmd))
		return cmd
	}
	if out, err := command("initdb", "-D", data, "-U", "trawl", "-A", "password", "--pwfile", password,
		"-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	var log bytes.Buffer
	for range 3 { // the free port may be taken before the server binds it
		s := &Server{port: freePort(t)}
		cmd := command("postgres", "-D", data, "-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", "", "-F", "-c", "shared_buffers=32MB")
		cmd.Stderr = &log
		if s.run(t, cmd) {
			return s
		}
	}
	t.Fatalf("postgres did not start:\n%s", &log)
	return nil
}

// run reports whether the server came up. If not, it has ended.
func (s *Server) run(t testing.TB, cmd *exec.Cmd) bool {
	check(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	stop := func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill()
		}
		<-ended
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		if s.exec("SELECT 1") == nil {
			t.Cleanup(stop)
			return true
		}
		select {
		case <-ended:
			return false
		case <-time.After(25 * time.Millisecond):
		}
	}
	stop()
	return false
}

// URL creates an empty database, and returns its URL.
func (s *Server) URL(t testing.TB) string {
	t.Helper()
	name := fmt.Sprintf("test%d", s.databases.Add(1))
	check(t, s.exec("CREATE DATABASE "+name))
	return s.url(name)
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://trawl:%s@127.0.0.1:%d/%s?sslmode=disable", Password, s.port, database)
}

func (s *Server) exec(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

func binaries(t testing.TB) string {
	t.Helper()
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path)
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		testenv.Missing(t, "PostgreSQL")
	}
	return filepath.Dir(found[len(found)-1])
}

func freePort(t testing.TB) int {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("PostgreSQL for the test: %v", err)
	}
}
