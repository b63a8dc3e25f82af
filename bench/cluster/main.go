// Cluster measures workers that share a job. It starts PostgreSQL with its
// default settings, sites on loopback, and each worker as a process. It needs Linux.
//
//	go run ./cluster                            about six minutes
//	go run ./cluster -pages 100000 -seconds 5   about two
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/bench/pgserver"
	"github.com/trawl/trawl/components/store/postgres"
)

func main() {
	var err error
	if settings := os.Getenv(workerVariable); settings != "" {
		err = work(settings)
	} else {
		err = run()
	}
	if err != nil {
		log.Fatal(err)
	}
}

type bench struct {
	server         *pgserver.Server
	pages, seconds int
	profiles       string // a folder, or ""
	jobs           int
}

func run() (err error) {
	b := &bench{}
	flag.IntVar(&b.pages, "pages", 1_000_000, "the pages of the large jobs")
	flag.IntVar(&b.seconds, "seconds", 10, "how long to count pages for each speed")
	only := flag.String("only", "hosts,site,speed,size,seeds,takeover", "the measurements to make")
	flag.StringVar(&b.profiles, "profile", "", "write the workers' CPU profiles to this folder, and list the server's slowest statements")
	flag.Parse()
	var settings []string
	if b.profiles != "" {
		settings = append(settings, "shared_preload_libraries=pg_stat_statements")
	}
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt)
	defer cancel()
	if b.server, err = pgserver.Start(settings...); err != nil {
		return err
	}
	defer b.server.Close()
	wanted := strings.Split(*only, ",")

	takeover := make(chan error, 1)
	if slices.Contains(wanted, "takeover") {
		go func() { takeover <- b.takeover(ctx) }() // it only waits
	} else {
		takeover <- nil
	}
	for _, m := range []struct {
		name    string
		measure func(context.Context) error
	}{{"hosts", b.manyHosts}, {"site", b.oneSite}, {"speed", b.speed}, {"size", b.size}, {"seeds", b.manySeeds}} {
		if !slices.Contains(wanted, m.name) {
			continue
		}
		if err := m.measure(ctx); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
	}
	pgserver.PrintLoad()
	return <-takeover
}

func (b *bench) manyHosts(ctx context.Context) error {
	return b.speedUp(ctx, "256 hosts, 400 ms an answer, default settings", 256, 400*time.Millisecond, job{})
}

func (b *bench) oneSite(ctx context.Context) error {
	return b.speedUp(ctx, "1 host, 200 ms an answer, 64 at once on it, 16 at once in a worker", 1, 200*time.Millisecond,
		job{Concurrency: 16, PerHost: 64, Delay: trawl.None})
}

func (b *bench) speedUp(ctx context.Context, title string, hosts int, latency time.Duration, j job) error {
	one, err := b.rate(ctx, hosts, latency, j, 1)
	if err != nil {
		return err
	}
	four, err := b.rate(ctx, hosts, latency, j, 4)
	fmt.Printf("%s: 1 worker %.0f pages/s, 4 workers %.0f, %.2f times\n", title, one.perSecond, four.perSecond, four.perSecond/one.perSecond)
	fmt.Printf("  with 4, CPU a page: %s in the server, %s in the workers\n", four.serverCPU, four.workerCPU)
	return err
}

func (b *bench) speed(ctx context.Context) error {
	r, err := b.rate(ctx, 16, 0, job{Delay: trawl.None}, 2)
	fmt.Printf("16 hosts that answer at once, no delay: 2 workers %.0f pages/s\n", r.perSecond)
	fmt.Printf("  CPU a page: %s in the server, %s in the workers\n", r.serverCPU, r.workerCPU)
	return err
}

type rate struct {
	perSecond            float64
	serverCPU, workerCPU time.Duration // for each page, start included
}

// rate counts the pages that endless sites answer in a few seconds, once every worker is under way.
func (b *bench) rate(ctx context.Context, hosts int, latency time.Duration, j job, n int) (r rate, err error) {
	s := serve(hosts, latency)
	defer s.close()
	b.jobs++
	j.Database, j.Name, j.Seeds = b.server.URL, fmt.Sprint("rate", b.jobs), s.seeds
	j.Profiles = b.profiles
	cpu := b.server.CPU()
	workers := make([]*worker, n)
	for i := range workers {
		if workers[i], err = j.start(ctx); err != nil {
			return r, err
		}
	}
	for _, w := range workers {
		if _, err := w.next(); err != nil {
			return r, err
		}
	}
	// The robots.txt files and the first pages, with their many links, are not counted.
	for s.begun.Load() < int64(hosts) && ctx.Err() == nil {
		time.Sleep(100 * time.Millisecond)
	}
	time.Sleep(3 * time.Second)
	began, before := time.Now(), s.pages.Load()
	var seconds []int64
	for last := before; len(seconds) < b.seconds; last += seconds[len(seconds)-1] {
		time.Sleep(time.Second)
		seconds = append(seconds, s.pages.Load()-last)
	}
	r.perSecond = float64(s.pages.Load()-before) / time.Since(began).Seconds()
	if b.profiles != "" {
		fmt.Println("    pages in each second:", seconds)
	}
	r.workerCPU, err = stop(workers...)
	r.workerCPU, r.serverCPU = perPage(r.workerCPU, s.pages.Load()), perPage(b.server.CPU()-cpu, s.pages.Load())
	return r, errors.Join(err, b.printStatements(ctx, s.pages.Load()))
}

func perPage(cpu time.Duration, pages int64) time.Duration {
	return (cpu / time.Duration(max(pages, 1))).Round(time.Microsecond)
}

// size grows a large job from links.
func (b *bench) size(ctx context.Context) error {
	j := job{Name: "size"}
	for host := range 100 {
		j.Seeds = append(j.Seeds, fmt.Sprintf("http://host%d.test/0", host))
	}
	if err := b.large(ctx, "100 hosts answered by a function", j); err != nil {
		return err
	}
	return b.printDisk(ctx, postgres.New(b.server.URL, j.Name, nil).Schema())
}

// manySeeds makes a large job of a list of seeds.
func (b *bench) manySeeds(ctx context.Context) error {
	return b.large(ctx, "the same, with every page a seed", job{Name: "seeds", ListedSeeds: 2 * b.pages})
}

// large has one worker do a large job, and another join it at the end.
func (b *bench) large(ctx context.Context, title string, j job) error {
	j.Database, j.Profiles = b.server.URL, b.profiles
	j.Offline, j.Delay = true, trawl.None
	// What is in flight varies, so each size has several samples, up to 4% past it.
	const samples = 5
	for _, size := range []int{b.pages / 10, b.pages} {
		for i := range samples {
			j.Marks = append(j.Marks, size+size*i/100)
		}
	}
	began, cpu := time.Now(), b.server.CPU()
	first, err := j.start(ctx)
	if err != nil {
		return err
	}
	all := make([]sample, 1+len(j.Marks))
	for i := range all {
		if all[i], err = first.next(); err != nil {
			return err
		}
	}
	done := int64(all[len(all)-1].Done)
	fmt.Printf("%s, 1 worker: %.0f pages/s, %s of the server's CPU a page\n",
		title, float64(done)/time.Since(began).Seconds(), perPage(b.server.CPU()-cpu, done))
	for ofSize := range slices.Chunk(all[1:], samples) {
		slices.SortFunc(ofSize, func(a, b sample) int { return cmp.Compare(a.Heap, b.Heap) })
		s := ofSize[samples/2]
		fmt.Printf("  at %d pages the worker has %.1f MB of live heap, and holds %.0f MB\n", s.Done, float64(s.Heap)/1e6, float64(s.Held)/1e6)
	}

	began, j.Marks = time.Now(), nil
	second, err := j.start(ctx)
	if err != nil {
		return err
	}
	if _, err := second.next(); err != nil {
		return err
	}
	fmt.Printf("  a second worker has committed its first page %s after its start\n", time.Since(began).Round(time.Millisecond))
	_, err = stop(first, second)
	return errors.Join(err, b.printStatements(ctx, done))
}

func (b *bench) printDisk(ctx context.Context, schema string) error {
	sizes, err := b.lines(ctx, `SELECT tablename || ' ' || pg_total_relation_size(schemaname || '.' || tablename) / (SELECT count(*) FROM `+schema+`.items)
		FROM pg_tables WHERE schemaname = $1 AND tablename IN ('seen', 'queue', 'outcomes', 'items') ORDER BY tablename`, schema)
	fmt.Println("  bytes on disk for each page:", strings.Join(sizes, ", "))
	return err
}

// takeover kills the worker that is fetching a page, and waits for the other to ask for it.
func (b *bench) takeover(ctx context.Context) error {
	asked := make(chan string, 2)
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/0" {
			asked <- r.UserAgent()
			<-r.Context().Done()
		}
	}))
	defer site.Close()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	j := job{Database: b.server.URL, Name: "takeover", Seeds: []string{site.URL + "/0"}}
	workers := map[string]*worker{}
	for range 2 {
		w, err := j.start(ctx)
		if err != nil {
			return err
		}
		workers[fmt.Sprint(w.Process.Pid)] = w
	}
	next := func() *worker {
		select {
		case pid := <-asked:
			return workers[pid]
		case <-ctx.Done():
			return nil
		}
	}
	victim := next()
	if victim == nil {
		return errors.New("no worker asked for the page")
	}
	time.Sleep(2 * time.Second) // for the other to join
	killed := time.Now()
	_ = victim.Process.Kill()
	_ = victim.Wait()
	survivor := next()
	if survivor == nil {
		return errors.New("the killed worker's page was not taken over")
	}
	fmt.Printf("a killed worker's page was taken over after %s\n", time.Since(killed).Round(time.Second))
	_, err := stop(survivor)
	return err
}
