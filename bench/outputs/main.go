// Outputs times a million rows into PostgreSQL, beside psql's \copy of the same
// rows, and into SQLite. It starts PostgreSQL with its default settings, and
// needs Linux and psql.
//
//	go run ./outputs   about four minutes
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/trawl/trawl/bench/pgserver"
	"github.com/trawl/trawl/internal/engine/store"
	"github.com/trawl/trawl/internal/record/codec"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

type bench struct {
	server        *pgserver.Server
	folder        string
	codec         codec.Codec[product]
	pages         []store.Recorded
	batch, rounds int
}

func run() (err error) {
	b := &bench{}
	rows := flag.Int("rows", 1_000_000, "how many rows to write")
	flag.IntVar(&b.batch, "batch", 0, "Options.BatchSize; 0 leaves it to the engine")
	only := flag.String("only", "postgres,sqlite", "the databases to measure")
	profile := flag.String("cpuprofile", "", "write this process's CPU profile to a file")
	flag.IntVar(&b.rounds, "rounds", 5, "how often to measure each, for the median")
	flag.Parse()

	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt)
	defer cancel()
	if b.folder, err = os.MkdirTemp("", "outputs"); err != nil {
		return err
	}
	defer os.RemoveAll(b.folder)
	if b.server, err = pgserver.Start(); err != nil {
		return err
	}
	defer b.server.Close()
	if err := b.makePages(*rows); err != nil {
		return err
	}
	if *profile != "" {
		stop, err := pgserver.Profile(*profile)
		if err != nil {
			return err
		}
		defer stop()
	}

	defer pgserver.PrintLoad()
	fmt.Printf("| %d rows | Seconds | Ratio | CPU: client | server |\n|---|--:|--:|--:|--:|\n", *rows)
	if strings.Contains(*only, "postgres") {
		if err := b.postgres(ctx); err != nil {
			return err
		}
	}
	if strings.Contains(*only, "sqlite") {
		return b.sqlite(ctx)
	}
	return nil
}

// A cost is what one load of all the rows took.
type cost struct{ wall, clientCPU, serverCPU time.Duration }

// A load is a way to write all the rows. Only write is timed.
type load struct {
	name           string
	prepare, write func() error
	count          func() (rows int, err error)
}

// compare has the loads take turns, so that a change in the machine's speed falls on
// them all. It prints each one's median cost, and its time as a multiple of the first's.
func (b *bench) compare(loads ...load) error {
	costs := make([][]cost, len(loads))
	for range max(b.rounds, 1) {
		for i, l := range loads {
			c, err := b.measure(l)
			if err != nil {
				return fmt.Errorf("%s: %w", l.name, err)
			}
			costs[i] = append(costs[i], c)
		}
	}
	base := median(costs[0])
	for i, l := range loads {
		c := median(costs[i])
		fmt.Printf("| %s | %.2f | %.2f | %.2f | %.2f |\n",
			l.name, c.wall.Seconds(), c.wall.Seconds()/base.wall.Seconds(), c.clientCPU.Seconds(), c.serverCPU.Seconds())
	}
	return nil
}

func median(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	return costs[len(costs)/2]
}

func (b *bench) measure(l load) (cost, error) {
	if err := l.prepare(); err != nil {
		return cost{}, err
	}
	syscall.Sync() // so that no load pays for the writes of the one before
	began, client, server := time.Now(), ownCPU(), b.server.CPU()
	if err := l.write(); err != nil {
		return cost{}, err
	}
	c := cost{time.Since(began), ownCPU() - client, b.server.CPU() - server}
	rows, err := l.count()
	if err == nil && rows != len(b.pages) {
		err = fmt.Errorf("the table has %d rows, not %d", rows, len(b.pages))
	}
	return c, err
}

// ownCPU returns the CPU time of this process and its ended children, such as psql.
func ownCPU() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // it fails only for another who
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}
