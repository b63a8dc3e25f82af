package job

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/trawl/trawl/components/auto"
	"github.com/trawl/trawl/internal/disk"
)

// WriteRepairs puts the new selectors in the job's file, and leaves every other
// byte of it as it is. If one of them has no place of its own there, as when it
// comes from a variable or a shared anchor, the file is not changed at all.
func (j *Job) WriteRepairs(repairs []Repair) error {
	data, err := os.ReadFile(j.file)
	if err != nil {
		return err
	}
	text := string(data)
	for _, r := range repairs {
		if r.New == "" {
			continue
		}
		var ok bool
		if text, ok = rewrite(j.file, text, r); !ok {
			return fmt.Errorf("%s: found no one place for the selector %s, so the file is unchanged; edit it by hand", j.file, r.Old)
		}
	}
	return disk.ReplaceBytes(j.file, []byte(text))
}

// rewrite returns a job file with one selector replaced. YAML has many ways to
// write a value, so it tries each, and takes the edit that loads as the repaired job.
func rewrite(path, text string, r Repair) (string, bool) {
	want, _ := load(path, text, nil) // unset variables fail alike before and after
	if !want.repair(r) {
		return "", false
	}
	top, err := parseYAML(text)
	if err != nil {
		return "", false
	}
	escaped := strings.ReplaceAll(r.New, "${", "$${")
	for _, scalar := range top.scalars() {
		for _, mended := range replacements(scalar, r.Old, escaped) {
			for _, old := range spellings(scalar) {
				for _, now := range spellings(mended) {
					for _, edited := range replacements(text, old, now) {
						if got, _ := load(path, edited, nil); reflect.DeepEqual(got, want) {
							return edited, true
						}
					}
				}
			}
		}
	}
	return "", false
}

// repair changes one of the job's selectors, and reports whether it was there.
func (j *Job) repair(r Repair) bool {
	reading := &j.Reading
	if r.route < len(j.Routes) {
		reading = &j.Routes[r.route].Reading
	} else if level := j.allRoutes()[r.route].level; level != nil {
		reading = &level.Reading
	}
	if s, ok := map[auto.Part]*Selector{auto.Each: &reading.Each, auto.Follow: &reading.Follow, auto.Detail: &reading.Detail}[r.Part]; ok {
		*s = Selector(r.New)
		return true
	}
	if r.Part == auto.Links {
		reading.Links[r.Name] = Selector(r.New)
		return true
	}
	if i := slices.IndexFunc(reading.Children, func(l Level) bool { return l.linkField() == r.Name }); i >= 0 {
		reading.Children[i].Link = Selector(r.New)
		return true
	}
	i := slices.IndexFunc(reading.Fields, func(f Field) bool { return f.Name == r.Name })
	if i >= 0 {
		reading.Fields[i].Selector = r.New
	}
	return i >= 0
}

func (n node) scalars() (texts []string) {
	if n.kind == scalar {
		return []string{n.text}
	}
	for _, item := range n.items {
		texts = append(texts, item.scalars()...)
	}
	return texts
}

// spellings returns the ways to write a text in YAML on one line: in single
// quotes, in double quotes and bare. The bare one comes first if it is safe.
func spellings(text string) []string {
	all := []string{"'" + strings.ReplaceAll(text, "'", "''") + "'", strconv.Quote(text)}
	if plainScalar().MatchString(text) {
		return append([]string{text}, all...)
	}
	return append(all, text)
}

// replacements returns text with each one occurrence of old replaced.
func replacements(text, old, now string) (all []string) {
	for at := 0; old != ""; at += len(old) {
		i := strings.Index(text[at:], old)
		if i < 0 {
			break
		}
		at += i
		all = append(all, text[:at]+now+text[at+len(old):])
	}
	return all
}
