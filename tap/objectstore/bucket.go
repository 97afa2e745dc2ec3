package objectstore

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"tap-workday-raas/tap/config"
	"tap-workday-raas/tap/fault"
)

const tries = 5 // of each request

type bucket struct {
	client       *minio.Client
	name, prefix string // the prefix ends with a slash
	lease        lease
}

func newBucket(settings config.ChangeStore, place, name string, transport http.RoundTripper) (*bucket, error) {
	b := &bucket{lease: lease{lasts: leaseTime}}
	b.name, b.prefix, _ = strings.Cut(path.Join(place, name)+"/", "/")
	login, err := chooseLogin(settings)
	if err != nil {
		return nil, err
	}
	endpoint, err := url.Parse(cmp.Or(settings.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err == nil {
		b.client, err = minio.New(endpoint.Host, &minio.Options{
			Creds: login, Secure: endpoint.Scheme != "http", Transport: transport, MaxRetries: tries,
			Region: cmp.Or(settings.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		})
	}
	if err != nil {
		return nil, fault.Config.Errorf("the change store's endpoint is not a server's address").
			WithFix("set change_store.endpoint to one such as https://s3.example.com")
	}
	return b, nil
}

// chooseLogin asks the machine for a role's credentials only if the config says so.
func chooseLogin(settings config.ChangeStore) (*credentials.Credentials, error) {
	switch fromEnvironment, _ := new(credentials.EnvAWS).Retrieve(); {
	case settings.UseRole:
		return credentials.NewIAM(""), nil
	case settings.AccessKeyID != "":
		return credentials.NewStaticV4(settings.AccessKeyID, settings.SecretAccessKey, ""), nil
	case !fromEnvironment.SignerType.IsAnonymous():
		return credentials.NewEnvAWS(), nil
	}
	return nil, fault.Config.Errorf("the change store is a bucket, but has no login").
		WithFix("set change_store.access_key_id and secret_access_key, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or change_store.use_role")
}

func (b *bucket) String() string { return "s3://" + b.name + "/" + b.prefix }

func (b *bucket) List(ctx context.Context) (names []string, err error) {
	objects, err := b.objects(ctx, "")
	for _, object := range objects {
		names = append(names, object.Key)
	}
	return names, err
}

// objects lists those whose names start with some text, without the bucket's prefix.
func (b *bucket) objects(ctx context.Context, start string) (all []minio.ObjectInfo, err error) {
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix + start}) {
		if object.Err != nil {
			return nil, b.failed("listed", object.Err)
		}
		object.Key = strings.TrimPrefix(object.Key, b.prefix)
		all = append(all, object)
	}
	return all, ctx.Err() // a cancelled listing just ends
}

func (b *bucket) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	body, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.prefix+name, minio.GetObjectOptions{})
	return download{body, b}, b.failed("read", err)
}

// download gives a broken connection its own fault, so that it is not taken for a damaged file.
type download struct {
	io.ReadCloser
	from *bucket
}

func (d download) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	if err == io.EOF {
		return n, err
	}
	return n, d.from.failed("read", err)
}

func (b *bucket) Put(ctx context.Context, name string, content *io.SectionReader) error {
	if err := b.checkLease(ctx); err != nil {
		return err
	}
	return b.put(ctx, name, content, content.Size())
}

// put makes one request, since the parts of a killed upload would stay in the bucket unseen.
func (b *bucket) put(ctx context.Context, name string, content io.ReadSeeker, size int64) error {
	_, err := b.client.PutObject(ctx, b.name, b.prefix+name, content, size, minio.PutObjectOptions{DisableMultipart: true})
	return b.failed("written", err)
}

func (b *bucket) Delete(ctx context.Context, name string) error {
	return b.failed("cleared of old files", b.client.RemoveObject(ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{}))
}

func (b *bucket) failed(action string, err error) error {
	answer, answered := errors.AsType[minio.ErrorResponse](err)
	switch status := answer.StatusCode; {
	case err == nil, errors.Is(err, context.Canceled):
		return err
	case !answered:
		return fault.StoreUnavailable.Errorf("the change store %s cannot be %s: %v", b, action, err)
	case status == http.StatusTooManyRequests, status >= 500 && status != http.StatusInsufficientStorage:
		return fault.StoreUnavailable.Errorf("the change store %s cannot be %s: the server answers %d %.60q", b, action, status, answer.Code)
	}
	// The server's own message is left out, since it may quote the login.
	return fault.Store.Errorf("the change store %s cannot be %s: the server answers %d %.60q", b, action, answer.StatusCode, answer.Code).
		WithFix("check change_store's url, endpoint, region and keys; the bucket must exist and have room, and the keys must list, get, put and delete its objects")
}
