package sqlite

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/klauspost/compress/s2"
)

// seal readies data, which it may overwrite, for the file. It appends a checksum,
// since SQLite keeps none of the data in its pages. Long data is compressed, which
// costs less than writing it, and has its checksum inverted to say so.
func (d *db) seal(data []byte) []byte {
	const shortest = 1 << 10
	if len(data) >= shortest {
		packed := s2.Encode(d.scratch[:cap(d.scratch)], data)
		if len(data) <= 2*maxItemRow {
			d.scratch = packed
		}
		if len(packed) < len(data) {
			return binary.LittleEndian.AppendUint32(append(data[:0], packed...), ^crc32.ChecksumIEEE(packed))
		}
	}
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// check takes the checksum off a sealed blob, and fails if it is wrong.
func (d *db) check(sealed []byte) (data []byte, packed bool) {
	if n := len(sealed) - crc32.Size; n >= 0 {
		if got, want := binary.LittleEndian.Uint32(sealed[n:]), crc32.ChecksumIEEE(sealed[:n]); got == want || got == ^want {
			return sealed[:n], got != want
		}
	}
	d.fail(errDamaged)
	return nil, false
}

func (d *db) unseal(sealed []byte) []byte {
	data, packed := d.check(sealed)
	if !packed {
		return data
	}
	data, err := s2.Decode(nil, data)
	if err != nil {
		d.fail(errDamaged)
	}
	return data
}
