package testenv

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
)

// S3 is a throwaway S3 server on Host, with one bucket and one pair of keys.
type S3 struct {
	server
	Bucket, AccessKeyID, SecretAccessKey string
}

// StartS3 returns a server that is ready for requests. It is rclone, which can serve S3 since version 1.65.
func StartS3(ctx context.Context) (*S3, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	rclone, err := Find("rclone", filepath.Join(cache, "tap-workday-raas", "ci", "rclone", "bin"))
	if err != nil {
		return nil, err
	}
	process, err := newServer("s3")
	if err != nil {
		return nil, err
	}
	s := &S3{server: process, Bucket: "pipelines", AccessKeyID: rand.Text(), SecretAccessKey: rand.Text()}
	serve := exec.Command(rclone, "serve", "s3", "buckets", "--addr", s.address(), "--auth-key", s.AccessKeyID+","+s.SecretAccessKey)
	serve.Dir, serve.Env = s.dir, []string{"HOME=" + s.dir} // so that none of the user's settings or remotes reach it
	if err = os.MkdirAll(s.Folder(), 0o700); err == nil {
		err = s.start(ctx, serve, s.accepts)
	}
	if err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// Endpoint returns the server's URL.
func (s *S3) Endpoint() string { return "http://" + s.address() }

// Folder holds the bucket's objects as files.
func (s *S3) Folder() string { return filepath.Join(s.dir, "buckets", s.Bucket) }
