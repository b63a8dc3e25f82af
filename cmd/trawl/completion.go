package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/components/extract"
)

// addCompletions teaches the shell's Tab key what cmd's arguments and flags take.
func addCompletions(cmd *cobra.Command) {
	words := func(all ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(all, cobra.ShellCompDirectiveNoFileComp)
	}
	jobFiles := cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	folders := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	for name, complete := range map[string]cobra.CompletionFunc{
		"scope":  words("host", "domain", "subdomain1", "directory1", "auto", "any"),
		"render": words("auto", "always"),
		"each":   words("rows:csv", "rows:table", "rows:feed"),
		"field":  completeField, "job-file": jobFiles, "cache": folders, "fixtures": folders, "checkout": folders,
	} {
		if cmd.Flags().Lookup(name) != nil {
			_ = cmd.RegisterFlagCompletionFunc(name, complete) // the flag exists, and is new
		}
	}
	switch {
	case strings.Contains(cmd.Use, " JOB.yaml"):
		cmd.ValidArgsFunction = jobFiles
	case strings.Contains(cmd.Use, "STORE"):
		cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"trawl"}, cobra.ShellCompDirectiveFilterFileExt)
	case !strings.Contains(cmd.Use, "FILE"):
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
}

func completeField(_ *cobra.Command, _ []string, typed string) (names []string, directive cobra.ShellCompDirective) {
	directive = cobra.ShellCompDirectiveNoFileComp
	for _, field := range extract.List() {
		name := strings.TrimRight(field.Spec, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") // its argument
		if !strings.HasPrefix(name, typed) {
			continue
		}
		names = append(names, cobra.CompletionWithDesc(name, field.Help))
		if name != field.Spec {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
	}
	return names, directive
}
