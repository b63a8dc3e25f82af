package main

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trawl/trawl/factory/job"
	"github.com/trawl/trawl/internal/settings"
)

// jobFlags are the flags that a job's settings declare. They keep their text
// until there is a job to apply it to, which may come from a file.
type jobFlags map[string]*jobFlag

type jobFlag struct {
	name, value string // value names the argument in the help
	texts       []string
}

func (f *jobFlag) String() string { return "" }
func (f *jobFlag) Type() string   { return f.value }

func (f *jobFlag) Set(text string) error {
	f.texts = append(f.texts, text)
	return nil
}

// valueName finds the word in capitals that a flag's help calls its argument.
var valueName = regexp.MustCompile(`\b[A-Z][A-Z=]*\b`)

// addJobFlags gives cmd a flag for each setting that only lets through; a nil
// only lets all through. Its help lists them by group.
func addJobFlags(cmd *cobra.Command, only func(settings.Setting) bool) jobFlags {
	flags, groups, order := jobFlags{}, map[string]*pflag.FlagSet{}, []string{}
	for _, s := range settings.Of(reflect.ValueOf(&job.Job{}).Elem()) {
		help := s.Tag.Get("help")
		if help == "" || only != nil && !only(s) {
			continue
		}
		if groups[s.Group] == nil {
			groups[s.Group], order = &pflag.FlagSet{}, append(order, s.Group)
		}
		words := slices.DeleteFunc(valueName.FindAllString(help, -1), func(word string) bool { return word == "CSV" })
		f := &jobFlag{name: cmp.Or(s.Tag.Get("flag"), s.Key), value: "bool"}
		flag := groups[s.Group].VarPF(f, f.name, s.Tag.Get("short"), help)
		if s.Value.Kind() == reflect.Bool {
			flag.NoOptDefVal, flag.DefValue = "true", ""
		} else {
			f.value = words[0]
		}
		flags[s.Key] = f
		cmd.Flags().AddFlag(flag)
	}

	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		others := &pflag.FlagSet{}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if _, ours := flag.Value.(*jobFlag); !ours {
				others.AddFlag(flag)
			}
		})
		groups["Other flags"] = others
		out := cmd.OutOrStderr()
		fmt.Fprintf(out, "Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		for _, name := range append(order, "Other flags") {
			fmt.Fprintf(out, "\n%s:\n%s", name, groups[name].FlagUsagesWrapped(100))
		}
		return nil
	})
	return flags
}

// apply replaces each setting of j whose flag was given.
func (flags jobFlags) apply(j *job.Job) error {
	var errs []error
	for _, s := range settings.Of(reflect.ValueOf(j).Elem()) {
		f := flags[s.Key]
		if f == nil || len(f.texts) == 0 {
			continue
		}
		s.Value.SetZero()
		for _, text := range f.texts {
			if err := settings.Set(s.Value, text); err != nil {
				errs = append(errs, fmt.Errorf("--%s: %w", f.name, err))
			}
		}
	}
	return wrongUsage(errors.Join(errs...))
}
