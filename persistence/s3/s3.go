// Package s3 puts an output's files in a bucket of Amazon S3, or of a service
// that speaks its protocol, once the run is known to be good.
package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"
	"golang.org/x/sync/errgroup"

	"github.com/trawl/trawl/components"
	"github.com/trawl/trawl/internal/web/weburl"
	"github.com/trawl/trawl/persistence"
	"github.com/trawl/trawl/persistence/internal/stage"
)

// Options configure [New].
type Options struct {
	// Client replaces the one that is made from the AWS environment variables
	// and files.
	Client *minio.Client
	// Batch is how many items an object named by {batch} holds: 10,000 when zero.
	Batch int
}

// An Output is the persister that [New] returns. It can be opened again for
// another run.
type Output[U any] struct {
	location
	bad    error // what is wrong with the URL
	format persistence.Format
	opts   Options

	// Of a run.
	client  *minio.Client
	dir     *stage.Dir // nil between runs
	local   *persistence.Output[U]
	written []string
}

// New writes a format to a URL such as "s3://bucket/2026/items.csv.gz". The key
// may be any name that [persistence.File] takes, or a template of
// [persistence.Files].
//
// The files are built in the temporary folder, and uploaded at Commit. After a
// Close with no Commit the bucket is as it was, and Written names the partial
// file on this machine. opts may be nil.
func New[U any](url string, format persistence.Format, opts *Options) *Output[U] {
	o := &Output[U]{format: format, opts: *cmp.Or(opts, &Options{})}
	o.location, o.bad = parse(url)
	return o
}

// A location is a URL in parts. Its key is prefix and then name.
type location struct {
	bucket string
	prefix string // empty, or ends in a slash
	name   string // a file's, or a template
}

func parse(url string) (location, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	bucket, key, _ := strings.Cut(rest, "/")
	switch {
	case !strings.EqualFold(scheme, "s3") || bucket == "" || key == "" || strings.HasSuffix(key, "/"):
		return location{}, fmt.Errorf("%q is not an object's URL, such as s3://bucket/items.csv", weburl.Redact(url))
	case s3utils.CheckValidBucketName(bucket) != nil || strings.Contains(bucket, ":"): // it may hold a password
		return location{}, errors.New("the s3:// URL has no valid bucket name; credentials and the endpoint go in the AWS environment variables")
	case !fs.ValidPath(key):
		return location{}, fmt.Errorf(`%s: a part of the key is empty, "." or ".."`, url)
	}
	fixed, _, isTemplate := strings.Cut(key, "{")
	prefix, _ := path.Split(fixed)
	if folder := strings.TrimSuffix(prefix, "/"); isTemplate && strings.EqualFold(path.Ext(folder), ".zip") {
		prefix, _ = path.Split(folder)
	}
	return location{bucket: bucket, prefix: prefix, name: key[len(prefix):]}, nil
}

func (l location) url(name string) string { return "s3://" + l.bucket + "/" + l.prefix + name }

// filesIn returns the output that writes the files to a folder.
func (o *Output[U]) filesIn(folder string) *persistence.Output[U] {
	name := filepath.Join(folder, filepath.FromSlash(o.name))
	if strings.Contains(o.name, "{") {
		return persistence.Files[U](name, o.format, &persistence.FilesOptions{Batch: o.opts.Batch})
	}
	return persistence.File[U](name, o.format)
}

// Check reports a bad URL or setting. It makes no request.
func (o *Output[U]) Check() error {
	if o.bad != nil {
		return o.bad
	}
	if err := o.filesIn(os.TempDir()).Check(); err != nil {
		return o.wrap(cmp.Or(errors.Unwrap(err), err)) // without the temporary name
	}
	return nil
}

// Open begins a run, and fails if the credentials may not write to the bucket.
func (o *Output[U]) Open(ctx context.Context) error {
	if o.dir != nil {
		return o.wrap(errors.New("it is already open"))
	}
	if err := o.Check(); err != nil {
		return err
	}
	if err := o.connect(ctx); err != nil {
		return o.wrap(err)
	}
	dir, err := stage.New(os.TempDir(), o.url(o.name))
	if err != nil {
		return o.wrap(err)
	}
	o.dir, o.written = dir, nil
	o.local = o.filesIn(o.folder())
	if err = os.Mkdir(o.folder(), 0o700); err == nil {
		err = o.local.Open(ctx)
	}
	if err != nil {
		return errors.Join(o.wrap(err), o.release())
	}
	return nil
}

func (o *Output[U]) folder() string { return o.dir.Path("objects") }

// connect tries the access with an upload that it abandons. That needs just the
// right to write, and makes no object.
func (o *Output[U]) connect(ctx context.Context) (err error) {
	o.client = o.opts.Client
	if o.client == nil {
		o.client, err = clientFromEnvironment()
		if err != nil {
			return err
		}
	}
	core, key := minio.Core{Client: o.client}, o.prefix+o.name
	id, err := core.NewMultipartUpload(ctx, o.bucket, key, minio.PutObjectOptions{})
	if err == nil {
		_ = core.AbortMultipartUpload(ctx, o.bucket, key, id) // it has no parts, so it holds nothing
	}
	return err
}

func (o *Output[U]) ready(ctx context.Context) error {
	switch {
	case o.local == nil:
		return o.Open(ctx)
	case o.dir == nil:
		return o.wrap(errors.New("it is closed"))
	}
	return nil
}

// Persist writes items to the files on this machine.
func (o *Output[U]) Persist(ctx context.Context, items []U) error {
	if err := o.ready(ctx); err != nil {
		return err
	}
	return o.local.Persist(ctx, items)
}

// Provisional returns true: nothing is in the bucket until Commit.
func (o *Output[U]) Provisional() bool { return true }

// CanRewind implements [components.Rewinder].
func (o *Output[U]) CanRewind() bool { return o.dir != nil && o.local.CanRewind() }

// Rewind forgets the run's items so far.
func (o *Output[U]) Rewind(ctx context.Context) error {
	if err := o.ready(ctx); err != nil {
		return err
	}
	return o.local.Rewind(ctx)
}

// BySite reports whether the output is open, and has objects of its own for each site.
func (o *Output[U]) BySite() bool { return o.dir != nil && o.local.BySite() }

var (
	_ components.Rewinder      = (*Output[string])(nil)
	_ components.SitePersister = (*Output[string])(nil)
)

// Commit uploads the files. Each object appears whole. If an upload fails, the
// files stay on this machine, and the error says where.
func (o *Output[U]) Commit(ctx context.Context) error {
	if err := o.ready(ctx); err != nil {
		return err
	}
	if err := o.local.Commit(ctx); err != nil {
		return err
	}
	if err := o.upload(ctx); err != nil {
		if keepErr := o.keep(); keepErr != nil || len(o.written) == 0 {
			return o.wrap(errors.Join(err, keepErr))
		}
		return errors.Join(o.wrap(fmt.Errorf("%w; the items are in %s", err, o.written[0])), o.release())
	}
	for _, name := range o.localNames() {
		o.written = append(o.written, o.url(filepath.ToSlash(name)))
	}
	return errors.Join(o.wrap(o.dropOldBatches(ctx)), o.release())
}

// dropOldBatches removes the higher batches that a longer run left, since a
// reader of all the objects would otherwise get items twice.
func (o *Output[U]) dropOldBatches(ctx context.Context) error {
	for _, names := range o.local.LaterBatches() {
		for name := range names {
			_, err := o.client.StatObject(ctx, o.bucket, o.prefix+name, minio.StatObjectOptions{})
			if minio.ToErrorResponse(err).StatusCode == http.StatusNotFound {
				break
			}
			if err == nil {
				err = o.client.RemoveObject(ctx, o.bucket, o.prefix+name, minio.RemoveObjectOptions{})
			}
			if err != nil {
				return fmt.Errorf("the items are uploaded, but an earlier run's %s may remain; {batch} needs the rights to list, get and delete: %w", name, err)
			}
		}
	}
	return nil
}

func (o *Output[U]) upload(ctx context.Context) error {
	// Over http the library would sign the body in chunks, which some services store
	// with their framing. A plain body with its MD5 suits them all.
	put := minio.PutObjectOptions{DisableContentSha256: true, SendContentMd5: true}
	uploads, ctx := errgroup.WithContext(ctx)
	uploads.SetLimit(8)
	err := fs.WalkDir(os.DirFS(o.folder()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			uploads.Go(func() error {
				_, err := o.client.FPutObject(ctx, o.bucket, o.prefix+name, filepath.Join(o.folder(), name), put)
				return err
			})
		}
		return cmp.Or(err, ctx.Err())
	})
	return cmp.Or(uploads.Wait(), err)
}

// localNames returns what has been written, relative to the folder, which itself is "".
func (o *Output[U]) localNames() (names []string) {
	for _, written := range o.local.Written() {
		names = append(names, strings.TrimLeft(strings.TrimPrefix(written, o.folder()), `/\`))
	}
	return names
}

// keep moves the files to where the next run will not remove them.
func (o *Output[U]) keep() error {
	names := o.localNames()
	if len(names) == 0 {
		return nil
	}
	parent, err := os.MkdirTemp("", "trawl-s3-")
	if err != nil {
		return err
	}
	kept := filepath.Join(parent, o.bucket)
	if err := os.Rename(o.folder(), kept); err != nil {
		return err
	}
	for _, name := range names {
		o.written = append(o.written, filepath.Join(kept, name))
	}
	return nil
}

// Close ends the run. If there was no Commit, any items go to a partial file in
// the temporary folder.
func (o *Output[U]) Close() error {
	if o.dir == nil {
		return nil
	}
	return errors.Join(o.local.Close(), o.wrap(o.keep()), o.release())
}

func (o *Output[U]) release() error {
	err := o.dir.Remove()
	o.dir = nil
	return o.wrap(err)
}

// Written returns the URL that the last run wrote to or, if it uploaded nothing,
// where its items are on this machine.
func (o *Output[U]) Written() []string { return slices.Clone(o.written) }

func (o *Output[U]) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("write %s: %w", o.url(o.name), err)
}
