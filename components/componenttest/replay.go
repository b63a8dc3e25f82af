package componenttest

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/testkit/golden"
	"github.com/trawl/trawl/internal/web/weburl"
)

const (
	updateVariable = "TRAWL_UPDATE"
	updateHint     = "to record, run the test with " + updateVariable + "=1"
)

func updating() bool {
	value := os.Getenv(updateVariable)
	return value != "" && value != "0" && value != "false"
}

// Replay returns a sender that answers from the fixtures in dir, which are the
// files of [sender.Cache], and makes no request. A missing one fails the test.
//
// With TRAWL_UPDATE=1 in the environment it first records each through live,
// or through sender.HTTP(nil) if live is nil. It opens and closes live itself.
func Replay(t testing.TB, dir string, live components.HTTPSender) components.HTTPSender {
	t.Helper()
	r := &replay{t: t, fixtures: sender.Cache(nil, dir, &sender.CacheOptions{Offline: true})}
	if updating() {
		if components.IsNil(live) {
			live = sender.HTTP(nil)
		}
		r.recorder = sender.Cache(live, dir, nil)
		all := components.LayersOf(r.recorder)
		if err := all.Check(); err != nil {
			t.Fatal(err)
		}
		if err := all.Open(t.Context()); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := all.Close(); err != nil {
				t.Error(err)
			}
		})
	}
	return r
}

type replay struct {
	t                  testing.TB
	fixtures, recorder *sender.CacheSender
}

// Offline tells a crawler whether it may do without pacing.
func (r *replay) Offline() bool { return r.recorder == nil }

func (r *replay) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	if r.recorder != nil {
		// What was recorded is then replayed, so that this run sees what later ones will.
		resp, err := r.recorder.Send(ctx, req)
		if err != nil {
			return nil, err
		}
		if stored, err := r.fixtures.Send(ctx, req); err == nil && stored.StatusCode == resp.StatusCode {
			return stored, nil
		}
		return resp, nil
	}
	resp, err := r.fixtures.Send(ctx, req)
	if errors.Is(err, sender.ErrNotCached) {
		r.t.Errorf("no fixture for %s: %v\n%s", weburl.Redact(req.URL), err, updateHint)
	}
	return resp, err
}

// Golden fails the test, with a diff, unless items are those in the JSON file
// at path, in the same order. With TRAWL_UPDATE=1 it writes the file instead.
func Golden[T any](t testing.TB, path string, items []T) {
	t.Helper()
	if updating() {
		if err := golden.Write(path, items); err != nil {
			t.Error(err)
		}
	} else if err := golden.Check(path, items); err != nil {
		t.Errorf("%v\n%s", err, updateHint)
	}
}
