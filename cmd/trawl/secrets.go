package main

import (
	"bytes"
	"io"

	"github.com/trawl/trawl/internal/web/secret"
)

// A secretHider passes on what is written to it, a line at a time, without the
// secrets in its URLs' queries.
type secretHider struct {
	out     io.Writer
	pending []byte
}

func (h *secretHider) Write(p []byte) (n int, err error) {
	end := bytes.LastIndexByte(p, '\n') + 1
	if end > 0 {
		h.pending = append(h.pending, p[:end]...)
		err = h.flush()
	}
	h.pending = append(h.pending, p[end:]...)
	return len(p), err
}

func (h *secretHider) flush() error {
	_, err := io.WriteString(h.out, secret.Hide(string(h.pending)))
	h.pending = h.pending[:0]
	return err
}
