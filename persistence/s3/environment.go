package s3

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

// clientFromEnvironment reads the variables and files that the AWS command does.
// Unlike that, it never asks an instance-metadata service.
func clientFromEnvironment() (*minio.Client, error) {
	p, err := readProfile()
	if err != nil {
		return nil, err
	}
	creds, err := findCredentials()
	if err != nil {
		return nil, err
	}
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), p.endpoint, "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("the endpoint (AWS_ENDPOINT_URL, or endpoint_url in the AWS config file) must be a URL with no path, such as https://s3.example:9000")
	}
	return minio.New(endpoint.Host, &minio.Options{
		Creds:  creds,
		Secure: endpoint.Scheme == "https",
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), p.region), // with none, the bucket is asked
	})
}

// findCredentials does not use the library's chain, which hides a provider's
// error and goes on without credentials.
func findCredentials() (*credentials.Credentials, error) {
	for _, creds := range []*credentials.Credentials{credentials.NewEnvAWS(), credentials.NewFileAWSCredentials("", "")} {
		found, err := creds.GetWithContext(nil)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("AWS credentials: %w", withoutQuote(err))
		case found.AccessKeyID != "" && found.SecretAccessKey != "":
			return creds, nil
		case found.AccessKeyID != "" || found.SecretAccessKey != "":
			return nil, errors.New("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither")
		}
	}
	return nil, errors.New("no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or put them in ~/.aws/credentials")
}

// withoutQuote replaces the errors that repeat a line of a file, which may be a key.
func withoutQuote(err error) error {
	if ini.IsErrDelimiterNotFound(err) || ini.IsErrEmptyKeyName(err) {
		return errors.New("a line of the file is not NAME = VALUE")
	}
	return err
}

// A profile is what the AWS config file says besides credentials.
type profile struct{ region, endpoint string }

func readProfile() (profile, error) {
	path := os.Getenv("AWS_CONFIG_FILE")
	if path == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return profile{}, nil // with no home there is no file
		}
		path = filepath.Join(home, ".aws", "config")
	}
	file, err := ini.LoadSources(ini.LoadOptions{Loose: true, AllowNestedValues: true}, path)
	if err != nil {
		return profile{}, fmt.Errorf("%s: %w", path, withoutQuote(err))
	}
	name := cmp.Or(os.Getenv("AWS_PROFILE"), "default")
	if name != "default" || file.HasSection("profile default") {
		name = "profile " + name
	}
	section := file.Section(name)
	p := profile{region: section.Key("region").String(), endpoint: section.Key("endpoint_url").String()}
	for _, line := range file.Section("services " + section.Key("services").String()).Key("s3").NestedValues() {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "endpoint_url" {
			p.endpoint = strings.TrimSpace(value)
		}
	}
	return p, nil
}
