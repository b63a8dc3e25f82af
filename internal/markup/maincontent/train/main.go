// Train makes the model of package maincontent from labelled pages, and scores it.
// docs/content.md says where the pages come from.
//
//	go run ./internal/markup/maincontent/train -data DIR [-held-back] [-all] [-o FILE]
//
// A fifth of the sites is held back, and the rest is cross-validated. Decide by
// that figure, and ask for the held-back one seldom. The same pages give the
// same model.
package main

import (
	"errors"
	"flag"
	"log"
	"os"
)

type options struct {
	data, out     string
	heldBack, all bool
}

func main() {
	var opts options
	flag.StringVar(&opts.data, "data", os.Getenv("TRAWL_TESTDATA"), "the `folder` that holds content/ and articles/")
	flag.BoolVar(&opts.heldBack, "held-back", false, "also score the sites that are held back")
	flag.BoolVar(&opts.all, "all", false, "hold no site back")
	flag.StringVar(&opts.out, "o", "", "write the model to this `file`")
	flag.Parse()
	if err := run(opts); err != nil {
		log.Fatal(err)
	}
}

func run(opts options) error {
	if opts.all && opts.heldBack {
		return errors.New("with -all there is nothing for -held-back to score")
	}
	all, err := loadExamples(opts.data)
	if err != nil {
		return err
	}
	var training, heldBack []*example
	for _, e := range all {
		if e.isHeldBack() && !opts.all {
			heldBack = append(heldBack, e)
		} else {
			training = append(training, e)
		}
	}
	model := train(training)
	report(os.Stdout, "cross-validated", training)
	if opts.heldBack {
		for _, e := range heldBack {
			e.page.ApplyLexicon(model.Lexicon)
			e.scores = e.page.Scores(model.Forest)
		}
		report(os.Stdout, "held back", heldBack)
	}
	if opts.out == "" {
		return nil
	}
	file, err := model.MarshalBinary()
	if err != nil {
		return err
	}
	return os.WriteFile(opts.out, file, 0o644)
}
