package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"
)

// A screen is what standard output and standard error share when they are a
// terminal. Its last line may be a status, which stays below all other text.
type screen struct {
	mu     sync.Mutex
	status string    // as it is drawn, or ""
	on     io.Writer // where the status is drawn
}

// A terminal is a writer to a screen. It passes whole lines, and spells out
// the characters that the terminal would obey, in a way that leaves JSON valid.
type terminal struct {
	screen  *screen
	file    *os.File
	escapes bool   // it understands escape sequences
	partial []byte // a line that has yet to end
}

// guard returns w as a terminal, if it is one.
func (s *screen) guard(w io.Writer) io.Writer {
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return &terminal{screen: s, file: f, escapes: os.Getenv("TERM") != "dumb" && enableEscapes(f)}
	}
	return w
}

func (t *terminal) Write(p []byte) (int, error) {
	t.screen.mu.Lock()
	defer t.screen.mu.Unlock()
	end := bytes.LastIndexByte(p, '\n') + 1
	var err error
	if end > 0 {
		err = t.put(escapeControls(string(t.partial) + string(p[:end])))
		t.partial = t.partial[:0]
	}
	t.partial = append(t.partial, p[end:]...)
	return len(p), err
}

// put writes lines as they are. The caller holds the lock.
func (t *terminal) put(lines string) error {
	if t.screen.status != "" {
		fmt.Fprint(t.screen.on, "\r"+eraseBelow)
		defer fmt.Fprint(t.screen.on, t.screen.status)
	}
	_, err := t.file.WriteString(lines)
	return err
}

// eraseBelow also takes the rows that a status was folded into by a resize.
const eraseBelow = "\x1b[J"

// setStatus replaces the status; an empty one clears it. The cursor stays at its start.
func (t *terminal) setStatus(line string) {
	t.screen.mu.Lock()
	defer t.screen.mu.Unlock()
	drawn := "\r" + line + eraseBelow + "\r"
	if line != "" || t.screen.status != "" {
		fmt.Fprint(t.file, drawn)
	}
	t.screen.status, t.screen.on = drawn, t.file
	if line == "" {
		t.screen.status = ""
	}
}

func (t *terminal) width() int {
	if width, _, err := term.GetSize(int(t.file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// endLine ends the last line, if w is a terminal that holds one back.
func endLine(w io.Writer) {
	if t, ok := w.(*terminal); ok && len(t.partial) > 0 {
		fmt.Fprintln(t)
	}
}

func escapeControls(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") { // a stray byte becomes U+FFFD
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// A style is a terminal's code for a colour or a weight.
type style string

const (
	unstyled style = ""
	bold     style = "1"
	faint    style = "2"
	red      style = "31"
	green    style = "32"
)

func (t *terminal) paint(s style, text string) string {
	if s == unstyled || !t.escapes || os.Getenv("NO_COLOR") != "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// say writes one line, which may hold scraped text, in a style if w is a terminal.
func say(w io.Writer, s style, format string, args ...any) {
	line := printable(fmt.Sprintf(format, args...))
	t, ok := w.(*terminal)
	if !ok {
		fmt.Fprintln(w, line)
		return
	}
	t.screen.mu.Lock()
	defer t.screen.mu.Unlock()
	_ = t.put(t.paint(s, line) + "\n") // there is nowhere left to report it
}
