package job

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/trawl/trawl/internal/web/weburl"
)

// StorePath returns the file in which the job keeps its progress, or "" if it
// keeps none.
func (j *Job) StorePath() string {
	const ext = ".trawl"
	switch {
	case j.NoStore || j.Cluster != "":
		return ""
	case j.Store != "":
		return string(j.Store)
	}
	for _, target := range j.Output {
		if !target.isFile() {
			continue
		}
		fixed, _, template := strings.Cut(string(target), "{")
		dir, _ := filepath.Split(fixed)
		switch {
		case !template:
			return fixed + ext
		case strings.EqualFold(filepath.Ext(filepath.Clean(dir)), ".zip"):
			return filepath.Clean(dir) + ext
		}
		return dir + strings.NewReplacer("{", "", "}", "", "/", "-", `\`, "-").Replace(string(target[len(dir):])) + ext
	}
	if j.file != "" {
		return strings.TrimSuffix(j.file, filepath.Ext(j.file)) + ext
	}
	return ""
}

// needsScratchStore reports whether a job with no store has rows that must wait
// for its checks, which they would otherwise do in memory. One that asks about
// its last run gets none, and is refused.
func (j *Job) needsScratchStore() bool {
	toServer := slices.ContainsFunc(j.Output, Path.isDatabaseServer)
	return toServer && (len(j.Require) > 0 || j.MinItems > 0) && !j.NoStore && !j.RetryFailed && j.Changes == ""
}

// identity returns digests of what the job crawls and of how it reads pages.
// The pace, the outputs and the credentials are in neither, and may change
// while a run is unfinished.
func (j *Job) identity() (name, version string, err error) {
	sources, bounds := j.Sources, j.Bounds
	sources.URLs, sources.Input, bounds.MaxTime = nil, "", 0
	for _, url := range j.URLs {
		sources.URLs = append(sources.URLs, weburl.Redact(url))
	}
	body, _, err := j.body()
	if err != nil {
		return "", "", err
	}
	sources.Data, sources.JSON = nil, Body(body) // what is sent, wherever it is kept
	var downloads []string
	for _, d := range j.Download {
		downloads = append(downloads, d.Field)
	}
	reading := map[string]any{
		"pages": given(j.topReading()), "routes": given(j.Routes), "keep": j.Keep, "key": j.Key, "download": downloads,
		"charset": j.Charset, "crawl": j.Crawl, "nofollow": j.NoFollow,
	}
	if effect := j.effectiveRendering(); effect.Render != "" {
		reading["rendering"] = given(effect)
	}
	if j.streamed() { // with no name, the first seed stands in
		return "", digest([]any{reading, given(sources), given(bounds)}), nil
	}

	input := sha256.New()
	if j.inputIsLocal() {
		sources.Input = j.Input
	} else if j.Input != "" {
		f, err := os.Open(string(j.Input))
		if err != nil {
			return "", "", err
		}
		defer f.Close()
		if _, err := io.Copy(input, f); err != nil {
			return "", "", err
		}
	}
	return digest([]any{given(sources), given(bounds), input.Sum(nil)}), digest(reading), nil
}

// given returns the settings in v that are set, by key, so that a release with
// more settings still knows the jobs of this one.
func given(value any) any {
	if l, ok := value.(Level); ok && l.hasOutput() { // where that is may change
		l.Output, l.Table = nil, l.Name
		value = l
	}
	v := reflect.ValueOf(value)
	switch v.Kind() {
	case reflect.Struct:
		set := map[string]any{}
		for _, s := range settingsOf(v) {
			if !s.value.IsZero() {
				set[s.Key] = given(s.value.Interface())
			}
		}
		return set
	case reflect.Slice:
		var all []any
		for _, item := range v.Seq2() {
			all = append(all, given(item.Interface()))
		}
		return all
	}
	return value
}

func digest(v any) string {
	data, _ := json.Marshal(v) // only strings, numbers and their containers
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
