package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPrintedJobHoldsNoSecret(t *testing.T) {
	for args, want := range map[string]string{
		"http://me:hush@127.0.0.1/a@b":              "http://me:${TRAWL_URLS_PASSWORD}@127.0.0.1/a@b",
		"http://me:hush/hush@127.0.0.1/":            "http://me:${TRAWL_URLS_PASSWORD}@127.0.0.1/",
		"http://hush@127.0.0.1/":                    "http://${TRAWL_URLS_PASSWORD}@127.0.0.1/",
		"http://127.0.0.1:81/@me":                   "http://127.0.0.1:81/@me",
		"--proxy me:hush@127.0.0.1:1":               "me:${TRAWL_PROXY_PASSWORD}@127.0.0.1:1",
		"--cluster postgres://me:hush@127.0.0.1":    "postgres://me:${TRAWL_CLUSTER_PASSWORD}@127.0.0.1",
		"--cluster nats://hush@a,nats://hush@b":     "${TRAWL_CLUSTER}",
		"-o postgres://me:1/hush@127.0.0.1/db":      "postgres://me:${TRAWL_OUTPUT_PASSWORD}@127.0.0.1/db",
		"-o postgres://127.0.0.1/?sslpassword=hush": "sslpassword=${TRAWL_OUTPUT_PASSWORD}",
		"-o me@work=1.csv -H Authorization:hush":    "me@work=1.csv",
	} {
		text := expect(t, exitComplete, append([]string{"scrape", "--print-job"}, strings.Fields(args)...)...).stdout
		assert.Contains(t, text, want)
		assert.NotContains(t, text, "hush")
	}
}

func TestAMistakeDoesNotShowASecret(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, text := range []string{"login:\n  values:\n    password: #hush", "login:\n  values: user=me&password=hush", "PASSWORD=hush"} {
		write(t, "job.yaml", text)
		assert.NotContains(t, expect(t, exitUsage, "run", "job.yaml").stderr, "hush")
	}
	for _, command := range []string{"", "run", "report", "export", "check", "demo"} {
		r := call(t, strings.Fields(command+" postgres://me:hush@127.0.0.1:1/db")...)
		assert.NotEqual(t, exitComplete, r.status)
		assert.NotContains(t, r.stderr, "hush")
	}
}

func TestOnlyTheSecretsThatAreUsedMustBeSet(t *testing.T) {
	url := serveShop(t) + "/help/"
	expect(t, exitComplete, "scrape", url, "--cache", "cache", "--delay", "0")
	write(t, "job.yaml", "urls: "+url+"\ncache: cache\nlogin: {url: '"+url+"', values: {p: '${UNSET_A}'}}\noutput: postgres://me:${UNSET_B}@127.0.0.1:1/db")
	assert.Contains(t, expect(t, exitUsage, "run", "job.yaml", "-o", "-").stderr, "UNSET_A")
	assert.Contains(t, expect(t, exitUsage, "run", "job.yaml", "--offline").stderr, "UNSET_B")
	assert.Contains(t, expect(t, exitComplete, "run", "job.yaml", "--offline", "-o", "-").stdout, url)
	expect(t, exitComplete, "fetch", url, "--job-file", "job.yaml", "--offline")
}
