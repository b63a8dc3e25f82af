package page

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/trawl/trawl/internal/testkit/testenv"
)

func TestHTML5libEncodingCases(t *testing.T) {
	cases := 0
	for _, name := range []string{"tests1.dat", "tests2.dat", "test-yahoo-jp.dat"} {
		data, err := os.ReadFile(testenv.Data(t, "encoding", name))
		require.NoError(t, err)
		for _, c := range strings.Split(string(data), "#data\n")[1:] {
			body, label, _ := strings.Cut(c, "\n#encoding\n")
			// The set expects windows-1252 of a page that declares nothing, as is
			// ours for one that is not valid UTF-8.
			enc, _ := sniff(body, "text/html", false)
			got, _ := htmlindex.Name(enc)
			want, _ := htmlindex.Name(byLabel(label))
			assert.Equal(t, want, got, "%.300q", body)
			cases++
		}
	}
	assert.Equal(t, 82, cases)
}
