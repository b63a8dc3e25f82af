package trawl_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trawl/trawl"
	"github.com/trawl/trawl/components"
	running "github.com/trawl/trawl/components/crawl"
	"github.com/trawl/trawl/components/seeds"
)

func TestTheDelayIsPerHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, began := everywhere(), time.Now()
		urls := append(numbered("http://a.test/%d", 10), numbered("http://b.test/%d", 10)...)
		_, _, err := crawl(t, w, &trawl.Options{Concurrency: 8, Delay: 200 * time.Millisecond}, urls...)
		require.NoError(t, err)
		for _, host := range []string{"a.test", "b.test"} {
			assert.Equal(t, slices.Repeat([]time.Duration{200 * time.Millisecond}, 9), gaps(w.hits(host)))
		}
		assert.Equal(t, 2*time.Second, time.Since(began))
	})
}

func TestConcurrencyLimitsHold(t *testing.T) {
	for _, c := range []struct{ hosts, want int }{{1, 4}, {3, 12}, {100, 64}} {
		synctest.Test(t, func(t *testing.T) {
			w := everywhere()
			w.takes = time.Second
			var urls []string
			for host := range c.hosts {
				urls = append(urls, numbered(fmt.Sprintf("http://h%d.test/%%d", host), 8)...)
			}
			_, _, err := crawl(t, w, fast(), urls...)
			require.NoError(t, err)
			atOnce := map[int64]int{}
			for _, h := range w.log {
				atOnce[h.at.Unix()]++
			}
			assert.Equal(t, c.want, atOnce[w.log[0].at.Unix()])
			for _, n := range atOnce {
				assert.LessOrEqual(t, n, c.want)
			}
		})
	}
}

func TestAWaitingHostDoesNotSlowAnother(t *testing.T) {
	for name, trouble := range map[string]*components.Response{"throttled": status(429, "Retry-After", "60"), "backing off": status(500)} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				w := &web{answer: func(req *components.Request, nth int) (*components.Response, error) {
					if strings.Contains(req.URL, "bad") && nth < 3 && time.Since(began) < time.Minute {
						return trouble, nil
					}
					return page(), nil
				}}
				urls := append(numbered("http://bad.test/%d", 20), numbered("http://good.test/%d", 20)...)
				items, _, err := crawl(t, w, &trawl.Options{Concurrency: 1}, urls...)
				require.NoError(t, err)
				assert.Len(t, items, 40)
				assert.Equal(t, 2*time.Second, w.hits("good")[19].at.Sub(began))
				if name == "throttled" {
					assert.Equal(t, time.Minute, gaps(w.hits("bad"))[0], "nothing goes to it meanwhile")
				}
			})
		})
	}
}

func TestALongListForOneHostDoesNotHideTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, began := everywhere(), time.Now()
		_, _, err := crawl(t, w, &trawl.Options{MaxTime: 5 * time.Second}, append(numbered("http://a.test/%d", 9000), "http://b.test/")...)
		require.NoError(t, err)
		assert.Less(t, w.hits("b.test")[0].at.Sub(began), 2*time.Second)
	})
}

func TestPaceAdapts(t *testing.T) {
	for name, trouble := range map[string]func() *components.Response{
		"429":  func() *components.Response { return status(429) },
		"503":  func() *components.Response { return status(503) },
		"slow": func() *components.Response { time.Sleep(time.Second); return page() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var n atomic.Int64
				w := &web{takes: 10 * time.Millisecond, answer: func(_ *components.Request, nth int) (*components.Response, error) {
					if n := n.Add(1); n > 10 && n <= 22 && nth < 4 {
						return trouble(), nil
					}
					return page(), nil
				}}
				_, _, err := crawl(t, w, nil, numbered("http://s.test/%d", 120)...)
				require.NoError(t, err)
				between := gaps(w.log)
				assert.Equal(t, 100*time.Millisecond, between[5])
				assert.Greater(t, between[19], 500*time.Millisecond)
				assert.Equal(t, 100*time.Millisecond, between[len(between)-1])
			})
		})
	}
}

func TestAHugeRetryAfterFailsTheHostsPagesAtOnce(t *testing.T) {
	for _, value := range []string{"86400", "1798761600", "99999999999999999999999"} {
		synctest.Test(t, func(t *testing.T) {
			w, began := &web{answer: func(*components.Request, int) (*components.Response, error) {
				return status(429, "Retry-After", value), nil
			}}, time.Now()
			_, report, _ := crawl(t, w, nil, numbered("http://s.test/%d", 50)...)
			assert.Equal(t, map[string]int{"Retry-After too long": 50}, report.FailedBy)
			assert.Len(t, w.log, 1)
			assert.Less(t, time.Since(began), time.Second)
		})
	}
}

func TestADeadHostIsGivenUp(t *testing.T) {
	refused := &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	for name, c := range map[string]struct {
		err          error
		after, tries int
		robots       bool
		reason       string
	}{
		"unknown":           {err: &net.DNSError{IsNotFound: true}, tries: 1, robots: true, reason: "no such host"},
		"refusing":          {err: refused, tries: 3, robots: true, reason: "unreachable"},
		"without robots":    {err: refused, tries: 3, reason: "unreachable"},
		"dies midway":       {err: refused, after: 10, tries: 11, reason: "unreachable"},
		"hangs up for ever": {err: io.ErrUnexpectedEOF, after: 10, tries: 150, reason: "connection cut"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var n atomic.Int64
				w, began := &web{robots: "answer", answer: func(*components.Request, int) (*components.Response, error) {
					if int(n.Add(1)) <= c.after {
						return page(), nil
					}
					return nil, c.err
				}}, time.Now()
				_, report, _ := crawl(t, w, &trawl.Options{IgnoreRobots: !c.robots}, numbered("http://s.test/%d", 1000)...)
				assert.Equal(t, map[string]int{c.reason: 1000 - c.after}, report.FailedBy)
				assert.LessOrEqual(t, len(w.log), c.after+c.tries)
				assert.Less(t, time.Since(began), 40*time.Second)
			})
		})
	}
}

func TestARunOfBadPagesOrARestartIsNoDeadHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		w := &web{answer: func(req *components.Request, _ int) (*components.Response, error) {
			switch since := time.Since(began); {
			case strings.Contains(req.URL, "/bad"):
				return nil, io.ErrUnexpectedEOF
			case strings.Contains(req.URL, "b.test") && since > time.Second && since < 9*time.Second:
				return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
			}
			return page(), nil
		}}
		items, _, _ := crawl(t, w, nil, slices.Concat(numbered("http://a.test/bad%d", 40), numbered("http://a.test/%d", 5), numbered("http://b.test/%d", 50))...)
		assert.Len(t, items, 55)
	})
}

func TestRobotsRulesAndCrawlDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := everywhere()
		w.answer = func(*components.Request, int) (*components.Response, error) {
			return page("/1", "/2", "/3", "/staff/x"), nil
		}
		w.robots = "\xEF\xBB\xBFUser-agent: *\r\nDisallow: /staff\r\nCrawl-delay: 0.5\r\n\r\nUser-agent: otherbot\r\nCrawl-delay: 30"
		items, report, err := crawl(t, w, fast(), "http://s.test/", "http://s.test/staff")
		require.ErrorIs(t, err, trawl.ErrPagesFailed)
		assert.Len(t, items, 4)
		assert.Empty(t, w.hits("staff"))
		assert.Equal(t, 1, report.SkippedBy["robots.txt"])
		assert.EqualError(t, report.Failures[0], "send http://s.test/staff: forbidden by robots.txt")
		assert.Equal(t, slices.Repeat([]time.Duration{500 * time.Millisecond}, 3), gaps(w.log))

		items, _, err = crawl(t, w, &trawl.Options{IgnoreRobots: true}, "http://s.test/")
		require.NoError(t, err)
		assert.Len(t, items, 5)
	})
}

func TestRobotsStatuses(t *testing.T) {
	for name, c := range map[string]struct {
		answer *components.Response
		cause  string
		asks   int
	}{
		"404": {answer: status(404)}, "410": {answer: status(410)}, "403": {answer: status(403)},
		"503":      {status(503), "robots.txt answers HTTP 503 Service Unavailable, which forbids the whole host", 4},
		"redirect": {moved("http://cdn.test/5"), "forbidden by robots.txt", 1},
		"loop":     {moved("/robots.txt"), "", 21},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				pages := map[string]*components.Response{
					"http://s.test/robots.txt": c.answer, "http://s.test/1": page(), "http://s.test/2": page(),
					"http://cdn.test/0": {StatusCode: http.StatusOK, Body: []byte("User-agent: trawl\nDisallow: /")},
				}
				for i := range 5 {
					pages[fmt.Sprint("http://cdn.test/", i+1)] = moved(fmt.Sprint("/", i))
				}
				w := site(pages)
				w.robots = "answer"
				items, _, err := crawl(t, w, nil, "http://s.test/1", "http://s.test/2")
				assert.Len(t, w.hits("robots.txt"), cmp.Or(c.asks, 1))
				if c.cause == "" {
					assert.Len(t, items, 2)
				} else {
					assert.Empty(t, items)
					assert.ErrorContains(t, err, c.cause)
				}
			})
		})
	}
}

func TestRetryAfterHoldsTheHostWhateverTheStatus(t *testing.T) {
	for _, code := range []int{302, 403, 500, 502} {
		for wait, hits := range map[string]int{"60": 5, "86400": 1} {
			synctest.Test(t, func(t *testing.T) {
				w := &web{answer: func(req *components.Request, nth int) (*components.Response, error) {
					if req.URL == "http://s.test/0" && nth == 1 {
						return status(code, "Retry-After", wait, "Location", "/new"), nil
					}
					return page(), nil
				}}
				_, report, _ := crawl(t, w, nil, numbered("http://s.test/%d", 5)...)
				if hits == 1 {
					assert.Len(t, w.log, 1, code)
					assert.Equal(t, map[string]int{"Retry-After too long": 5}, report.FailedBy, code)
				} else {
					require.GreaterOrEqual(t, len(w.log), hits, code)
					assert.Equal(t, time.Minute, gaps(w.log)[0], code)
				}
			})
		}
	}
}

func TestTwoBadPagesAnHourApartDoNotGiveUpTheirHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := site(map[string]*components.Response{
			"http://s.test/1": status(503), "http://s.test/2": status(503), "http://s.test/3": page(),
			"http://hub.test/": page("http://s.test/2", "http://s.test/3"),
		})
		f := wireWith(w, func(ctx context.Context, resp *components.Response) (components.Parsed[string], error) {
			time.Sleep(time.Hour)
			return urlAndLinks(ctx, resp)
		})
		items, _, _ := build(t, f, "pool", &trawl.Options{Scope: "any"}).Run(t.Context(), seeds.URLs("http://s.test/1", "http://hub.test/"))
		assert.Contains(t, items, "http://s.test/3")
	})
}

func TestYesterdaysRobotsHoldWhileTodaysCannotBeHad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &web{robots: "answer", answer: func(req *components.Request, nth int) (*components.Response, error) {
			switch {
			case !strings.HasSuffix(req.URL, "/robots.txt"):
				return page(), nil
			case nth == 1:
				return html("User-agent: *\nDisallow: /39"), nil
			}
			return status(500), nil
		}}
		items, report, _ := crawl(t, w, &trawl.Options{Delay: time.Hour}, numbered("http://s.test/%d", 40)...)
		assert.Len(t, items, 39)
		assert.Equal(t, map[string]int{"robots.txt": 1}, report.FailedBy)
		assert.Greater(t, len(w.hits("robots.txt")), 1)
	})
}

func TestCrawlDelayHoldsForRedirectsIntoTheHost(t *testing.T) {
	for _, kind := range kinds {
		synctest.Test(t, func(t *testing.T) {
			w := &web{robots: "User-agent: *\nCrawl-delay: 5", answer: func(req *components.Request, _ int) (*components.Response, error) {
				if !strings.HasPrefix(req.URL, "http://to.test/") {
					return moved("http://to.test/" + req.URL[len("http://"):]), nil
				}
				return page(), nil
			}}
			items, _, err := build(t, wire(w), kind, nil).Run(t.Context(), seeds.URLs(numbered("http://from%d.test/", 6)...))
			require.NoError(t, err)
			assert.Len(t, items, 6)
			assert.GreaterOrEqual(t, slices.Min(gaps(w.hits("//to.test/"))), 5*time.Second, kind)
		})
	}
}

func TestAHugeRetryAfterIsRememberedAmongThousandsOfHosts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &web{takes: time.Second, answer: func(req *components.Request, _ int) (*components.Response, error) {
			switch {
			case strings.Contains(req.URL, "busy"):
				return status(429, "Retry-After", "86400"), nil
			case req.URL == "http://h4999.test/":
				return page("http://busy.test/again"), nil
			}
			return page(), nil
		}}
		opts := &trawl.Options{Scope: "any", IgnoreRobots: true}
		_, report, _ := crawl(t, w, opts, append([]string{"http://busy.test/"}, numbered("http://h%d.test/", 5000)...)...)
		assert.Len(t, w.hits("busy"), 1)
		assert.Equal(t, map[string]int{"Retry-After too long": 2}, report.FailedBy)
	})
}

func TestASideFetchThatIsGivenUpDoesNotCloseItsHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := everywhere()
		w.robots, w.takes = "answer", time.Second
		f := wireWith(w, func(ctx context.Context, resp *components.Response) (components.Parsed[string], error) {
			brief, cancel := context.WithTimeout(ctx, time.Millisecond)
			defer cancel()
			_, err := running.Fetch(brief, &components.Request{URL: "http://files.test/logo"})
			assert.ErrorIs(t, err, context.DeadlineExceeded)
			return components.Parsed[string]{Items: []string{resp.URL}, Follow: []*components.Request{{URL: "http://files.test/"}}}, nil
		})
		items, _, err := build(t, f, "pool", &trawl.Options{Scope: "any"}).Run(t.Context(), seeds.URLs("http://s.test/"))
		require.NoError(t, err)
		assert.Equal(t, []string{"http://s.test/", "http://files.test/"}, items)
	})
}
