package filestore

import (
	"testing"

	"tap-workday-raas/tap/config"
)

func TestWorkdaysOwnServersAreKnownToDeleteOnDownload(t *testing.T) {
	for url, want := range map[string]bool{
		"sftp://sftp.workday.com": true, "sftp://WD5-sftp.MyWorkday.com:2222/out": true,
		"sftp://notworkday.com": false, "sftp://workday.com.example.com": false, "file:///sftp.workday.com": false,
	} {
		if got := DeletesOnDownload(config.Files{URL: url}); got != want {
			t.Errorf("%s: got %t", url, got)
		}
	}
}
