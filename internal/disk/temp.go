package disk

import "os"

// A Temp is a temporary file. Where an open file can be removed, not even a kill
// leaves it behind.
type Temp struct{ *os.File }

// NewTemp creates a file whose name says what it is for.
func NewTemp(purpose string) (*Temp, error) {
	file, err := os.CreateTemp("", "trawl-"+purpose+"-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // Windows refuses, and Remove does it
	return &Temp{file}, nil
}

// Remove closes the file and removes it. It does nothing to a nil Temp.
func (t *Temp) Remove() {
	if t != nil {
		t.Close()
		os.Remove(t.Name())
	}
}
