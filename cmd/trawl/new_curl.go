package main

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trawl/trawl/factory/job"
)

// secretsExt is that of the file that sets a job's variables. Only its owner may read it.
const secretsExt = ".env"

// curlProject returns the job file for a curl command, and the file of its secrets.
func curlProject(name, command string, stdin io.Reader) (project, error) {
	if command == "-" {
		text, err := io.ReadAll(transform.NewReader(stdin, unicode.BOMOverride(transform.Nop)))
		if err != nil {
			return project{}, err
		}
		command = string(text)
	}
	j, err := job.FromCurl(command)
	if err != nil {
		return project{}, fmt.Errorf("--curl: %w", err)
	}
	path, output := jobFiles(name)
	j.Each, j.Output = job.Auto, []job.Path{output}
	text, secrets := j.YAMLWithSecrets()
	p := project{map[string][]byte{path: fillTemplate("curl.yaml", map[string]any{"Job": text})}, []string{"trawl run " + shellQuote(path)}}
	if len(secrets) == 0 {
		return p, nil
	}
	env := strings.TrimSuffix(path, filepath.Ext(path)) + secretsExt
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		p.files[env] = fmt.Appendf(p.files[env], "export %s=%s\n", name, shellQuote(secrets[name]))
	}
	if filepath.Dir(env) == "." {
		env = "./" + filepath.Base(env) // or the shell would look along its PATH
	}
	p.next = slices.Insert(p.next, 0, ". "+shellQuote(env)+"    # its secrets; keep that file to yourself")
	return p, nil
}
