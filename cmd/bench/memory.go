package main

import (
	"bytes"
	"fmt"
	"os"
	"time"
)

const peakInterval = 10 * time.Millisecond

// watchPeak follows a process's peak resident memory until the returned
// function is called. It reads Linux's high-water mark, because ru_maxrss starts
// from the parent's own peak. The mark goes with the process, so growth in the
// last interval is missed, and a process shorter than that has no figure.
func watchPeak(pid int) (stop func() int) {
	result := make(chan int)
	go func() {
		peak, tick := 0, time.Tick(peakInterval)
		for {
			select {
			case <-tick:
				peak = max(peak, kibibytes(fmt.Sprintf("/proc/%d/status", pid), "VmHWM")<<10)
			case result <- peak:
				return
			}
		}
	}()
	return func() int { return <-result }
}

// procField returns what follows "name:" in one of Linux's /proc files.
func procField(path, name string) string {
	text, _ := os.ReadFile(path) // other systems have no such file, and so no value
	for line := range bytes.Lines(text) {
		if key, value, _ := bytes.Cut(line, []byte(":")); string(bytes.TrimSpace(key)) == name {
			return string(bytes.TrimSpace(value))
		}
	}
	return ""
}

func kibibytes(path, name string) (n int) {
	_, _ = fmt.Sscan(procField(path, name), &n)
	return n
}
