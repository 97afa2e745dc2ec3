package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"tap-workday-raas/protocol"
	"tap-workday-raas/tap/fault"
)

// stopOnSignal lets the run wind down when asked to stop. Until it is called a
// signal kills the process, which is right while there is nothing to finish.
func (c *console) stopOnSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		c.signalled.Store(fault.Cancelled.Errorf("the run was stopped by a signal (%v)", <-signals))
		c.stop()
	}()
}

// output takes over stdout, and stops the run if its reader goes away.
func (c *console) output(ctx context.Context) *protocol.Writer {
	c.out = protocol.NewWriter(ctx, os.Stdout)
	go func() {
		<-c.out.Closed()
		c.stop()
	}()
	return c.out
}

// explainStop replaces the errors of a stopped run, one for each write and
// report that was interrupted, with the reason for the stop.
func (c *console) explainStop(err error) error {
	isStop := func(e *fault.Error) bool { return e.Code == fault.Cancelled || e.Code == fault.Output }
	all := fault.All(err)
	if !slices.ContainsFunc(all, isStop) {
		return err
	}
	others := fault.Join(slices.DeleteFunc(all, isStop))
	// The signal comes first, since Ctrl-C in a pipeline closes stdout as well.
	if bySignal := c.signalled.Load(); bySignal != nil {
		return errors.Join(others, bySignal)
	}
	if c.out != nil && c.out.Err() != nil {
		return errors.Join(others, c.out.Err())
	}
	return err
}
