// Command cluster measures how a job scales with its workers, and what it costs
// the NATS server. The server and each worker are processes of their own, and
// everything listens on loopback.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"time"
)

func main() {
	hosts := flag.Int("hosts", 256, "hosts in the scaling crawl")
	pages := flag.Int("pages", 31, "pages on each")
	latency := flag.Duration("latency", 400*time.Millisecond, "of each answer")
	large := flag.Int("large", 200_000, "pages in the crawls that measure cost")
	flag.Parse()

	var err error
	switch flag.Arg(0) {
	case "":
		err = errors.Join(scaling(*hosts, *pages, *latency), cost(*large))
	case "scaling":
		err = scaling(*hosts, *pages, *latency)
	case "cost":
		err = cost(*large)
	case "child":
		err = runChild()
	default:
		err = errors.New("usage: cluster [flags] [scaling | cost]")
	}
	if err != nil {
		log.Fatal(err)
	}
}

// scaling times the same latency-bound crawl with one, two and four workers,
// from before the first starts until the last has exited.
func scaling(hosts, pages int, latency time.Duration) error {
	j := job{Pages: pages}
	site := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(latency)
		_, _ = io.WriteString(w, job{Pages: pages}.page(r.URL.Path))
	})}
	defer site.Close()
	for range hosts {
		l, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		go func() { _ = site.Serve(l) }()
		j.Seeds = append(j.Seeds, "http://"+l.Addr().String()+articles+"1")
	}

	fmt.Printf("%d hosts of %d pages, %s an answer\n", hosts, pages, latency)
	fmt.Println("workers  pages/s  speed-up  server CPU/page  disk/page")
	var alone time.Duration
	for _, workers := range []int{1, 2, 4} {
		m, err := measure(j, workers, hosts*pages)
		if err != nil {
			return err
		}
		if workers == 1 {
			alone = m.took
		}
		n := float64(hosts * pages)
		fmt.Printf("%7d  %7.0f  %8.2f  %12.0f µs  %7.0f B\n", workers, n/m.took.Seconds(), float64(alone)/float64(m.took),
			float64(m.serverCPU.Microseconds())/n, float64(m.server.Disk)/n)
	}
	return nil
}

// cost runs large jobs whose pages come from a function, so that the store is
// what takes the time. What the last costs beyond the first is due to its URLs.
func cost(pages int) error {
	fmt.Println("\ntwo workers; per page, but for the server's memory")
	fmt.Println("  hosts    pages  more URLs  pages/s  server CPU  disk  server memory  time to join  worker heap")
	for _, j := range []job{
		{Hosts: 100, Pages: pages / 100}, {Hosts: 1, Pages: pages}, {Hosts: pages, Pages: 1}, {Hosts: 100, Pages: pages / 100, Foreign: 10},
	} {
		m, err := measure(j, 2, j.Hosts*j.Pages)
		if err != nil {
			return err
		}
		n := float64(j.Hosts * j.Pages)
		fmt.Printf("%7d  %7.0f  %9d  %7.0f  %7.1f µs  %3.0f B  %9d MiB  %9.1f µs  %9.0f B\n", j.Hosts, n, j.Foreign, n/m.took.Seconds(),
			float64(m.serverCPU.Microseconds())/n, float64(m.server.Disk)/n, m.server.Memory>>20,
			float64(m.late.Joined.Microseconds())/n, float64(m.late.Heap)/n)
	}
	return nil
}

type measurement struct {
	took, serverCPU time.Duration
	server          serverReport
	late            workerReport // of one that joins at the end, and so reads the whole log
}

// measure runs a job on a new server. The server's CPU time includes its start,
// and serving the late worker.
func measure(j job, workers, want int) (m measurement, err error) {
	server, err := start(nil)
	if err != nil {
		return m, err
	}
	defer server.end()
	if err := server.out.Decode(&j.URL); err != nil {
		return m, err
	}
	began := time.Now()
	if _, err := runWorkers(j, workers, want); err != nil {
		return m, err
	}
	m.took = time.Since(began)
	if m.late, err = runWorkers(j, 1, want); err != nil {
		return m, err
	}
	_ = server.in.Close()
	if err := errors.Join(server.out.Decode(&m.server), server.Wait()); err != nil {
		return m, err
	}
	m.serverCPU = server.ProcessState.UserTime() + server.ProcessState.SystemTime()
	return m, nil
}

func runWorkers(j job, n, want int) (r workerReport, err error) {
	var workers []*child
	for range n {
		w, err := start(&j)
		if err != nil {
			return r, err
		}
		defer w.end()
		workers = append(workers, w)
	}
	for _, w := range workers {
		if err := errors.Join(w.out.Decode(&r), w.Wait()); err != nil {
			return r, err
		}
		if r.Items != want {
			return r, fmt.Errorf("the job has %d items, and should have %d", r.Items, want)
		}
	}
	return r, nil
}

func reply(v any) error { return json.NewEncoder(os.Stdout).Encode(v) }
