package main

import (
	"cmp"
	"log/slog"
	"strings"
	"sync"

	"github.com/trawl/trawl/internal/lazy"
)

// flagOf maps each library option to the flag that fills it. An option is there
// with its package and without, as in "sender.Options.MaxBody" and "Options.MaxBody".
var flagOf = sync.OnceValue(func() map[string]string {
	flags := map[string]string{}
	for _, s := range allSettings() {
		if s.Flag == "" {
			continue
		}
		for _, option := range s.Options {
			short := packageName().ReplaceAllString(option, "")
			flags[option] = "--" + s.Flag
			flags[short] = cmp.Or(flags[short], flags[option])
		}
	}
	return flags
})

var (
	packageName = lazy.Regexp(`^[a-z]+\.`)
	// A message's words. Quoted text and URLs are one each, and so stay as they are.
	messageWord = lazy.Regexp(`"(\\.|[^"\\])*"|\S+://\S*|[\w./-]+`)
)

// withFlags rewrites an error or a warning of the library's, which names
// options, so that it names the flags that fill them.
func withFlags(message string) string {
	return messageWord().ReplaceAllStringFunc(message, func(word string) string {
		option := strings.TrimRight(word, ".")
		return cmp.Or(flagOf()[option], option) + word[len(option):]
	})
}

// logFlags applies withFlags to a log's texts and errors.
func logFlags(_ []string, a slog.Attr) slog.Attr {
	switch a.Value.Any().(type) {
	case string, error:
		a.Value = slog.StringValue(withFlags(a.Value.String()))
	}
	return a
}
