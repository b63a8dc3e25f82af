package job_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/factory/job"
)

func TestAPrintedJobHidesTheKeysThatMessagesHide(t *testing.T) {
	for _, name := range []string{"access_key", "subscription-key", "appid", "jwt", "sig", "X-Amz-Credential", "PHPSESSID"} {
		j := &job.Job{Sources: job.Sources{URLs: []string{"https://api.test/?sortkey=price&" + name + "=hunter2"}}}
		text, secrets := j.YAMLWithSecrets()
		assert.NotContains(t, text, "hunter2", name)
		assert.Contains(t, text, "sortkey=price", name)
		assert.Len(t, secrets, 1, name)
	}
}
