package job_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/trawl/trawl/factory/job"
)

func ExampleJob_Prepare() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<html><h1>Sencha</h1><b>4.50</b>")
	}))
	defer site.Close()

	j := &job.Job{}
	j.URLs = []string{site.URL}
	j.Fields = []job.Field{{Name: "name", Selector: "h1"}, {Name: "price", Type: "float", Selector: "b"}}
	runner, err := j.Prepare(nil)
	if err == nil {
		_, err = runner.Run(context.Background())
	}
	if err != nil {
		log.Print(err)
	}
	// Output: {"name":"Sencha","price":4.5}
}

// A program can take settings as text, the way the command takes its flags.
func ExampleJob_Settings() {
	given := map[string]string{"field": "price:float=.price", "max-pages": "1_000", "delay": "0.5"}
	j := &job.Job{}
	for _, s := range j.Settings() {
		if text, ok := given[s.Flag]; ok {
			if err := s.Set(text); err != nil {
				log.Fatal(err)
			}
		}
	}
	fmt.Print(j.YAML())
	// Output:
	// fields:
	//   - price:float=.price
	// max-pages: 1000
	// delay: 500ms
}
