package content

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"
)

// Limits on reading one PDF.
const (
	pdfTimeout = time.Minute
	maxPDFText = 64 << 20
)

// pdfReaders admits one pdftotext for each core.
var pdfReaders = sync.OnceValue(func() chan struct{} { return make(chan struct{}, runtime.GOMAXPROCS(0)) })

// isPDF goes by the body, since servers give PDFs all sorts of types, and
// error pages the type of the PDF that was asked for.
func isPDF(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(body, "\ufeff \t\r\n"), []byte("%PDF-"))
}

// pdfText returns a PDF's text, with a blank line between its pages.
func pdfText(ctx context.Context, pdf []byte) (string, error) {
	select {
	case pdfReaders() <- struct{}{}:
		defer func() { <-pdfReaders() }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, pdfTimeout, fmt.Errorf("pdftotext took more than %v to read the PDF", pdfTimeout))
	defer cancel()

	text, complaints := &boundedBuffer{room: maxPDFText}, &boundedBuffer{room: maxPDFText}
	cmd := exec.CommandContext(ctx, "pdftotext", "-enc", "UTF-8", "-eol", "unix", "-", "-")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(pdf), text, complaints
	switch err := cmd.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("the page is a PDF, and pdftotext is not installed; install poppler-utils (poppler in Homebrew) to read its text")
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case text.room < 0:
		return "", fmt.Errorf("the PDF has more than %d MiB of text", maxPDFText>>20)
	case err != nil:
		first, _, _ := strings.Cut(complaints.text.String(), "\n")
		return "", fmt.Errorf("pdftotext cannot read the PDF: %.200q: %w", first, err)
	}

	var pages []string
	for page := range strings.SplitSeq(text.text.String(), "\f") {
		if page = strings.TrimSpace(page); page != "" {
			pages = append(pages, page)
		}
	}
	if pages == nil {
		return "", errors.New("the PDF holds no text; it may be a scan, which needs OCR")
	}
	return strings.ToValidUTF8(strings.Join(pages, "\n\n"), "\ufffd"), nil
}

// A boundedBuffer fails once it is given more than it has room for.
type boundedBuffer struct {
	text strings.Builder
	room int
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	b.room -= len(p)
	if b.room < 0 {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(p)
}
