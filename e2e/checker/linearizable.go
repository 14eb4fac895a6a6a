package checker

import (
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/seckill/seckill/e2e/history"
)

const (
	// The search is exponential in the requests in flight, so it takes small sales.
	maxModelIntents = 200
	searchTimeout   = time.Minute
)

// checkLinearizable asks whether one shelf, serving one request at a time, could
// have given the replies. That is stricter than the bounds of checkStock, which
// judge each reply alone. The model has one item, and no expiry, cart or shipment.
func (c *caseFile) checkLinearizable() {
	for _, sale := range c.Sales {
		intents := c.intentsOf(sale.ID)
		if len(sale.Items) != 1 || len(intents) > maxModelIntents || sale.CartTTL > 0 || !c.fitsModel(sale.ID) {
			continue
		}
		model := shelf{item: sale.Items[0]}
		var operations []porcupine.Operation
		for i, intent := range intents {
			attempts := c.attempts[intent]
			model.wants = append(model.wants, want{intent.Shopper, attempts[0].Lines[0].Quantity})
			operations = append(operations, c.operationsOf(i, attempts)...)
		}
		if result := porcupine.CheckOperationsTimeout(model.porcupine(), model.withoutImplied(operations), searchTimeout); result != porcupine.Ok {
			c.report(NotLinearizable, "%s, %d operations: %s", sale.ID, len(operations), result)
		}
	}
}

func (c *caseFile) intentsOf(sale string) []history.Intent {
	var intents []history.Intent
	for intent := range c.attempts {
		if intent.Sale == sale {
			intents = append(intents, intent)
		}
	}
	return intents
}

// fitsModel says that no order of the sale can have expired, that a 202 named each, and that its stock stood still.
func (c *caseFile) fitsModel(sale string) bool {
	for _, o := range c.orders {
		if o.Sale == sale && (o.PayBy.Before(o.readAt) || firstProof(o.attempts).Equal(never)) {
			return false
		}
	}
	return !slices.ContainsFunc(c.books.Shipments, func(s history.Shipment) bool { return s.Sale == sale })
}

// operationsOf leaves no unknown outcome to the search. An intent takes effect
// once, so its first success is stretched back to the first attempt that may
// have been the real one. The same goes for the order's cancellation.
func (c *caseFile) operationsOf(intent int, attempts []history.Purchase) []porcupine.Operation {
	var operations []porcupine.Operation
	add := func(what move, call, ret time.Time) {
		operations = append(operations, porcupine.Operation{Input: request{intent, what}, Call: call.UnixNano(), Return: ret.UnixNano()})
	}
	for _, p := range attempts {
		switch p.Code {
		case history.SoldOut:
			add(refuseSoldOut, p.Call, p.Return)
		case history.LimitReached:
			add(refuseOverLimit, p.Call, p.Return)
		}
	}
	for _, id := range acceptedAs(attempts) {
		replies := repliesOf(attempts)
		add(grant, firstChance(replies), firstProof(replies))
		if o := c.orders[id]; o != nil && o.Status == history.Cancelled && len(o.cancels) > 0 {
			add(release, firstChance(o.cancels), firstProof(o.cancels))
		}
	}
	return operations
}

type move int

const (
	grant move = iota
	release
	refuseSoldOut
	refuseOverLimit
)

// request is a move made for an intent, given as an index into shelf.wants.
type request struct {
	intent int
	move   move
}

type want struct {
	shopper string
	units   int64
}

// shelf is the plain stock model. Its state is a string of one mark per intent.
type shelf struct {
	item  history.Item
	wants []want
}

const (
	markAbsent   = '-'
	markHeld     = 'h'
	markReleased = 'r'
)

func (s shelf) porcupine() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return string(slices.Repeat([]byte{markAbsent}, len(s.wants))) },
		Step: func(state, input, _ any) (bool, any) {
			marks, _ := state.(string)
			r, _ := input.(request)
			return s.step(marks, r)
		},
	}
}

// withoutImplied drops each refusal that is right whenever another, given within its time, is.
// That changes no verdict, and each refusal in flight doubles the search.
func (s shelf) withoutImplied(operations []porcupine.Operation) []porcupine.Operation {
	requestOf := func(o porcupine.Operation) request { r, _ := o.Input.(request); return r }
	granted := map[int]bool{}
	for _, o := range operations {
		granted[requestOf(o).intent] = granted[requestOf(o).intent] || requestOf(o).move == grant
	}
	return slices.DeleteFunc(slices.Clone(operations), func(outer porcupine.Operation) bool {
		r := requestOf(outer)
		return !granted[r.intent] && slices.ContainsFunc(operations, func(inner porcupine.Operation) bool {
			other := requestOf(inner)
			asked, less := s.wants[r.intent], s.wants[other.intent]
			return other.move == r.move && less.units <= asked.units && (r.move == refuseSoldOut || less.shopper == asked.shopper) &&
				outer.Call < inner.Call && inner.Return < outer.Return
		})
	})
}

func (s shelf) step(marks string, r request) (legal bool, next string) {
	asked := s.wants[r.intent]
	all, own := asked.units, asked.units
	for i, w := range s.wants {
		if marks[i] == markHeld {
			all += w.units
			if w.shopper == asked.shopper {
				own += w.units
			}
		}
	}
	isNew, inStock, inLimit := marks[r.intent] == markAbsent, all <= s.item.Stock, s.item.Limit == 0 || own <= s.item.Limit
	marked := func(mark byte) string { return marks[:r.intent] + string(mark) + marks[r.intent+1:] }
	switch r.move {
	case grant:
		return isNew && inStock && inLimit, marked(markHeld)
	case release:
		return marks[r.intent] == markHeld, marked(markReleased)
	case refuseSoldOut:
		return isNew && !inStock, marks
	default:
		return isNew && !inLimit, marks
	}
}
