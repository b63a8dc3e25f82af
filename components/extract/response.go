package extract

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/record/convert"
	"github.com/trawl/trawl/internal/web/weburl"
)

// request returns the response's request, which a struct literal may lack.
func request(resp *components.Response) *components.Request {
	if resp.Request == nil {
		return &components.Request{URL: resp.URL}
	}
	return resp.Request
}

func pageURL(resp *components.Response) (any, error) { return optional(weburl.Redact(resp.URL)) }

func requestedURL(resp *components.Response) (any, error) {
	if from := request(resp).RedirectedFrom; from != "" {
		return optional(weburl.Redact(from))
	}
	return pageURL(resp)
}

func seed(resp *components.Response) (any, error) { return optional(weburl.Redact(request(resp).Seed)) }

func status(resp *components.Response) (any, error) { return int64(resp.StatusCode), nil }

func depth(resp *components.Response) (any, error) { return int64(request(resp).Depth), nil }

func source(resp *components.Response) (any, error) { return optional(resp.Text()) }

func fetchedAt(resp *components.Response) (any, error) {
	if resp.FetchedAt.IsZero() {
		return nil, nil
	}
	return resp.FetchedAt.UTC(), nil
}

func header(name string) (Func, error) {
	name = http.CanonicalHeaderKey(name)
	return func(resp *components.Response) (any, error) {
		return optional(strings.ToValidUTF8(strings.Join(resp.Header[name], ", "), "\uFFFD"))
	}, nil
}

// headerTime gives no value for a header that is no date, as "Expires: 0" is.
func headerTime(name string) Func {
	return func(resp *components.Response) (any, error) {
		if value := resp.Header.Get(name); value != "" {
			if t, err := convert.Time(value, convert.Format{}); err == nil {
				return t.UTC(), nil
			}
		}
		return nil, nil
	}
}

func constant(value string) (Func, error) {
	var boxed any = value
	return func(*components.Response) (any, error) { return boxed, nil }, nil
}

func variable(column string) (Func, error) {
	return func(resp *components.Response) (any, error) {
		vars := request(resp).Vars
		value, ok := vars[column]
		if !ok && len(vars) > 0 {
			return nil, fmt.Errorf("the seed has no column %q; it has %q", column, slices.Sorted(maps.Keys(vars)))
		}
		return optional(value)
	}, nil
}

func site(resp *components.Response) (any, error) {
	address := request(resp).Seed
	if address == "" {
		address = resp.URL
	} else if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := weburl.Parse(address)
	if err != nil {
		return nil, err
	}
	return optional(u.SitePort())
}

func directoryDepth(resp *components.Response) (any, error) {
	u, err := weburl.Parse(resp.URL)
	if err != nil {
		return nil, err
	}
	return int64(max(strings.Count(u.Path(), "/")-1, 0)), nil
}

// nth makes a field that picks one of a URL's parts, counted from 1 or from -1.
func nth(parts func(weburl.URL) []string) func(string) (Func, error) {
	return func(arg string) (Func, error) {
		n, err := strconv.Atoi(arg)
		if err != nil || n == 0 {
			return nil, errors.New("count from 1, or from -1 at the other end")
		}
		return func(resp *components.Response) (any, error) {
			u, err := weburl.Parse(resp.URL)
			if err != nil {
				return nil, err
			}
			switch all := parts(u); {
			case n > len(all) || n < -len(all):
				return nil, nil
			case n < 0:
				return all[len(all)+n], nil
			default:
				return all[n-1], nil
			}
		}, nil
	}
}

func segments(u weburl.URL) []string {
	parts := strings.FieldsFunc(u.Path(), func(r rune) bool { return r == '/' })
	for i, part := range parts {
		parts[i] = unescape(part)
	}
	return parts
}

func subdomains(u weburl.URL) []string {
	labels := strings.FieldsFunc(strings.TrimSuffix(strings.TrimSuffix(u.Hostname(), "."), u.Domain()), func(r rune) bool { return r == '.' })
	slices.Reverse(labels)
	return labels
}
