// Package fault sorts the errors of an exchange by what can be done about them.
package fault

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/crawl"
)

// A Kind is a class of errors, and the reason that the report counts them by.
type Kind string

// The kinds, beside the reasons of refusals.
const (
	NoSuchHost  Kind = "no such host"
	Unreachable Kind = "unreachable"
	TLS         Kind = "TLS"
	Timeout     Kind = "timeout"
	Cut         Kind = "connection cut"
	Rejected    Kind = "rejected answer"
	Proxy       Kind = "proxy" // no proxy could be reached, which says nothing of the host
	Malformed   Kind = "malformed answer"
	Local       Kind = "local limit" // this machine has no handle or buffer left, which says nothing of the host
	Other       Kind = "send error"
)

// Of classifies err.
func Of(err error) Kind {
	if r, ok := errors.AsType[*crawl.Refusal](err); ok {
		return Kind(r.Reason)
	}
	if isLocal(err) {
		return Local
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		return NoSuchHost
	}
	op, isOp := errors.AsType[*net.OpError](err)
	slow, isNet := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, components.ErrRetry):
		return Rejected
	case isOp && op.Op == "dial", is[*net.DNSError](err):
		return Unreachable
	case isOp && op.Op == "remote error", errors.Is(err, http.ErrSchemeMismatch),
		is[*tls.CertificateVerificationError](err), is[tls.RecordHeaderError](err):
		return TLS
	case errors.Is(err, context.DeadlineExceeded), isNet && slow.Timeout():
		return Timeout
	case isOp, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return Cut
	case mentions(err, malformedSigns):
		return Malformed
	case mentions(err, cutSigns):
		return Cut
	}
	return Other
}

// Transient reports whether another attempt might succeed.
func (k Kind) Transient() bool {
	return k == Unreachable || k == Timeout || k == Cut || k == Rejected || k == Proxy || k == Local
}

// IsRepeatable reports whether req may be sent again after a fault, by when it may have taken effect.
func IsRepeatable(req *components.Request) bool {
	return req.Idempotent || req.Method != http.MethodPost && req.Method != http.MethodPatch
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// isLocal goes by the text too, which is all that a DNS error keeps of its cause.
func isLocal(err error) bool {
	if errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOBUFS) {
		return true
	}
	return is[*net.DNSError](err) && strings.Contains(err.Error(), syscall.EMFILE.Error())
}

// These are in the errors whose types net/http keeps to itself.
var (
	malformedSigns = []string{
		"malformed HTTP", "malformed MIME header", "transfer encoding", "bad Content-Length", "empty Content-Length",
		"multiple Content-Length", "bad trailer key", "chunked encoding", "chunk length", "chunked line",
	}
	cutSigns = []string{"stream error", "GOAWAY", "connection lost", "server closed", "connection broken", "connection reset"}
)

func mentions(err error, signs []string) bool {
	text := err.Error()
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}
