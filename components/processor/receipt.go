package processor

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/trawl/trawl/internal/web/reuse"
)

// A receipt says which file a URL was saved as, and how to ask whether it has
// changed. One that is lost or unreadable only costs fetching the file again.
type receipt struct {
	File       string
	Validators reuse.Validators
	Variant    string
	Run        string // the last that fetched or confirmed the file
}

func (f *folder) receiptPath(name fileName) string {
	return filepath.Join(f.dir, ".trawl-receipts", name.stem+".json")
}

// readReceipt returns the zero receipt unless the folder has the file.
func (f *folder) readReceipt(name fileName) receipt {
	var r receipt
	data, err := os.ReadFile(f.receiptPath(name))
	if err != nil || json.Unmarshal(data, &r) != nil || r.File != filepath.Base(r.File) {
		return receipt{}
	}
	if _, err := os.Stat(filepath.Join(f.dir, r.File)); err != nil {
		return receipt{}
	}
	return r
}

func (f *folder) writeReceipt(name fileName, r receipt) error {
	r.Run = f.run
	data, err := json.Marshal(r)
	path := f.receiptPath(name)
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666))
}
