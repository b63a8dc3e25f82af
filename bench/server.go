package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
)

// A site returns the whole response for a request's target. It may build that
// in buf.
type site func(target string, buf []byte) []byte

// The pages have validators, as a static server's do: keeping them costs trawl's
// store some time, and the peers none.
const pageHead = "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n" +
	"Last-Modified: Mon, 06 Jan 2025 10:00:00 GMT\r\n"

var (
	notFound = []byte("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
	tooMany  = []byte("HTTP/1.1 429 Too Many Requests\r\nRetry-After: 1\r\nContent-Length: 0\r\n\r\n")
)

// respond appends a page's response to buf. Each of headers ends in CRLF.
func respond(buf []byte, headers string, body []byte) []byte {
	buf = append(append(append(buf, pageHead...), headers...), "Content-Length: "...)
	return append(append(strconv.AppendInt(buf, int64(len(body)), 10), "\r\n\r\n"...), body...)
}

// fixed serves responses that were made beforehand.
func fixed(responses map[string][]byte) site {
	return func(target string, _ []byte) []byte {
		if response, ok := responses[target]; ok {
			return response
		}
		return notFound
	}
}

// A stage holds the servers of one work. They speak just enough HTTP/1.1 for a
// GET, so as to leave the cores to the contestants.
type stage struct {
	dir     string
	closers []io.Closer
}

func (s *stage) close() {
	for _, c := range s.closers {
		c.Close()
	}
}

// serve starts a site on a loopback address, and returns its URL.
func (s *stage) serve(ip string, answer site) (string, error) {
	l, err := net.Listen("tcp", ip+":0")
	if err != nil {
		return "", err
	}
	s.accept(l, answer)
	return "http://" + l.Addr().String(), nil
}

func (s *stage) certFile() string { return filepath.Join(s.dir, "cert.pem") }

// serveTLS is like serve, and writes the certificate to trust to certFile.
func (s *stage) serveTLS(answer site) (string, error) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	l, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: lender.TLS.Certificates})
	if err != nil {
		return "", err
	}
	s.accept(l, answer)
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})
	return "https://" + l.Addr().String(), os.WriteFile(s.certFile(), cert, 0o600)
}

// refuse returns the URL of a dead host. A connection that outlives the listener
// keeps the port from being given to anyone else.
func (s *stage) refuse(ip string) (string, error) {
	l, err := net.Listen("tcp", ip+":0")
	if err != nil {
		return "", err
	}
	defer l.Close()
	near, err := net.Dial("tcp", l.Addr().String())
	if err != nil {
		return "", err
	}
	far, err := l.Accept()
	if err != nil {
		return "", errors.Join(err, near.Close())
	}
	s.closers = append(s.closers, near, far)
	return fmt.Sprint("http://", l.Addr()), nil
}

func (s *stage) accept(l net.Listener, answer site) {
	s.closers = append(s.closers, l)
	go func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			go converse(conn, answer)
		}
	}()
}

func converse(conn net.Conn, answer site) {
	defer conn.Close()
	in, buf := bufio.NewReaderSize(conn, 16<<10), make([]byte, 0, 4<<10)
	for {
		line, err := in.ReadSlice('\n')
		_, line, _ = bytes.Cut(line, []byte(" "))
		line, _, _ = bytes.Cut(line, []byte(" "))
		target := string(line)
		for err == nil && string(line) != "\r\n" {
			line, err = in.ReadSlice('\n')
		}
		if err == nil {
			_, err = conn.Write(answer(target, buf))
		}
		if err != nil {
			return
		}
	}
}
