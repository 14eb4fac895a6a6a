package tokens

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/seckill/seckill/internal/batch"
	"github.com/seckill/seckill/internal/tlsfiles"
)

// node is the work for one primary of a cluster, or for all of any other Redis.
// Each has its own queues and its own rests, so one that fails or freezes holds up no other.
type node struct {
	addr    string
	server  server
	takes   *batch.Queue[Request, bool]
	gives   *batch.Queue[Request, struct{}]
	joins   *batch.Queue[Arrival, Place]
	resting atomic.Bool
}

func newNode(addr string, server server) *node {
	n := &node{addr: addr, server: server}
	n.takes = batch.New(batch.Limits{Name: "token_take", Timeout: callTimeout, Pace: takePace, Enough: takeEnough}, n.take)
	n.gives = batch.New(batch.Limits{Name: "token_give", Timeout: callTimeout, Depth: 256}, n.give)
	n.joins = batch.New(batch.Limits{Name: "room_join", Timeout: callTimeout, Pace: takePace, Enough: takeEnough}, n.join)
	return n
}

// nodeOf finds the node that has the keys with this hash tag.
func (l *Lists) nodeOf(tag string) *node {
	addr := l.server.primaryOf(tag)
	if addr == "" {
		return l.anyNode
	}
	n, known := l.primaries.Load(addr)
	if !known {
		n, _ = l.primaries.LoadOrStore(addr, newNode(addr, l.server))
	}
	return n.(*node)
}

func (n *node) drain() {
	n.takes.Drain()
	n.gives.Drain()
	n.joins.Drain()
}

var errResting = errors.New("redis failed a moment ago")

// guarded runs a batch's calls unless the node has just failed, so that a dead one costs one timeout a second.
func (n *node) guarded(call func() error) error {
	if n.resting.Load() {
		return errResting
	}
	err := call()
	if err != nil && n.resting.CompareAndSwap(false, true) {
		slog.Warn("going on without Redis", "node", n.addr, "error", tlsfiles.ExplainHangUp(err))
		time.AfterFunc(restAfterFailure, func() { n.resting.Store(false) })
	}
	return err
}

// briefly is guarded for a call that comes from no queue of the node's.
func (n *node) briefly(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return n.guarded(func() error { return call(ctx) })
}
