package tokens

import (
	"context"
	"fmt"
	"slices"

	"github.com/seckill/seckill/internal/domain"
)

const doNotLevel = -1

type item struct {
	sale domain.SaleRef
	sku  domain.SKU
}

// call is one store's share of a batch. Stores never share a script call, as they may
// live on different nodes, but their calls share a round trip.
type call struct {
	items []item
	// amounts has one number for each item: the length to level to, or the tokens to add.
	amounts []int64
	demands []demand
	// reply has a character for each of the demands' requests.
	reply string
}

// demand is requests in a row that want the same, as a crowd does.
type demand struct {
	// requests are positions in the batch.
	requests []int
	// lines has each line's item number, from 1, and tokens.
	lines []int64
}

func (c *call) want(request int, lines []int64) {
	if n := len(c.demands); n == 0 || !slices.Equal(c.demands[n-1].lines, lines) {
		c.demands = append(c.demands, demand{lines: slices.Clone(lines)})
	}
	last := &c.demands[len(c.demands)-1]
	last.requests = append(last.requests, request)
}

// served marks the requests that got their tokens.
func (c *call) served(got []bool) error {
	var requests []int
	for _, d := range c.demands {
		requests = append(requests, d.requests...)
	}
	if len(c.reply) != len(requests) {
		return fmt.Errorf("the take script answered %q", c.reply)
	}
	for i, request := range requests {
		got[request] = c.reply[i] == '1'
	}
	return nil
}

type calls struct {
	byStore map[domain.StoreID]*call
	numbers map[item]int
}

func newCalls() calls { return calls{byStore: map[domain.StoreID]*call{}, numbers: map[item]int{}} }

func (cs calls) of(store domain.StoreID) *call {
	if cs.byStore[store] == nil {
		cs.byStore[store] = &call{}
	}
	return cs.byStore[store]
}

// number is the item's position in its store's call. A new item starts with the given amount.
func (cs calls) number(it item, amount int64) int {
	n, known := cs.numbers[it]
	if !known {
		c := cs.of(it.sale.Store)
		n = len(c.items)
		cs.numbers[it], c.items, c.amounts = n, append(c.items, it), append(c.amounts, amount)
	}
	return n
}

func (n *node) take(ctx context.Context, requests []Request, got []bool) error {
	cs := newCalls()
	var lines []int64
	for i, request := range requests {
		c := cs.of(request.Sale.Store)
		lines = lines[:0]
		for _, line := range request.Lines {
			at := cs.number(item{request.Sale, line.SKU}, doNotLevel)
			lines = append(lines, int64(at+1), min(line.Quantity, maxLineTokens))
			if stock, fresh := request.Items[line.SKU]; fresh {
				c.amounts[at] = min(stock.Free, maxTokens)
			}
		}
		c.want(i, lines)
	}
	if err := n.guarded(func() error { return n.server.take(ctx, cs) }); err != nil {
		return err
	}
	for _, c := range cs.byStore {
		if err := c.served(got); err != nil {
			return err
		}
	}
	return nil
}

// Level is a list and the free count to level it to.
type Level struct {
	Sale domain.SaleRef
	SKU  domain.SKU
	Free int64
}

// Warm levels lists ahead of their crowd.
func (l *Lists) Warm(ctx context.Context, levels []Level) error {
	cs := newCalls()
	for _, level := range levels {
		cs.number(item{level.Sale, level.SKU}, min(level.Free, maxTokens))
	}
	return l.server.take(ctx, cs)
}

func (n *node) give(ctx context.Context, requests []Request, _ []struct{}) error {
	cs := newCalls()
	for _, request := range requests {
		for _, line := range request.Lines {
			at := cs.number(item{request.Sale, line.SKU}, 0)
			cs.of(request.Sale.Store).amounts[at] += min(line.Quantity, maxLineTokens)
		}
	}
	return n.guarded(func() error { return n.server.give(ctx, cs) })
}
