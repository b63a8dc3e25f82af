package main

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"text/template"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/components/seeds"
	"github.com/trawl/trawl/factory/job"
	"github.com/trawl/trawl/internal/web/weburl"
)

const trawlModule = "github.com/trawl/trawl"

//go:embed templates
var templates embed.FS

func newCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "new [NAME]",
		Short: "Write a job file, or a Go program, to start from",
		Long: `Write a commented job file, NAME.yaml, or with --go a module in the folder NAME, with the four
components and a test. As written, both scrape the shop of trawl demo --serve. Nothing is overwritten.`,
		Args: cobra.MaximumNArgs(1),
		Example: `  trawl new
  trawl new books --url https://books.example/
  trawl new books --curl - < copied.txt
  trawl new books --go --checkout ~/src/trawl`,
	}
	url := cmd.Flags().String("url", "", "start from this `URL` (default the practice shop)")
	curl := cmd.Flags().String("curl", "", "start from the request of a curl `COMMAND`, as a browser copies it; - reads standard input")
	asGo := cmd.Flags().Bool("go", false, "write a Go module")
	checkout := cmd.Flags().String("checkout", "", "build the module against trawl's source in `DIR` (default the one around this folder)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name, start := cmp.Or(args...), cmp.Or(*url, fmt.Sprintf("http://127.0.0.1:%d/", demoPort))
		for _, err := range seeds.Glob(start)(cmd.Context()) {
			if err != nil {
				return wrongUsage(err)
			}
			break
		}
		var p project
		var err error
		switch {
		case strings.Contains(name, "://"):
			err = errors.New("NAME is that of a file; give the address with --url")
		case *curl != "" && (*url != "" || *asGo):
			err = errors.New("--curl writes a job file for its own URL; leave out --url and --go")
		case *curl != "":
			p, err = curlProject(cmp.Or(name, "job"), *curl, cmd.InOrStdin())
		case *asGo:
			p, err = goProject(cmp.Or(name, "crawler"), start, *checkout)
		case *checkout != "":
			err = errors.New("--checkout needs --go")
		default:
			p = jobProject(cmp.Or(name, "job"), start, *url == "")
		}
		if err != nil {
			return wrongUsage(err)
		}
		paths, err := p.write()
		if err != nil {
			return err
		}
		if *url == "" && *curl == "" {
			p.next = slices.Insert(p.next, 0, "trawl demo --serve    # in another terminal")
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s. Next:\n\n  %s\n", strings.Join(paths, ", "), strings.Join(p.next, "\n  "))
		return nil
	}
	return cmd
}

// A project is files to write, by path, and the commands to run then.
type project struct {
	files map[string][]byte
	next  []string
}

func (p project) write() (paths []string, err error) {
	paths = slices.Sorted(maps.Keys(p.files))
	for _, path := range paths {
		if _, err := os.Lstat(path); err == nil {
			return nil, wrongUsage(fmt.Errorf("%s exists; choose another name", path))
		}
	}
	for _, path := range paths {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return nil, err
		}
		mode := fs.FileMode(0o666)
		if filepath.Ext(path) == secretsExt {
			mode = 0o600
		}
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return nil, err
		}
		_, err = f.Write(p.files[path])
		if err := errors.Join(err, f.Close()); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func fillTemplate(name string, data map[string]any) []byte {
	var text bytes.Buffer
	if err := template.Must(template.ParseFS(templates, "templates/"+name+".tmpl")).Execute(&text, data); err != nil {
		panic(err) // the templates are ours
	}
	return text.Bytes()
}

// jobFiles returns the path of the job file of this name, and its output.
func jobFiles(path string) (string, job.Path) {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".yaml" && ext != ".yml" {
		path += ".yaml"
	}
	return path, job.Path(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + ".csv")
}

func jobProject(name, url string, demo bool) project {
	path, output := jobFiles(name)
	// The job's own printer quotes the values, and keeps a password out of the file.
	value := func(j *job.Job) string {
		lines := strings.Split(strings.TrimSpace(j.YAML()), "\n")
		_, text, _ := strings.Cut(lines[len(lines)-1], ": ")
		return text
	}
	text := fillTemplate("job.yaml", map[string]any{
		"File": printable(shellQuote(filepath.Base(path))), "Demo": demo,
		"URL":    value(&job.Job{Sources: job.Sources{URLs: []string{url}}}),
		"Output": value(&job.Job{Outputs: job.Outputs{Output: []job.Path{output}}}),
	})
	return project{map[string][]byte{path: text}, []string{"trawl run " + shellQuote(path)}}
}

func goProject(dir, url, checkout string) (project, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return project{}, err
	}
	name := cmp.Or(strings.Trim(regexp.MustCompile(`[^a-z\d]+`).ReplaceAllString(strings.ToLower(filepath.Base(abs)), "-"), "-"), "crawler")
	data := map[string]any{"Trawl": trawlModule, "URL": weburl.Redact(url)}
	p := project{map[string][]byte{
		filepath.Join(dir, "main.go"):      fillTemplate("main.go", data),
		filepath.Join(dir, "main_test.go"): fillTemplate("main_test.go", data),
	}, []string{"cd " + shellQuote(dir), "go test", "go run ."}}

	// The domain keeps the name apart from those of the standard library.
	head, goMod := "module example.com/"+name+"\n", filepath.Join(dir, "go.mod")
	if info, ok := debug.ReadBuildInfo(); ok && checkout == "" && info.Main.Sum != "" && info.Main.Path == trawlModule {
		// This binary was built from a release that the go command can fetch.
		p.files[goMod], p.next = fmt.Appendf(nil, "%s\nrequire %s %s\n", head, trawlModule, info.Main.Version), slices.Insert(p.next, 1, "go mod tidy")
		return p, nil
	}
	checkout, requirements, err := findCheckout(checkout)
	if err != nil {
		return p, err
	}
	// With the checkout's own requirements and sums it builds at once, and offline if the checkout does.
	p.files[goMod] = fmt.Appendf(nil, "%s\nrequire %s v0.0.0\n\nreplace %[2]s => %q\n%s", head, trawlModule, filepath.ToSlash(checkout), requirements)
	p.files[filepath.Join(dir, "go.sum")], err = os.ReadFile(filepath.Join(checkout, "go.sum"))
	p.next = append(p.next, "go mod tidy    # drops the requirements that it does not use")
	return p, err
}

// findCheckout returns the folder of trawl's source at or above dir, and its
// go.mod without the module line.
func findCheckout(dir string) (root string, requirements []byte, err error) {
	if root, err = filepath.Abs(dir); err != nil {
		return "", nil, err
	}
	for {
		text, err := os.ReadFile(filepath.Join(root, "go.mod"))
		first, rest, _ := bytes.Cut(text, []byte("\n"))
		switch up := filepath.Dir(root); {
		case string(bytes.TrimSpace(first)) == "module "+trawlModule:
			return root, rest, nil
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return "", nil, err
		case up != root:
			root = up
		case dir != "":
			return "", nil, fmt.Errorf("--checkout: %s has no go.mod of %s", dir, trawlModule)
		default:
			return "", nil, errors.New("this trawl was built from source, so the module needs that source: name its folder with --checkout DIR")
		}
	}
}
