// Package tokens rations access to MySQL with one Redis list of tokens for each item.
//
// A token is permission to ask, never a unit of stock. A surplus one is harmless, and a missing
// one is mended by levelling the list to MySQL's free count. So Redis may lose or repeat anything.
package tokens

import (
	"context"
	"crypto/tls"
	"sync"
	"time"

	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/tlsfiles"
)

const (
	// maxTokens bounds a list, however large the stock.
	maxTokens = 4096
	// maxLineTokens lets an order for more units than a list holds get through.
	maxLineTokens = 64
	// levelEvery is the life of the levelling lock. It bounds how fast surplus tokens can appear.
	levelEvery = 20 * time.Millisecond

	// Redis answers so fast that, unpaced, a rush would make a call for every few purchases.
	takePace, takeEnough = 2 * time.Millisecond, 32
	callTimeout          = 500 * time.Millisecond
	// restAfterFailure is how long sales go without Redis before it is tried again.
	restAfterFailure = time.Second
)

// Lists is the token lists of all sales.
type Lists struct {
	server server
	// anyNode serves a Redis that is no cluster, and a cluster's keys while their primary is unknown.
	anyNode *node
	// primaries has a cluster's nodes by address.
	primaries sync.Map
}

// server keeps the client's types out of Lists. The compiler spends
// seconds on them in every package that can reach them.
type server interface {
	guardServer
	take(ctx context.Context, cs calls) error
	give(ctx context.Context, cs calls) error
	turn(ctx context.Context, budget string, n int, period time.Duration) (bool, error)
	// primaryOf never waits. It is empty unless a cluster has said where the tag lives.
	primaryOf(tag string) (addr string)
	ping(ctx context.Context) error
	close() error
}

// Request names the tokens of one order.
type Request struct {
	Sale  domain.SaleRef
	Lines []domain.Line
	// Items, if set, has free counts just read from MySQL. Lists that run short are levelled to them.
	Items map[domain.SKU]domain.Stock
}

// Open prepares the lists at the URL of a server, a cluster or its sentinels. It does not connect.
// Settings in secure turn TLS on, and replace any in the URL.
func Open(url, namespace string, secure *tls.Config) (*Lists, error) {
	server, err := openRedis(url, namespace, secure)
	if err != nil {
		return nil, err
	}
	return &Lists{server: server, anyNode: newNode("", server)}, nil
}

// Close sends the tokens that are still to be given back, and disconnects.
func (l *Lists) Close() error {
	l.anyNode.drain()
	for _, n := range l.primaries.Range {
		n.(*node).drain()
	}
	return l.server.close()
}

// Ping reports whether Redis answers.
func (l *Lists) Ping(ctx context.Context) error { return tlsfiles.ExplainHangUp(l.server.ping(ctx)) }

// TryScript runs a script that writes, which a Redis that is full, read-only or too strict refuses though it answers. Its key expires at once.
func (l *Lists) TryScript(ctx context.Context) error {
	_, err := l.server.turn(ctx, "doctor", 1, time.Second)
	return err
}

// Take pops the request's tokens, all or none, and reports whether it may go to MySQL.
// Without Redis every request may, and only the admission queue's bound rations them.
func (l *Lists) Take(request Request) bool {
	n := l.nodeOf(string(request.Sale.Store))
	if len(request.Lines) == 0 || n.resting.Load() {
		return true
	}
	got, err := n.takes.Do(request, len(request.Lines))
	return got || err != nil
}

// Give pushes tokens back, soon and at best effort.
func (l *Lists) Give(sale domain.SaleRef, lines []domain.Line) {
	if n := l.nodeOf(string(sale.Store)); len(lines) > 0 && !n.resting.Load() {
		n.gives.Offer(Request{Sale: sale, Lines: lines}, len(lines))
	}
}

// Turn reports whether a budget that all processes share, of n calls a period,
// has room for one now. Without Redis it always has.
func (l *Lists) Turn(ctx context.Context, budget string, n int, period time.Duration) bool {
	var allowed bool
	err := l.nodeOf(budget).briefly(context.WithoutCancel(ctx), func(ctx context.Context) (err error) {
		allowed, err = l.server.turn(ctx, budget, n, period)
		return err
	})
	return allowed || err != nil
}
