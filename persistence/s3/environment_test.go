package s3

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl/internal/testkit/s3test"
)

// The client is made and never used, so that a wrong endpoint is not asked.
func TestTheConfigFileGivesTheEndpoint(t *testing.T) {
	server := s3test.Start(t)
	t.Setenv("AWS_ENDPOINT_URL", "")
	for _, config := range []string{
		"[default]\nendpoint_url = " + server.URL + "/\n",
		"[default]\nservices = own\n\n[services own]\ns3 =\n  endpoint_url = " + server.URL + "\n",
	} {
		require.NoError(t, os.WriteFile(os.Getenv("AWS_CONFIG_FILE"), []byte(config), 0o600))
		client, err := clientFromEnvironment()
		require.NoError(t, err)
		assert.Equal(t, server.URL, client.EndpointURL().String())
	}
}
