package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/trawl/trawl/internal/engine/store"
)

// A stream is one job in stream format 1. Its subjects are
//
//	trawl.JOB.log.run   the header of the latest run
//	trawl.JOB.log.RUN   that run's entries
//	trawl.JOB.part      pieces of values, which entries refer to by sequence
type stream struct {
	conn   *nats.Conn
	js     jetstream.Stream
	prefix string
	header header
}

// A header begins a run.
type header struct {
	ID                      string
	Name, Version, ItemType string
	CountSites              bool
	Terms                   struct{ MaxPages, MaxPagesPerSite int64 }
	Lease                   time.Duration
	// Last is the last good run, of which only the totals were kept.
	Last *struct {
		Name  string
		Tally json.RawMessage
	}

	seq uint64
}

func (h *header) job() store.Job {
	return store.Job{Name: h.Name, Version: h.Version, ItemType: h.ItemType, CountSites: h.CountSites, Rewritten: true}
}

func openStream(ctx context.Context, address, job string, opts []nats.Option) (*stream, error) {
	conn, err := nats.Connect(address, opts...)
	if _, malformed := errors.AsType[*url.Error](err); malformed { // its text has the password
		return nil, errors.New("the URL must be like nats://user:password@host:4222, with any punctuation in the password percent-encoded")
	}
	if err != nil {
		return nil, fmt.Errorf("connect: %w", err)
	}
	s := &stream{conn: conn, prefix: "trawl." + job + "."}
	if err := s.find(ctx, job); err != nil {
		conn.Close()
		return nil, fmt.Errorf("job %s: %w", job, err)
	}
	return s, nil
}

func (s *stream) find(ctx context.Context, job string) error {
	js, err := jetstream.New(s.conn, jetstream.WithDefaultTimeout(time.Minute))
	if err != nil {
		return err
	}
	s.js, err = js.Stream(ctx, "trawl_"+job)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return errors.New("the server has no such job")
	}
	if err != nil {
		return err
	}
	if format := s.js.CachedInfo().Config.Metadata["trawl.format"]; format != "1" {
		return fmt.Errorf("its stream has the format %q, not trawl's format 1", format)
	}
	msg, err := s.js.GetLastMsgForSubject(ctx, s.prefix+"log.run")
	if err != nil {
		return fmt.Errorf("find its run: %w", err)
	}
	s.header.seq = msg.Sequence
	return json.Unmarshal(msg.Data, &s.header)
}

// eachEntry calls apply with the run's entries, in order.
func (s *stream) eachEntry(ctx context.Context, apply func(*entry) error) error {
	for seq := s.header.seq; ; {
		msg, err := s.js.GetMsg(ctx, seq+1, jetstream.WithGetMsgSubject(s.prefix+"log."+s.header.ID))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		seq = msg.Sequence
		e, err := s.readEntry(ctx, msg.Data)
		if err == nil {
			e.at = msg.Time
			err = apply(e)
		}
		if err != nil {
			return fmt.Errorf("message %d: %w", seq, err)
		}
	}
}

func (s *stream) readEntry(ctx context.Context, data []byte) (*entry, error) {
	e, err := decodeEntry(data)
	if err != nil || e.kind != kindLarge {
		return e, err
	}
	if data, err = s.value(ctx, e.parts); err != nil {
		return nil, err
	}
	return decodeEntry(data)
}

// value joins the parts of a value.
func (s *stream) value(ctx context.Context, parts []uint64) (value []byte, err error) {
	for _, seq := range parts {
		msg, err := s.js.GetMsg(ctx, seq)
		if err != nil {
			return nil, err
		}
		value = append(value, msg.Data...)
	}
	return value, nil
}

// changed reports whether anything was written since the stream was opened.
func (s *stream) changed(ctx context.Context) (bool, error) {
	before := s.js.CachedInfo().State.LastSeq
	info, err := s.js.Info(ctx)
	return err == nil && info.State.LastSeq != before, err
}
