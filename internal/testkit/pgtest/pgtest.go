// Package pgtest starts a real PostgreSQL server for a test.
package pgtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/trawl/trawl/internal/testkit/testenv"
)

// Password is in every URL, for tests that it does not leak.
const Password = "pgtest-s3cret"

// A Server is a running PostgreSQL.
type Server struct {
	bin, dir  string
	settings  []string
	port      int
	databases atomic.Int64

	process *os.Process
	ended   chan struct{}
	log     bytes.Buffer
}

// Start runs a server on loopback until the test ends. That takes a second or
// two, so subtests should share one. It skips the test if PostgreSQL is not
// installed. Each setting is NAME=VALUE.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	if binaries() == "" {
		testenv.Missing(t, "PostgreSQL")
	}
	s, err := Launch(append([]string{"fsync=off", "shared_buffers=32MB"}, settings...)...)
	check(t, err)
	t.Cleanup(s.Close)
	return s
}

// Launch is Start for a program, with PostgreSQL's own defaults.
func Launch(settings ...string) (*Server, error) {
	s := &Server{bin: binaries(), settings: settings}
	if s.bin == "" {
		return nil, errors.New("PostgreSQL is not installed")
	}
	// Not t.TempDir, whose parent another user cannot enter.
	var err error
	if s.dir, err = os.MkdirTemp("", "pgtest"); err != nil {
		return nil, err
	}
	if err = s.initialise(); err == nil {
		for range 3 { // the free port may be taken before the server binds it
			if s.port, err = freePort(); err == nil {
				err = s.run()
			}
			if err == nil {
				return s, nil
			}
		}
	}
	s.Close()
	return nil, err
}

func (s *Server) command(name string, args ...string) (*exec.Cmd, error) {
	cmd := exec.Command(filepath.Join(s.bin, name), append([]string{"-D", "data"}, args...)...)
	cmd.Dir = s.dir
	return cmd, unprivileged(cmd)
}

func (s *Server) initialise() error {
	if err := os.WriteFile(filepath.Join(s.dir, "password"), []byte(Password), 0o644); err != nil {
		return err
	}
	cmd, err := s.command("initdb", "-U", "trawl", "-A", "password", "--pwfile", "password", "-E", "UTF8", "--no-locale", "--no-sync")
	if err != nil {
		return err
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, out)
	}
	return nil
}

// run returns once the server is up, or has ended.
func (s *Server) run() error {
	args := []string{"-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", ""}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	cmd, err := s.command("postgres", args...)
	if err != nil {
		return err
	}
	cmd.Stderr = &s.log
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	s.process, s.ended = cmd.Process, ended
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		if s.exec("SELECT 1") == nil {
			return nil
		}
		select {
		case <-ended:
			deadline = time.Time{}
		case <-time.After(25 * time.Millisecond):
		}
	}
	s.stop(os.Interrupt)
	return fmt.Errorf("postgres did not start:\n%s", &s.log)
}

func (s *Server) stop(signal os.Signal) {
	if s.process == nil {
		return
	}
	if s.process.Signal(signal) != nil {
		_ = s.process.Kill()
	}
	<-s.ended
}

// Crash ends the server without a checkpoint, and starts it again after a pause.
func (s *Server) Crash(t testing.TB, pause time.Duration) {
	t.Helper()
	s.stop(syscall.SIGQUIT)
	time.Sleep(pause)
	check(t, s.run())
}

// Close stops the server and removes its files.
func (s *Server) Close() {
	s.stop(os.Interrupt)
	_ = os.RemoveAll(s.dir)
}

// PID returns the ID of the server's main process.
func (s *Server) PID() int { return s.process.Pid }

// URL creates an empty database, and returns its URL.
func (s *Server) URL(t testing.TB) string {
	t.Helper()
	url, err := s.NewDatabase()
	check(t, err)
	return url
}

// NewDatabase is URL for a program.
func (s *Server) NewDatabase() (url string, err error) {
	name := fmt.Sprintf("test%d", s.databases.Add(1))
	return s.url(name), s.exec("CREATE DATABASE " + name)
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

// binaries returns the folder of PostgreSQL's programs, or "".
func binaries() string {
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path)
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		return ""
	}
	return filepath.Dir(found[len(found)-1])
}

func freePort() (int, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port, nil
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("PostgreSQL for the test: %v", err)
	}
}
