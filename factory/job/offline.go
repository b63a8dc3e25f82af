package job

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trawl/trawl/internal/settings"
)

// LoadOffline is [Load] for a job that will only be replayed. It needs no
// environment variable that the login, headers, proxies, outputs or cluster
// name, and leaves out the values that lack theirs.
func LoadOffline(path string) (*Job, error) {
	j, err := Load(path)
	all, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return j, err
	}
	return j, errors.Join(slices.DeleteFunc(all.Unwrap(), func(err error) bool {
		at, ok := errors.AsType[*lineError](err)
		return ok && strings.HasSuffix(fmt.Sprint(at.err), " is not set") && onlineOnly(path, at.line)
	})...)
}

// onlineOnly reports whether a line of a job file belongs to a setting that a replay ignores.
func onlineOnly(path string, line int) bool {
	data, _ := os.ReadFile(path) // it was read a moment ago
	data, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	top, _ := parseYAML(strings.ReplaceAll(string(data), "\r\n", "\n"))
	var key string
	for _, pair := range top.items {
		if pair.line <= line {
			key = pair.key
		}
	}
	var online struct {
		Fetching
		Outputs
		State
		Sharing
	}
	plain := func(key string) string {
		return strings.TrimSuffix(strings.ToLower(strings.NewReplacer("-", "", "_", "", " ", "").Replace(key)), "s")
	}
	return slices.ContainsFunc(settings.Of(reflect.ValueOf(&online).Elem()), func(s settings.Setting) bool {
		return s.Key != "key" && plain(s.Key) == plain(key)
	})
}
