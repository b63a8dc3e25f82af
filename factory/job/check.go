package job

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/trawl/trawl/internal/naming"
	"github.com/trawl/trawl/persistence/output"
)

// check reports settings that contradict each other.
func (j *Job) check() error {
	errs := []error{j.checkNames(), j.checkPaging(), j.checkLevels()}
	if j.Offline && j.Cache == "" {
		errs = append(errs, errors.New("Job.Offline needs Job.Cache"))
	}
	if j.NoStore && j.Store != "" {
		errs = append(errs, errors.New("give Job.Store or Job.NoStore, not both"))
	}
	if j.Cluster != "" && j.Store != "" {
		errs = append(errs, errors.New("give Job.Store or Job.Cluster, not both"))
	}
	if j.Cluster != "" && j.NoStore {
		errs = append(errs, errors.New("give Job.NoStore or Job.Cluster, not both; the cluster keeps the job's state"))
	}
	errs = append(errs, j.checkSteps(), j.checkRenderedArchive())
	var files []string
	for _, path := range append(j.Targets(), Path(j.StorePath()), j.Input, j.writtenArchive(), j.Cookies, Path(j.file)) {
		replaced := path.isFile() || path.isObject()
		if abs, _ := filepath.Abs(string(path)); replaced && slices.Contains(files, abs) {
			errs = append(errs, fmt.Errorf("%s is named twice; one use would overwrite the other", path))
		} else if replaced {
			files = append(files, abs)
		}
	}
	return errors.Join(errs...)
}

// checkNames reports the settings that name a field or a label that the job lacks.
func (j *Job) checkNames() error {
	var errs []error
	fields, open := slices.Clone(j.Keep), false
	for _, r := range j.allRoutes() {
		open = open || r.Each != "" && len(r.Fields) == 0 // its fields are the data's own
		for _, f := range r.Fields {
			fields = append(fields, f.Name)
			if slices.Contains(j.Keep, f.Name) {
				errs = append(errs, fmt.Errorf("%s is both a field and a kept column; rename the field", f.Name))
			}
		}
		if r.Where != "" && r.Each == "" && len(r.Fields) == 0 {
			errs = append(errs, errors.New("where: no items are made beside it; put it in the route or the level that makes them"))
		}
		for _, f := range j.fieldsOf(r) { // with those that are carried down
			fields = append(fields, f.Name)
		}
		for _, l := range r.Children {
			fields = append(fields, l.Name)
		}
		for label := range r.Links {
			if !slices.ContainsFunc(j.Routes, func(r Route) bool { return r.Label == label }) {
				errs = append(errs, fmt.Errorf("links: no route has the label %q", label))
			}
		}
	}
	need := func(setting string, names ...string) {
		for _, name := range names {
			if !open && !slices.Contains(fields, name) {
				hint := "add it with Job.Fields"
				if near := naming.Closest(name, fields); near != "" {
					hint = "did you mean " + near + "?"
				}
				errs = append(errs, fmt.Errorf("%s: there is no field %q; %s", setting, name, hint))
			}
		}
	}
	need("key", j.Key...)
	for _, d := range j.Download {
		need("download", d.Field)
		fields = append(fields, d.Field+"_path")
	}
	need("require", j.Require...)
	fields = append(fields, "site", "path", "batch")
	for _, target := range j.Output {
		for _, placeholder := range regexp.MustCompile(`\{([^{}]+)\}`).FindAllStringSubmatch(string(target), -1) {
			if target.isFile() || target.isObject() {
				need("output", placeholder[1])
			}
		}
		if name, r := output.ContentField(string(target)), j.topReading(); name != "" && len(r.contents()) > 1 && !r.has("content") {
			need("output", name)
		}
	}
	return errors.Join(errs...)
}
