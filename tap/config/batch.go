package config

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
)

// BatchEntry names the entry of a Singer state that says whose batch files were loaded. No report may have that name.
const BatchEntry = "_batch_files"

const defaultBatchSize = 10_000 // as in the Meltano SDK

// Batch asks for Singer's BATCH messages, in the Meltano SDK's words.
type Batch struct {
	Encoding BatchEncoding `json:"encoding"`
	Storage  BatchStorage  `json:"storage"`
	Size     int           `json:"batch_size"` // always set
}

// BatchEncoding can only name the one encoding that is written.
type BatchEncoding struct {
	Format      string `json:"format"`
	Compression string `json:"compression"`
}

// BatchStorage is where batch files go.
type BatchStorage struct {
	Root   string `json:"root"` // a path, even if a URL was given
	Prefix string `json:"prefix"`
}

func (p *problems) resolveBatch(c *Config) {
	b := c.Batch
	if b == nil {
		return
	}
	if b.Storage.Root == "" {
		p.addWithFix("batch_config.storage.root", "set it to a folder that both the tap and the target can reach", "is missing")
	}
	if c.Timestamps == "as_sent" {
		p.addWithFix("timestamps", "set timestamps to utc, or remove batch_config",
			"cannot be as_sent with batch_config, since a target may drop the offset of a time in a batch file")
	}
	b.Size = cmp.Or(b.Size, defaultBatchSize)
}

func readBatchRoot(text string) (string, error) {
	path, isFolder := folderPath(text)
	absolute, _ := filepath.Abs(path) // which is what a target is told
	switch {
	case !isFolder:
		return "", errors.New("must be a folder on this machine, as a path or as file:///path")
	case strings.ContainsAny(cmp.Or(absolute, path), "?#"):
		return "", errors.New("has a ? or a # in its full path, which a target would take for the end of the path")
	}
	return path, nil
}

var filePrefix = regexp.MustCompile(`^[\w.-]{1,100}$`)

func readFilePrefix(text string) (string, error) {
	if !filePrefix.MatchString(text) {
		return "", errors.New("must be at most 100 letters, digits, dots, hyphens and underscores; a folder goes in root")
	}
	return text, nil
}
