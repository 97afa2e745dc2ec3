package config

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// SendChanges is the value of a report's send that sends only what differs from the last run.
const SendChanges = "changes"

// ChangeStore is where such reports remember what they have sent.
type ChangeStore struct {
	URL string `json:"url"` // a folder's path, or s3://bucket/prefix

	Endpoint        string `json:"endpoint"`
	Region          string `json:"region"`
	AccessKeyID     string `json:"access_key_id"`
	SecretAccessKey string `json:"secret_access_key"`
	UseRole         bool   `json:"use_role"`
}

func (p *problems) requireChangeStore(c *Config, user place) {
	if c.ChangeStore == nil && !p.reported("change_store") && !p.reported("change_store.url") {
		p.addWithFix("change_store", `set it to {"url": "a folder, or s3://bucket/prefix"}, in a place that outlasts each run`, "is missing, and %s needs it", user)
	}
}

func (p *problems) checkChangeStore(s *ChangeStore, at place) {
	switch {
	case s == nil:
	case s.URL == "":
		p.require(at.key("url"), false)
	case !strings.HasPrefix(s.URL, "s3://") && *s != ChangeStore{URL: s.URL}:
		p.addWithFix(at.key("url"), "set it to s3://bucket/prefix, or remove the other settings of change_store", "is a folder, but the store has settings for S3")
	case s.UseRole && s.AccessKeyID+s.SecretAccessKey != "":
		p.add(at.key("use_role"), "and keys are both set: keep one")
	case s.AccessKeyID+s.SecretAccessKey != "":
		p.require(at.key("access_key_id"), s.AccessKeyID != "")
		p.require(at.key("secret_access_key"), s.SecretAccessKey != "")
	}
}

var bucketURL = regexp.MustCompile(`^(?i:s3)://([\w.-]{3,63}(/.*)?)$`)

func readStoreURL(text string) (string, error) {
	if parts := bucketURL.FindStringSubmatch(text); parts != nil {
		return "s3://" + parts[1], nil
	}
	if path, isFolder := folderPath(text); isFolder {
		return path, nil
	}
	return "", errors.New("must be a folder or s3://bucket/prefix; a server's address goes in endpoint")
}

func readStoreEndpoint(text string) (string, error) {
	u, err := url.Parse(withScheme(text))
	switch {
	case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || strings.Trim(u.Path, "/") != "":
		return "", errors.New("must be a server's address with no path, such as https://s3.example.com")
	case u.User != nil:
		return "", errLoginInURL
	}
	return u.Scheme + "://" + u.Host, nil
}
