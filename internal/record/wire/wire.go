// Package wire holds the primitives of the stores' binary encodings.
package wire

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed reports bytes that were not written the way they are being read.
var ErrMalformed = errors.New("malformed stored data")

// Int appends n.
func Int[N ~int | ~int64 | ~uint8](b []byte, n N) []byte {
	if uint64(n) < 64 { // most are, and take one byte
		return append(b, byte(n)<<1)
	}
	return binary.AppendVarint(b, int64(n))
}

// Bool appends v.
func Bool(b []byte, v bool) []byte {
	if v {
		return Int(b, 1)
	}
	return Int(b, 0)
}

// Text appends s with its length.
func Text[S ~string | ~[]byte](b []byte, s S) []byte {
	return append(Int(b, len(s)), s...)
}

// Delta appends s as a prefix of base and a remainder.
func Delta(b []byte, s, base string) []byte {
	n := min(len(s), len(base))
	if s[:n] != base[:n] {
		for n = 0; s[n] == base[n]; {
			n++
		}
	}
	return Text(Int(b, n), s[n:])
}

// Strings appends a list.
func Strings(b []byte, list []string) []byte {
	b = Int(b, len(list))
	for _, s := range list {
		b = Text(b, s)
	}
	return b
}

// A Reader reads what the functions of the same names appended. After its
// first failure it gives zero values, so Err need only be checked at the end.
type Reader struct {
	rest []byte
	err  error
}

// NewReader returns a Reader of data.
func NewReader(data []byte) *Reader { return &Reader{rest: data} }

// More reports whether there is more to read.
func (r *Reader) More() bool { return len(r.rest) > 0 }

// Err returns ErrMalformed if a read has failed.
func (r *Reader) Err() error { return r.err }

// Fail marks the data as malformed.
func (r *Reader) Fail() { r.rest, r.err = nil, ErrMalformed }

// Int64 reads a number.
func (r *Reader) Int64() int64 {
	if len(r.rest) > 0 && r.rest[0]&0x81 == 0 { // one byte, and not negative
		n := int64(r.rest[0] >> 1)
		r.rest = r.rest[1:]
		return n
	}
	n, size := binary.Varint(r.rest)
	if size <= 0 {
		r.Fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// Int reads a number.
func (r *Reader) Int() int { return int(r.Int64()) }

// Bool reads a truth value.
func (r *Reader) Bool() bool { return r.Int64() != 0 }

// Count reads the length of a list whose elements take a byte or more each.
func (r *Reader) Count() int {
	n := r.Int64()
	if n < 0 || n > int64(len(r.rest)) {
		r.Fail()
		return 0
	}
	return int(n)
}

// Bytes reads a Text without copying it. An empty one is nil.
func (r *Reader) Bytes() []byte {
	n := r.Count()
	if n == 0 {
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// Text reads a string.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Delta reads a string that was appended with the same base.
func (r *Reader) Delta(base string) string {
	n := r.Int()
	if n < 0 || n > len(base) {
		r.Fail()
		return ""
	}
	rest := r.Bytes()
	if rest == nil {
		return base[:n]
	}
	return base[:n] + string(rest)
}

// Strings reads a list. An empty one is nil.
func (r *Reader) Strings() []string {
	var list []string
	for range r.Count() {
		list = append(list, r.Text())
	}
	return list
}
