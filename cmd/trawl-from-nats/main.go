// Trawl-from-nats copies a job that trawl kept on a NATS server into a store's
// file, which trawl can report on, export and resume. It changes nothing on
// the server.
//
//	trawl-from-nats nats://user:password@10.0.0.1:4222 news news.trawl
//
// It is a module of its own, so that trawl does not depend on NATS.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/nats-io/nats.go"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "trawl-from-nats:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("trawl-from-nats", flag.ContinueOnError)
	flags.SetOutput(out)
	flags.Usage = func() {
		fmt.Fprintln(out, "Usage: trawl-from-nats [flags] URL JOB FILE")
		flags.PrintDefaults()
	}
	creds := flags.String("cluster-creds", "", "the `FILE` of NATS credentials")
	ca := flags.String("cluster-ca", "", "the `FILE` of the authority that signed the server's certificate")
	cert := flags.String("cluster-cert", "", "the `FILE` that holds a client certificate and its key")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() != 3 {
		flags.Usage()
		return errors.New("give the server's URL, the job's name and the file to make")
	}
	var opts []nats.Option
	if *creds != "" {
		opts = append(opts, nats.UserCredentials(*creds))
	}
	if *ca != "" {
		opts = append(opts, nats.RootCAs(*ca))
	}
	if *cert != "" {
		opts = append(opts, nats.ClientCert(*cert, *cert))
	}

	path := flags.Arg(2)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is there already; name a new file", path)
	}
	s, err := openStream(ctx, flags.Arg(0), flags.Arg(1), opts)
	if err != nil {
		return err
	}
	defer s.conn.Close()

	// The file gets its name only when it is whole.
	scratch, err := os.MkdirTemp(filepath.Dir(path), ".trawl-from-nats-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	partial := filepath.Join(scratch, "job.trawl")
	tally, err := copyJob(ctx, s, partial)
	if err != nil {
		return err
	}
	if err := os.Rename(partial, path); err != nil {
		return err
	}
	fmt.Fprintf(out, "Wrote %s: %d pages done, %d queued, %d items.\n", path, tally.Done, tally.Queued, tally.Items)
	return nil
}
