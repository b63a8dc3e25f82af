package componenttest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/componenttest"
)

const teaURL = "https://shop.test/tea"

// complaints is a test that collects its errors rather than failing.
type complaints struct {
	testing.TB
	text string
}

func (c *complaints) Errorf(format string, args ...any) { c.text += fmt.Sprintf(format, args...) }

func TestReplayRecordsOnUpdateAndIsOfflineOtherwise(t *testing.T) {
	dir, req := t.TempDir(), &components.Request{URL: teaURL}
	items := filepath.Join(dir, "items.json")
	live := componenttest.NewSender().On(teaURL, componenttest.Page("<h1>Sencha</h1>"))

	t.Setenv("TRAWL_UPDATE", "1")
	recorded, err := componenttest.Replay(t, dir, live).Send(t.Context(), req)
	require.NoError(t, err)
	componenttest.Golden(t, items, []string{"Sencha"})

	t.Setenv("TRAWL_UPDATE", "")
	replayed, err := componenttest.Replay(t, dir, live).Send(t.Context(), req)
	require.NoError(t, err)
	assert.Equal(t, recorded, replayed)
	assert.Equal(t, "<h1>Sencha</h1>", replayed.Text())
	componenttest.Golden(t, items, []string{"Sencha"})

	failing := &complaints{TB: t}
	_, err = componenttest.Replay(failing, dir, live).Send(t.Context(), &components.Request{URL: teaURL + "/2"})
	require.Error(t, err)
	componenttest.Golden(failing, items, []string{"Matcha"})
	assert.Regexp(t, `(?s)no fixture for \S+/tea/2.*TRAWL_UPDATE=1.*- +"Sencha"\n\+ +"Matcha"`, failing.text)
	assert.Equal(t, []string{teaURL}, live.URLs())
}

func TestSenderFollowsItsScript(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cut := errors.New("cut")
		s := componenttest.NewSender().On(teaURL, componenttest.Fail(cut), componenttest.Answer{Delay: time.Hour}, componenttest.Redirect("/new"))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		for _, want := range []error{cut, context.DeadlineExceeded} {
			_, err := s.Send(ctx, &components.Request{URL: teaURL})
			require.ErrorIs(t, err, want)
		}
		for url, want := range map[string]int{teaURL: 302, teaURL + "/2": 404} {
			for range 2 {
				resp, err := s.Send(t.Context(), &components.Request{URL: url})
				require.NoError(t, err)
				assert.Equal(t, want, resp.StatusCode)
			}
		}
		assert.Len(t, s.Requests(), 6)
	})
}

func TestResponseFromFileIsTypedByItsName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stock.json")
	require.NoError(t, os.WriteFile(path, []byte("[1]"), 0o600))
	resp := componenttest.ResponseFromFile(t, teaURL, path)
	assert.Equal(t, []string{"[1]", "application/json", teaURL}, []string{resp.Text(), resp.Header.Get("Content-Type"), resp.Request.URL})
}
