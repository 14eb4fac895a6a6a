package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/seckill/seckill/internal/sleep"
)

const pollInterval = 50 * time.Millisecond

// Await polls until done, and returns the error that came with it. An error
// without done is tried again, and explains a timeout.
func Await(ctx context.Context, limit time.Duration, what string, poll func() (done bool, err error)) error {
	deadline := time.Now().Add(limit)
	for {
		done, err := poll()
		if done {
			return err
		}
		if time.Now().After(deadline) || !sleep.For(ctx, pollInterval) {
			return errors.Join(fmt.Errorf("waited up to %v for %s", limit, what), err, ctx.Err())
		}
	}
}
