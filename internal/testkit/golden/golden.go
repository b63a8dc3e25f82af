// Package golden compares items with a file of the ones expected.
package golden

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const format = 1

// ErrMismatch is in the chain of the error for items that are not as the file
// has them, or that have no file yet.
var ErrMismatch = errors.New("the items are not as recorded")

type document[T any] struct {
	Format int `json:"trawl_golden"`
	Items  []T `json:"items"`
}

// Write records items, in order, as indented JSON.
func Write[T any](path string, items []T) error {
	text, err := encode(items)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o666)
}

// Check compares items with those that Write recorded. A mismatch has a diff
// in its text: "-" for recorded lines and "+" for new ones.
func Check[T any](path string, items []T) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %s does not exist", ErrMismatch, path)
	} else if err != nil {
		return err
	}
	var recorded document[json.RawMessage]
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &recorded); err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	if recorded.Format != format {
		return fmt.Errorf("%s is not a golden file of format %d; record it again", path, format)
	}
	// Encoding both sides makes the file's own layout and line endings moot.
	want, err := encode(recorded.Items)
	if err != nil {
		return err
	}
	got, err := encode(items)
	if err != nil || got == want {
		return err
	}
	return fmt.Errorf("%w in %s (%d recorded, %d now):\n%s", ErrMismatch, path, len(recorded.Items), len(items),
		diff(strings.Split(want, "\n"), strings.Split(got, "\n")))
}

func encode[T any](items []T) (string, error) {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(document[T]{format, append([]T{}, items...)}); err != nil {
		return "", fmt.Errorf("encode items: %w", err)
	}
	return text.String(), nil
}
