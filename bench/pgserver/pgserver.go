// Package pgserver gives a benchmark a PostgreSQL server of its own, with the
// default settings, and tells what it costs. It needs Linux.
package pgserver

import (
	"fmt"
	"os"
	"runtime/pprof"
	"strconv"
	"strings"
	"time"

	"github.com/trawl/trawl/internal/testkit/pgtest"
)

// A Server is a running PostgreSQL with one empty database.
type Server struct {
	URL     string
	process *pgtest.Server
}

// Start starts a server on loopback. The caller closes it. Each setting is NAME=VALUE.
func Start(settings ...string) (*Server, error) {
	process, err := pgtest.Launch(settings...)
	if err != nil {
		return nil, err
	}
	url, err := process.NewDatabase()
	if err != nil {
		process.Close()
		return nil, err
	}
	return &Server{URL: url, process: process}, nil
}

// Close stops the server and removes its files.
func (s *Server) Close() { s.process.Close() }

// CPU returns the CPU time of the server's processes, living or not.
func (s *Server) CPU() (total time.Duration) {
	const tick = 10 * time.Millisecond
	pid := strconv.Itoa(s.process.PID())
	children, _ := os.ReadFile("/proc/" + pid + "/task/" + pid + "/children")
	for _, each := range append(strings.Fields(string(children)), pid) {
		stat, err := os.ReadFile("/proc/" + each + "/stat")
		if err != nil {
			continue
		}
		_, rest, _ := strings.Cut(string(stat), ") ")
		for _, field := range strings.Fields(rest)[11:15] { // user and system, its own and its ended children's
			ticks, _ := strconv.Atoi(field)
			total += time.Duration(ticks) * tick
		}
	}
	return total
}

// PrintLoad prints the machine's load, which says how far the times can be trusted.
func PrintLoad() {
	load, _ := os.ReadFile("/proc/loadavg")
	fmt.Printf("load average: %.14s\n", load)
}

// Profile writes this process's CPU profile to a file, until stop is called.
func Profile(path string) (stop func(), err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		_ = file.Close()
	}, pprof.StartCPUProfile(file)
}
