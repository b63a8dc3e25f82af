package content

import (
	"fmt"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"

	"github.com/trawl/trawl/components"
)

func markdown(resp *components.Response, doc *html.Node) (any, error) {
	root := mainContent(doc, true)
	if root == nil {
		return nil, nil
	}
	out, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), strikethrough.NewStrikethroughPlugin(), table.NewTablePlugin(),
	)).ConvertNode(root)
	if err != nil {
		return nil, fmt.Errorf("write Markdown: %w", err)
	}
	return string(out), nil
}
