//go:build !unix

package protocol

import "os"

// hungUp cannot tell here: a reader that has gone shows at the next write.
func hungUp(*os.File) bool { return false }
