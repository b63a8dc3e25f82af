package main

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trawl/trawl/factory/job"
)

// allSettings is read once, since every subcommand needs it at start-up.
var allSettings = sync.OnceValue(new(job.Job).Settings)

// jobFlags are the flags that a job's settings declare. They keep their text
// until there is a job to apply it to, which may come from a file.
type jobFlags map[string]*jobFlag

type jobFlag struct {
	value string // names the argument in the help
	texts []string
}

func (f *jobFlag) String() string { return "" }
func (f *jobFlag) Type() string   { return f.value }

func (f *jobFlag) Set(text string) error {
	f.texts = append(f.texts, text)
	return nil
}

// valueName returns the first word in capitals, by which a flag's help calls its argument.
func valueName(help string) string {
	for word := range strings.FieldsFuncSeq(help, func(r rune) bool { return !unicode.IsLetter(r) && r != '=' }) {
		if word = strings.Trim(word, "="); word != "" && word != "CSV" && word == strings.ToUpper(word) {
			return word
		}
	}
	return "VALUE"
}

// addJobFlags gives cmd a flag for each setting that only picks, or for all if
// only is nil. Its help lists them by group.
func addJobFlags(cmd *cobra.Command, only func(job.Setting) bool) jobFlags {
	flags := jobFlags{}
	var groups []flagGroup
	for _, s := range allSettings() {
		if s.Flag == "" || only != nil && !only(s) {
			continue
		}
		f := &jobFlag{value: "bool"}
		flag := cmd.Flags().VarPF(f, s.Flag, s.Shorthand, s.Help)
		if s.Kind() == reflect.Bool {
			flag.NoOptDefVal, flag.DefValue = "true", ""
		} else {
			f.value = valueName(s.Help)
		}
		flags[s.Key] = f
		groups = addToGroup(groups, s.Group, flag)
	}
	setUsage(cmd, groups, only == nil)
	return flags
}

// The keys of a job file whose secrets a command may have no use for.
var (
	requestKeys = []string{"login", "headers", "proxy"}
	outputKeys  = []string{"output", "changes", "cluster"}
)

func (flags jobFlags) given(key string) bool { return flags[key] != nil && len(flags[key].texts) > 0 }

// newJob returns the job that the flags alone describe.
func (flags jobFlags) newJob() (*job.Job, error) {
	j := &job.Job{}
	return j, flags.apply(j)
}

// load reads a job file, and applies the flags to it. It asks for no environment
// variable under the unused keys, nor for one that the flags make needless.
func (flags jobFlags) load(path string, unused ...string) (*job.Job, error) {
	for key := range flags {
		if flags.given(key) {
			unused = append(unused, key)
		}
	}
	j, err := job.Load(path, unused...)
	if err == nil {
		return j, flags.apply(j)
	}
	if j, bad := job.Load(path, slices.Concat(unused, requestKeys)...); bad == nil && flags.apply(j) == nil && (j.Offline || j.ReadsArchive()) {
		return j, nil
	}
	return nil, wrongUsage(err)
}

// opposites are the settings that a flag replaces besides its own.
var opposites = map[string]string{"state": "no-state", "no-state": "state", "data": "json", "json": "data", "page": "follow", "follow": "page"}

// apply replaces each setting of j whose flag was given.
func (flags jobFlags) apply(j *job.Job) error {
	var errs []error
	for _, s := range j.Settings() {
		if flags.given(s.Key) || flags.given(opposites[s.Key]) {
			s.Reset()
		}
		if !flags.given(s.Key) {
			continue
		}
		f := flags[s.Key]
		if s.Kind() == reflect.String && len(slices.Compact(slices.Clone(f.texts))) > 1 {
			errs = append(errs, fmt.Errorf("--%s takes one value, and is given %d", s.Flag, len(f.texts)))
		}
		for _, text := range f.texts {
			if err := s.Set(text); err != nil {
				errs = append(errs, fmt.Errorf("--%s: %w", s.Flag, err))
			}
		}
	}
	if len(errs) == 0 {
		errs = flags.ineffective(j)
	}
	return wrongUsage(errors.Join(errs...))
}

// ineffective reports the flags that would do nothing in j. A job file's keys may,
// since a flag can replace what they depend on.
func (flags jobFlags) ineffective(j *job.Job) (errs []error) {
	need := func(what string, has bool, keys ...string) {
		for _, key := range keys {
			if !has && flags.given(key) {
				errs = append(errs, fmt.Errorf("--%s needs %s", key, what))
			}
		}
	}
	need("a database, given with -o", slices.ContainsFunc(j.Output, job.Path.IsDatabase), "table")
	need("an output with {batch} in its name", writesTo(j, "{batch}"), "batch")
	need("a .csv or .tsv file, given with -o", writesTo(j, ".csv", ".tsv", ".zip"), "csv-separator", "csv-no-header", "csv-null", "csv-bom", "csv-raw")
	need("requests, and a job that reads an archive makes none", !j.ReadsArchive(), "archive")
	need("--click or --scroll", j.Click != "" || j.Scroll, "max-repeats")
	need("--render", j.Renders(), "tabs")
	need("--render", j.Renders() || j.Login != nil && len(j.Login.Steps) > 0, "render-timeout", "browser")
	for key, n := range map[string]int{"attempts": j.Attempts, "concurrency": j.Concurrency, "per-host": j.PerHost} {
		need("a number from 1 up", n > 0, key) // 0 would mean the default
	}
	return errs
}

// explainRetired says what has replaced an unknown flag, if earlier versions had it.
func explainRetired(_ *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if why := job.Retired(unknown.GetSpecifiedName()); why != nil {
			return fmt.Errorf("--%s: %w", unknown.GetSpecifiedName(), why)
		}
	}
	return err
}
