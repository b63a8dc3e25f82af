package sqlite

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/klauspost/compress/s2"
)

// minCompressed is the size from which a blob is compressed, which then costs
// less than writing it whole.
const minCompressed = 1 << 10

// packBlob returns data as a column named data holds it, and may overwrite it.
// It appends a checksum, since SQLite does not notice damage to a value. The
// checksum is inverted if the data is compressed.
func (d *db) packBlob(data []byte) []byte {
	if len(data) >= minCompressed {
		compressed := s2.Encode(d.scratch[:cap(d.scratch)], data)
		if len(data) <= 2*maxItemRow {
			d.scratch = compressed
		}
		if len(compressed) < len(data) {
			data = append(data[:0], compressed...)
			return binary.LittleEndian.AppendUint32(data, ^crc32.ChecksumIEEE(data))
		}
	}
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// checkBlob takes the checksum off a blob, and fails if it is wrong.
func (d *db) checkBlob(blob []byte) (data []byte, compressed bool) {
	if len(blob) >= crc32.Size {
		data = blob[:len(blob)-crc32.Size]
		sum := crc32.ChecksumIEEE(data)
		switch binary.LittleEndian.Uint32(blob[len(data):]) {
		case sum:
			return data, false
		case ^sum:
			return data, true
		}
	}
	d.fail(errDamaged)
	return nil, false
}

// unpackBlob undoes packBlob. The result may be a part of blob.
func (d *db) unpackBlob(blob []byte) []byte {
	data, compressed := d.checkBlob(blob)
	if !compressed {
		return data
	}
	data, err := s2.Decode(nil, data)
	if err != nil {
		d.fail(errDamaged)
	}
	return data
}
