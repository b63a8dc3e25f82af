package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"github.com/trawl/trawl/internal/web/weburl"
)

// A prompt reads typed lines, with editing and history.
type prompt struct {
	keys      *os.File
	screen    *terminal
	cooked    *term.State
	editor    *term.Terminal
	history   *history
	cancelled bool // Ctrl-C was pressed
}

// newPrompt returns nil unless both ends are a terminal.
func newPrompt(in io.Reader, out io.Writer) *prompt {
	keys, isFile := in.(*os.File)
	screen, isTerminal := out.(*terminal)
	if !isFile || !isTerminal || !screen.escapes {
		return nil
	}
	cooked, err := term.GetState(int(keys.Fd()))
	if err != nil {
		return nil
	}
	return &prompt{keys: keys, screen: screen, cooked: cooked, history: openHistory()}
}

// close puts the terminal back as it was. Between lines it is so already, and
// Ctrl-C can stop a slow page.
func (p *prompt) close() { _ = term.Restore(int(p.keys.Fd()), p.cooked) } // it fails if the terminal is gone

func (p *prompt) readLine(each string) (string, error) {
	if _, err := term.MakeRaw(int(p.keys.Fd())); err != nil {
		return "", err
	}
	defer p.close()
	if p.editor == nil {
		p.editor = term.NewTerminal(p, "")
		p.editor.History = p.history
	}
	label := "trawl"
	if each != "" {
		label += " " + shorten(printable(each), 24)
	}
	p.editor.SetPrompt(p.screen.paint(bold, label+">") + " ")
	p.resize()
	line, err := p.editor.ReadLine()
	if errors.Is(err, io.EOF) {
		fmt.Fprint(p, "\r\n")
		if p.cancelled { // the editor takes it for the end of the input
			p.editor, p.cancelled, err = nil, false, nil
		}
	}
	return line, err
}

func (p *prompt) resize() { _ = p.editor.SetSize(p.screen.width(), 24) } // the height is not used

func (p *prompt) Read(keys []byte) (int, error) {
	n, err := p.keys.Read(keys)
	p.cancelled = bytes.IndexByte(keys[:n], 3) >= 0
	p.resize()
	return n, err
}

func (p *prompt) Write(text []byte) (int, error) { return p.screen.file.Write(text) }

const maxHistory = 1000

// A history is the lines of this session and earlier ones. If its file cannot
// be used it lasts for the session, which is no reason to stop.
type history struct {
	path  string
	lines []string
}

func openHistory() *history {
	dir, err := os.UserCacheDir()
	if err != nil || os.MkdirAll(filepath.Join(dir, "trawl"), 0o700) != nil {
		return &history{}
	}
	h := &history{path: filepath.Join(dir, "trawl", "history.v1")}
	data, _ := os.ReadFile(h.path)
	h.lines = strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	if len(h.lines) > 2*maxHistory {
		h.lines = h.lines[len(h.lines)-maxHistory:]
		_ = os.WriteFile(h.path, []byte(strings.Join(h.lines, "\n")+"\n"), 0o600)
	}
	return h
}

func (h *history) Len() int        { return len(h.lines) }
func (h *history) At(i int) string { return h.lines[len(h.lines)-1-i] }

func (h *history) Add(line string) {
	if line = strings.TrimSpace(line); line == "" || h.Len() > 0 && h.At(0) == line {
		return
	}
	h.lines = append(h.lines, line)
	if url, ok := strings.CutPrefix(line, "open "); ok {
		line = "open " + weburl.Redact(unquote(strings.TrimSpace(url)))
	}
	if f, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		fmt.Fprintln(f, line)
		f.Close()
	}
}
