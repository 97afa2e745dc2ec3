package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestABatchFolderIsJudgedByItsFullPath(t *testing.T) {
	project := filepath.Join(t.TempDir(), "team#2")
	if err := os.Mkdir(project, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(project)
	if _, err := readBatchRoot("batches"); err == nil {
		t.Error("a target would be sent a path that it cuts at the #")
	}
}
