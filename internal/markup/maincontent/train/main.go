// Train makes the model of package maincontent from labelled pages, and scores it.
// docs/content.md says where the pages come from.
//
//	go run ./internal/markup/maincontent/train -data DIR [-held-back] [-o FILE]
//
// A fifth of the sites is held back. Without flags, the rest is cross-validated.
// The same pages give the same model.
package main

import (
	"flag"
	"log"
	"os"
)

func main() {
	data := flag.String("data", os.Getenv("TRAWL_TESTDATA"), "the `folder` that holds content/ and articles/")
	heldBack := flag.Bool("held-back", false, "also score the sites that are held back")
	out := flag.String("o", "", "write the model to this `file`")
	flag.Parse()
	if err := run(*data, *heldBack, *out); err != nil {
		log.Fatal(err)
	}
}

func run(data string, scoreHeldBack bool, out string) error {
	all, err := loadExamples(data)
	if err != nil {
		return err
	}
	var training, heldBack []*example
	for _, e := range all {
		if e.isHeldBack() {
			heldBack = append(heldBack, e)
		} else {
			training = append(training, e)
		}
	}
	model := train(training)
	report(os.Stdout, "cross-validated", training)
	file, err := model.MarshalBinary()
	if err != nil {
		return err
	}
	if scoreHeldBack {
		for _, e := range heldBack {
			e.scores = model.Scores(e.page)
		}
		report(os.Stdout, "held back", heldBack)
	}
	if out == "" {
		return nil
	}
	return os.WriteFile(out, file, 0o644)
}
