package acceptance

import (
	"flag"
	"fmt"
	"runtime"
	"testing"
)

// TestMain suits the defaults to thousands of short syncs.
func TestMain(m *testing.M) {
	// Many tests wait for a retry or a timeout, and one for each core would leave the cores idle. -parallel overrides this.
	if err := flag.Set("test.parallel", fmt.Sprint(max(6, runtime.GOMAXPROCS(0)))); err != nil {
		panic(err)
	}
	// Each sync leaves buffers behind and keeps little, so the collector would run all the time.
	// It runs less often for this block, which is never touched and so takes no memory.
	unused := make([]byte, 128<<20)
	m.Run()
	runtime.KeepAlive(unused)
}
