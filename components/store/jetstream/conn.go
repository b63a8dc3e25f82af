package jetstream

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	js "github.com/nats-io/nats.go/jetstream"
)

const (
	// format is the version of all that a job's stream holds.
	format    = "1"
	formatKey = "trawl.format"

	attemptTime = 2 * time.Second // for one request, beside the time that its size takes
	settling    = 5 * time.Second // for every server to learn of a new stream
	patience    = 5 * time.Minute // with a server that has gone away
)

// ErrNoJob says that the cluster has no job of that name.
var ErrNoJob = errors.New("there is no such job")

// A conn is a connection to one job's stream, whose subjects are
//
//	trawl.JOB.log.run      the header of the current run
//	trawl.JOB.log.RUN      the run's entries
//	trawl.JOB.status.RUN   its latest totals
//	trawl.JOB.part         pieces of values that entries refer to by sequence
type conn struct {
	nc     *nats.Conn
	js     js.JetStream
	stream js.Stream
	found  time.Time // when the stream was
	job    string
	where  string          // the job and its servers, for errors
	caller context.Context // once it ends, nothing waits long for the server
}

func (c *conn) streamName() string         { return "trawl_" + c.job }
func (c *conn) subject(rest string) string { return "trawl." + c.job + "." + rest }

func (c *conn) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.where, err)
}

// connect finds the job's stream, or if create is set, makes it.
func (s *Store) connect(ctx context.Context, create bool) (*conn, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	servers, _ := s.servers()
	c := &conn{job: s.job, where: fmt.Sprintf("job %s at %s", s.job, servers), caller: ctx}
	opts := []nats.Option{
		nats.Name("trawl " + s.job), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond),
		nats.PingInterval(2 * time.Second), nats.MaxPingsOutstanding(3), nats.FlusherTimeout(10 * time.Second),
		nats.ReconnectBufSize(-1), // retry sends again what is still wanted
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // the default prints
	}
	if s.opts.Credentials != "" {
		opts = append(opts, nats.UserCredentials(s.opts.Credentials))
	}
	if s.opts.TLS != nil {
		opts = append(opts, nats.Secure(s.opts.TLS))
	}
	var err error
	if c.nc, err = nats.Connect(s.url, opts...); errors.Is(err, nats.ErrNoServers) {
		return nil, c.wrap(errors.New("no NATS server answers; check the address, or start one with nats-server -js"))
	} else if err != nil {
		return nil, c.wrap(fmt.Errorf("connect: %w", err))
	}
	if c.js, err = js.New(c.nc); err == nil {
		err = c.findStream(ctx, create, s.opts.Replicas)
	}
	if err != nil {
		c.nc.Close()
		return nil, c.wrap(err)
	}
	return c, nil
}

func (c *conn) findStream(ctx context.Context, create bool, replicas int) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 30*time.Second, errors.New("JetStream does not answer; are most of the cluster's servers up?"))
	defer cancel()
	err := c.retry(ctx, 0, func(ctx context.Context) (err error) {
		if c.stream, err = c.js.Stream(ctx, c.streamName()); create && errors.Is(err, js.ErrStreamNotFound) {
			c.stream, err = c.js.CreateStream(ctx, js.StreamConfig{
				Name: c.streamName(), Subjects: []string{c.subject(">")}, Replicas: replicas,
				Storage: js.FileStorage, AllowRollup: true, Metadata: map[string]string{formatKey: format},
			})
		}
		if enabled, _ := c.nc.ConnectedServerJetStream(); !enabled && errors.Is(err, nats.ErrNoResponders) {
			return js.ErrJetStreamNotEnabled
		}
		return err
	})
	switch {
	case errors.Is(err, js.ErrJetStreamNotEnabled), errors.Is(err, js.ErrJetStreamNotEnabledForAccount):
		return errors.New("the server has no JetStream for this user; start it with nats-server -js")
	case errors.Is(err, js.ErrStreamNotFound):
		return ErrNoJob
	case err != nil:
		return err
	}
	switch found := c.stream.CachedInfo().Config.Metadata[formatKey]; found {
	case format:
		c.found = time.Now()
		return nil
	case "":
		return fmt.Errorf("the stream %s is not trawl's; use another job name", c.streamName())
	default:
		return fmt.Errorf("it is stored in format %q, and this trawl reads only format %s", found, format)
	}
}

// retry makes a request that moves about size bytes, until it has an answer
// that waiting would not change.
func (c *conn) retry(ctx context.Context, size int, request func(context.Context) error) error {
	began := time.Now()
	for wait := 20 * time.Millisecond; ; wait = min(2*wait, 250*time.Millisecond) {
		attempt, cancel := context.WithTimeout(ctx, attemptTime+time.Duration(size)*10*time.Microsecond)
		err := request(attempt)
		cancel()
		switch {
		case ctx.Err() != nil && err != nil:
			return context.Cause(ctx)
		case errors.Is(err, js.ErrStreamNotFound) && time.Since(c.found) < settling:
		case !transient(err):
			return err
		case time.Since(began) > patience || c.caller.Err() != nil && time.Since(began) > attemptTime:
			return fmt.Errorf("no answer for %s: %w", time.Since(began).Round(time.Second), err)
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// transient reports the errors of a lost connection or a change of leader.
func transient(err error) bool {
	if api, ok := errors.AsType[*js.APIError](err); ok {
		const unavailable, tooManyRequests, streamOffline, notLeader = 10008, 10167, 10118, 10009
		return slices.Contains([]js.ErrorCode{unavailable, tooManyRequests, streamOffline, notLeader}, api.ErrorCode)
	}
	return slices.ContainsFunc([]error{
		context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders, js.ErrNoStreamResponse,
		nats.ErrReconnectBufExceeded, nats.ErrConnectionReconnecting, nats.ErrDisconnected,
	}, func(known error) bool { return errors.Is(err, known) })
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// publish stores a message at least once, and returns the sequence of a copy.
func (c *conn) publish(ctx context.Context, subject string, data []byte, header nats.Header, opts ...js.PublishOpt) (seq uint64, err error) {
	err = c.retry(ctx, len(data), func(ctx context.Context) error {
		ack, err := c.js.PublishMsg(ctx, &nats.Msg{Subject: c.subject(subject), Data: data, Header: header}, opts...)
		if err == nil {
			seq = ack.Sequence
		}
		return err
	})
	return seq, err
}

// outraced reports whether a publish failed because the sequence that it expected had passed.
func outraced(err error) bool {
	const wrongSequence, writeInProcess = 10071, 10164
	api, ok := errors.AsType[*js.APIError](err)
	return ok && (api.ErrorCode == wrongSequence || api.ErrorCode == writeInProcess)
}

// last returns a subject's last message, or an empty one. The stream allows no
// direct reads, so the answer is its leader's, and never stale.
func (c *conn) last(ctx context.Context, subject string) (msg *js.RawStreamMsg, err error) {
	err = c.retry(ctx, 0, func(ctx context.Context) (err error) {
		if msg, err = c.stream.GetLastMsgForSubject(ctx, c.subject(subject)); errors.Is(err, js.ErrMsgNotFound) {
			msg, err = &js.RawStreamMsg{}, nil
		}
		return err
	})
	return msg, err
}

// partSize leaves room for the base64 in which the server sends a message back.
func (c *conn) partSize() int { return int(min(c.nc.MaxPayload(), 1<<20) / 2) }

// put stores a value of any size, and returns the sequences of its parts.
func (c *conn) put(ctx context.Context, value []byte) (parts []uint64, err error) {
	for part := range slices.Chunk(value, c.partSize()) {
		seq, err := c.publish(ctx, "part", part, nil)
		if err != nil {
			return nil, err
		}
		parts = append(parts, seq)
	}
	return parts, nil
}

// get undoes put.
func (c *conn) get(ctx context.Context, parts []uint64) (value []byte, err error) {
	for _, seq := range parts {
		if err := c.retry(ctx, c.partSize(), func(ctx context.Context) error {
			msg, err := c.stream.GetMsg(ctx, seq)
			if err == nil {
				value = append(value, msg.Data...)
			}
			return err
		}); errors.Is(err, js.ErrMsgNotFound) || errors.Is(err, js.ErrStreamNotFound) {
			return nil, errGone
		} else if err != nil {
			return nil, err
		}
	}
	return value, nil
}
