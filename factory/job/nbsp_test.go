package job_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/factory/job"
)

func TestANoBreakSpaceThatBreaksTheYAMLIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job.yaml")
	require.NoError(t, os.WriteFile(path, []byte("urls: https://shop.test/\neach:\u00a0article\nfollow: a.next\n"), 0o600))
	_, err := job.Load(path)
	assert.ErrorContains(t, err, "job.yaml:2: this line has a no-break space")
}
