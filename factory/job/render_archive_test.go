package job

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components/browser"
	"github.com/trawl/trawl/components/sender"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

func TestAJobThatRendersReadsOnlyARenderedArchive(t *testing.T) {
	if browser.Render(sender.HTTP(nil), nil).Check() != nil {
		testenv.Missing(t, "Chromium")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<body><b>sent</b><script>document.body.innerHTML = "<b>drawn</b>"</script>`)
	}))
	defer server.Close()
	dir := t.TempDir()
	plain, rendered := Path(filepath.Join(dir, "plain.warc")), Path(filepath.Join(dir, "rendered.warc"))

	j := &Job{Sources: Sources{URLs: []string{server.URL}}, Reading: Reading{Fields: []Field{{Name: "name", Selector: "b"}}}}
	run := func() string {
		var out bytes.Buffer
		r, err := j.Prepare(&Options{Stdout: &out})
		require.NoError(t, err)
		_, err = r.Run(t.Context())
		require.NoError(t, err)
		return out.String()
	}
	j.Archive = plain
	assert.JSONEq(t, `{"name": "sent"}`, run())
	j.Archive, j.Render, j.RenderTimeout = rendered, RenderAlways, new(Duration(2*time.Minute))
	assert.JSONEq(t, `{"name": "drawn"}`, run())

	server.Close()
	j.Input, j.Browser = rendered, filepath.Join(dir, "no-browser")
	assert.JSONEq(t, `{"name": "drawn"}`, run())

	j.Input = plain
	_, err := j.Prepare(nil)
	require.ErrorContains(t, err, "made without a browser")
	_, _, err = j.Fetch(t.Context(), server.URL, nil)
	require.ErrorContains(t, err, "made without a browser")
}
