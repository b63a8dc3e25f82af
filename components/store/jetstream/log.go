package jetstream

import (
	"context"
	"errors"
	"time"

	js "github.com/nats-io/nats.go/jetstream"
)

var (
	errGone    = errors.New("the run was deleted or begun anew")
	errEnough  = errors.New("followed far enough")
	errStalled = errors.New("the consumer has stalled")
)

// follow calls apply with each of a run's entries, in order, until it fails.
// Whenever nothing comes for a while it reads on by a new consumer, which
// covers every way of losing one.
func (c *conn) follow(ctx context.Context, run *header, apply func(e *entry) error) error {
	for next := run.seq + 1; ; {
		err := c.consume(ctx, next, max(run.Lease/2, time.Second), func(msg js.Msg, seq uint64, at time.Time) error {
			if seq < next {
				return nil // a replica that is behind starts at its own end
			}
			next = seq + 1
			switch msg.Subject() {
			case c.subject("log.run"):
				return errGone
			case c.subject("log." + run.ID):
				e, err := c.readEntry(ctx, msg.Data())
				if err != nil {
					return err
				}
				e.seq, e.at = seq, at
				return apply(e)
			}
			return nil // from a worker of an earlier run
		})
		if errors.Is(err, errStalled) {
			err = c.verify(ctx, run)
		}
		if err != nil {
			return err
		}
	}
}

func (c *conn) consume(ctx context.Context, from uint64, quiet time.Duration, each func(js.Msg, uint64, time.Time) error) error {
	var consumer js.Consumer
	if err := c.retry(ctx, 0, func(ctx context.Context) (err error) {
		consumer, err = c.stream.CreateConsumer(ctx, js.ConsumerConfig{
			FilterSubject: c.subject("log.*"), DeliverPolicy: js.DeliverByStartSequencePolicy, OptStartSeq: from,
			AckPolicy: js.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: max(quiet, 5*time.Second),
		})
		return err
	}); err != nil {
		return err
	}
	messages, err := consumer.Messages(js.PullMaxBytes(8 << 20))
	if err != nil {
		return errStalled
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()
	for delivered := uint64(1); ; delivered++ {
		msg, err := messages.Next(js.NextMaxWait(quiet))
		if err != nil {
			return errStalled
		}
		meta, err := msg.Metadata()
		if err != nil || meta.Sequence.Consumer != delivered {
			return errStalled
		}
		if err := each(msg, meta.Sequence.Stream, meta.Timestamp); err != nil {
			return err
		}
	}
}

// readEntry decodes a message of the log.
func (c *conn) readEntry(ctx context.Context, data []byte) (*entry, error) {
	e, err := decodeEntry(data)
	if err != nil || e.kind != kindLarge {
		return e, err
	}
	if data, err = c.get(ctx, e.parts); err != nil {
		return nil, err
	}
	return decodeEntry(data)
}

// writeEntry appends e to a run's log, at least once.
func (c *conn) writeEntry(ctx context.Context, run *header, e *entry) (uint64, error) {
	data := e.encode()
	if len(data) > c.partSize() {
		parts, err := c.put(ctx, data)
		if err != nil {
			return 0, err
		}
		data = (&entry{kind: kindLarge, parts: parts}).encode()
	}
	return c.publish(ctx, "log."+run.ID, data, nil)
}
