package sender

import (
	"context"
	"errors"

	"github.com/trawl/trawl/components"
)

// Wrap returns a sender that has around make each exchange. around gets a copy
// of the request, which it may change, and calls next to send it. The crawler
// still finds inner's optional methods, and knows the page by its own URL.
func Wrap(inner components.HTTPSender,
	around func(ctx context.Context, req *components.Request, next components.HTTPSender) (*components.Response, error),
) components.HTTPSender {
	return &wrapper{inner, around}
}

type wrapper struct {
	inner  components.HTTPSender
	around func(context.Context, *components.Request, components.HTTPSender) (*components.Response, error)
}

func (w *wrapper) Unwrap() components.HTTPSender { return w.inner }

func (w *wrapper) Check() error {
	if components.IsNil(w.inner) || w.around == nil {
		return errors.New("sender.Wrap needs a sender and a function")
	}
	return nil
}

func (w *wrapper) Send(ctx context.Context, req *components.Request) (*components.Response, error) {
	if err := w.Check(); err != nil {
		return nil, err
	}
	return w.around(ctx, req.Clone(), w.inner)
}
