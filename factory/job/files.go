package job

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/local"
	"github.com/trawl/trawl/factory"
	"github.com/trawl/trawl/internal/web/weburl"
)

// localPath returns the file or folder that one of a job's URLs is, or "". Of
// the names that could also be a site's, such as a folder example.com, only a
// web page's file counts.
func (j *Job) localPath(typed string) string {
	if u, err := url.Parse(typed); err == nil && u.Scheme == "file" && u.Path != "" {
		return filepath.FromSlash(u.Path)
	}
	_, _, notURL := weburl.ParseTyped(typed)
	isPage := local.IsPage(typed) && !strings.ContainsAny(typed, "/:") // .html ends no host's name
	if strings.Contains(typed, "://") || notURL == nil && !local.IsPage(typed) && !isDataFile(typed) {
		return ""
	}
	path := string(Path(typed).within(filepath.Dir(j.file)))
	if _, err := os.Stat(path); err == nil || isPage || strings.HasPrefix(typed, "./") || strings.HasPrefix(typed, "../") {
		return path
	}
	return ""
}

// URLIn returns what a job file must say for a URL or a path that was typed in
// the working directory. A relative path to saved pages is made relative to
// the job file; anything else stays as it is.
func URLIn(jobFile, typed string) string {
	path := new(Job).localPath(typed)
	if path == "" || filepath.IsAbs(path) || filepath.Dir(jobFile) == "." {
		return typed
	}
	dir, _ := filepath.Abs(filepath.Dir(jobFile)) // these fail only with no working directory, and then so does reading
	path, _ = filepath.Abs(path)
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	if filepath.IsLocal(path) {
		return "./" + filepath.ToSlash(path)
	}
	return filepath.ToSlash(path)
}

func isDataFile(name string) bool {
	return slices.Contains([]string{".json", ".xml", ".csv", ".pdf"}, strings.ToLower(filepath.Ext(name)))
}

// inputIsLocal reports whether the input is pages, and not a list of URLs.
func (s *Sources) inputIsLocal() bool {
	info, err := os.Stat(string(s.Input))
	return err == nil && (info.IsDir() || local.IsPage(string(s.Input)))
}

// localPaths returns the files and folders that the job reads pages from.
func (j *Job) localPaths() (paths []string) {
	for _, typed := range j.URLs {
		if path := j.localPath(typed); path != "" {
			paths = append(paths, path)
		}
	}
	if j.inputIsLocal() {
		paths = append(paths, string(j.Input))
	}
	return paths
}

// withFiles has s read the job's files, if it has any.
func (j *Job) withFiles(s components.HTTPSender) components.HTTPSender {
	if paths := j.localPaths(); paths != nil {
		return local.Sender(s, paths, &local.Options{MaxBody: int64(orNone(j.MaxBody)), Charset: j.Charset})
	}
	return s
}

// paceFiles lets files be read as fast as the workers can.
func (j *Job) paceFiles(f *factory.Factory[record]) {
	if j.localPaths() != nil {
		f.Pace(factory.Host(local.Host), factory.Pace{PerHost: cmp.Or(j.PerHost, 16), Delay: trawl.None})
	}
}
