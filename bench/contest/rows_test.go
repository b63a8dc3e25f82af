package contest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRowsThatDifferDisAgree(t *testing.T) {
	require.NoError(t, Agree([]string{"a", "b"}, []string{"a", "b"}))
	require.ErrorContains(t, Agree([]string{"a", "b"}, []string{"a"}), `[] against ["b"]`)
	require.ErrorContains(t, Agree([]string{"a", "b"}, []string{"a", "a"}), `["a"] against ["b"]`)
}
