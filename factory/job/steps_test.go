package job

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func loadSteps(t *testing.T, text string) (*Job, error) {
	path := filepath.Join(t.TempDir(), "job.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return Load(path)
}

func TestBadStepsAreRefusedWithTheirLine(t *testing.T) {
	for steps, want := range map[string]string{
		"- fill: a":               "2: steps: fill and select take a selector, and need their text",
		"- click: a\n  wait: b":   "2: steps: a step is one of",
		"- wait: a\n- press: Ent": `3: steps: the step (press): no key is named "Ent"`,
		"- clik: a":               "did you mean click?",
		"- click: #go":            "put the whole value in quotes",
		"- click: a\n  with: b":   "with is only for",
	} {
		_, err := loadSteps(t, "steps:\n"+steps)
		assert.ErrorContains(t, err, want)
	}
}

func TestAPrintedJobKeepsItsStepsAndHidesWhatALoginFills(t *testing.T) {
	j, err := loadSteps(t, "steps:\n- fill: input\n  with: ''\n- select: select\n  with: 007\nlogin:\n  url: https://a.test/\n  steps:\n  - fill: input\n    with: sesame\n  - press: Enter")
	require.NoError(t, err)
	text := j.YAML()
	assert.NotContains(t, text, "sesame")
	t.Setenv("TRAWL_WITH", "sesame")
	again, err := loadSteps(t, text)
	require.NoError(t, err)
	assert.Equal(t, j.Fetching, again.Fetching)
	assert.Equal(t, RenderAlways, j.effectiveRendering().Render)
}
