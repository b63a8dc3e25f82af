package wire_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/record/wire"
)

// Stored runs hold varints, whichever path wrote or reads them.
func TestIntsAreVarints(t *testing.T) {
	for n := int64(-300); n <= 300; n++ {
		data := wire.Int(nil, n)
		require.Equal(t, binary.AppendVarint(nil, n), data)
		r := wire.NewReader(data)
		require.Equal(t, n, r.Int64())
		require.False(t, r.More())
	}
}
