package content_test

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/components/extract/content"
	"github.com/trawl/trawl/internal/testkit/testenv"
)

// pdf returns a PDF of two pages that both show a text.
func pdf(text string) *components.Response {
	const leaf = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 5 0 R/Resources<</Font<</F 6 0 R>>>>>>"
	stream := "BT /F 12 Tf 10 50 Td (" + text + ") Tj ET"
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>", leaf, leaf,
		fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(stream), stream),
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
	}
	file, index := "%PDF-1.4\n", "xref\n0 7\n0000000000 65535 f \n"
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return page(file + index + fmt.Sprintf("trailer\n<</Size 7/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", len(file)))
}

func failure(field string, resp *components.Response) error {
	_, err := content.Fields()[field].Get(resp)
	return err
}

func TestAPDFGivesItsText(t *testing.T) {
	if _, err := exec.LookPath("pdftotext"); err != nil {
		testenv.Missing(t, "pdftotext")
	}
	for _, kind := range []string{"application/pdf", "application/octet-stream", "text/html", "text/plain"} {
		resp := pdf(`Caf\351 <b>`)
		resp.Header = http.Header{"Content-Type": {kind}}
		assert.Equal(t, "Café <b>\n\nCafé <b>", get(t, "text", resp), kind)
		assert.Equal(t, "Café &lt;b&gt;\n\nCafé &lt;b&gt;", get(t, "markdown", resp), kind)
	}
	assert.ErrorContains(t, failure("text", pdf("")), "holds no text")
	assert.ErrorContains(t, failure("text", page("%PDF-1.2 cut short")), "cannot read the PDF")

	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	resp := pdf("Tea")
	resp.SetContext(stopped)
	assert.ErrorIs(t, failure("text", resp), context.Canceled)
}

func TestAPDFFailsWithoutPdftotext(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	assert.ErrorContains(t, failure("text", pdf("Tea")), "pdftotext is not installed")
}

func TestOtherFilesFail(t *testing.T) {
	for body, kind := range map[string]string{"\x89PNG\r\n\x1a\n\x00\x00": "image/png", "PK\x03\x04\x14\x00": "application/zip"} {
		assert.ErrorContains(t, failure("text", page(body)), kind)
		assert.ErrorContains(t, failure("markdown", page(body)), kind)
	}
	assert.Equal(t, "BMW", get(t, "text", page("BMW")))
}
