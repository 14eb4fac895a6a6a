package traffic

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/seckill/seckill/e2e/history"
	"github.com/seckill/seckill/internal/sleep"
)

const (
	// market is the one sale with carts and shipments. They blur what can be known of an item, so the others have none.
	market = "market"
	// loose is never put in a cart, so that shipments are also judged without that blur.
	loose = "loose"

	// A wave brings one errand to the market for so many of its shoppers.
	shoppersPerErrand = 5
	marketRegulars    = 12
)

func drawMarket(rng *rand.Rand) history.Sale {
	return history.Sale{
		ID: market, PayWindow: time.Second, CartTTL: time.Duration(1000+rng.IntN(1000)) * time.Millisecond,
		Items: []history.Item{
			{SKU: rare, Name: "Rare", Price: 4_900, Stock: 10 + rng.Int64N(20), Limit: 2},
			{SKU: pair, Name: "Pair", Price: 350, Stock: 40 + rng.Int64N(60), Limit: 4},
			{SKU: loose, Name: "Loose", Price: 120, Stock: 1 + rng.Int64N(5)},
			{SKU: Plenty, Name: "Plenty", Price: 99, Stock: 100_000},
		},
	}
}

// drawErrand is a shipment, a direct purchase or a trip with a cart.
func (s *Shop) drawErrand(rng *rand.Rand) func(context.Context) {
	v := s.drawShopper(rng, market)
	if rng.IntN(4) == 0 {
		v.intent.Shopper, v.intent.Key = fmt.Sprint("regular-", rng.IntN(marketRegulars)), s.newID("key")
	}
	switch roll := rng.IntN(100); {
	case roll < 12:
		shipment := s.drawShipment(rng)
		return func(ctx context.Context) { v.ship(ctx, shipment) }
	case roll < 30:
		v.lines = []history.Line{drawLine(rng, loose, loose, rare, pair)}
		return v.buyAndFollowUp
	default:
		return drawTrip(rng, v).run
	}
}

func drawLine(rng *rand.Rand, skus ...string) history.Line {
	return history.Line{SKU: skus[rng.IntN(len(skus))], Quantity: 1 + rng.Int64N(3)}
}

func (s *Shop) drawShipment(rng *rand.Rand) history.Shipment {
	lines := []history.Line{drawLine(rng, rare, pair), drawLine(rng, loose)}
	if rng.IntN(3) == 0 {
		lines[rng.IntN(len(lines))].Quantity *= -1
	}
	return history.Shipment{Sale: market, ID: s.newID("shipment"), Lines: lines}
}

// ship sends the id once more a little later, whatever came of it.
func (v visit) ship(ctx context.Context, shipment history.Shipment) {
	attempt := func() history.Reply { return v.shop.Ship(ctx, shipment) }
	v.try(ctx, attempt)
	sleep.For(ctx, 5*v.jitter)
	attempt()
}

// trip is a visit with a cart. Its lines are for a direct purchase beside the cart.
type trip struct {
	visit
	edits  []history.Line
	ending func(trip, context.Context)
}

// endings are what becomes of a filled cart. Repeats weight the draw.
var endings = []func(trip, context.Context){
	trip.abandon, trip.abandon, trip.empty, trip.checkOut, trip.checkOut, trip.checkOutInTwoTabs,
	trip.checkOutAtDeadline, trip.checkOutWhileEditing, trip.buyBesideTheCart,
}

// drawTrip often sets one item twice, and so raises, lowers and removes lines.
func drawTrip(rng *rand.Rand, v visit) trip {
	t := trip{visit: v, ending: endings[rng.IntN(len(endings))]}
	for i := range 1 + rng.IntN(4) {
		line := drawLine(rng, rare, pair, pair, Plenty)
		if i > 0 && rng.IntN(2) == 0 {
			line = history.Line{SKU: t.edits[i-1].SKU, Quantity: rng.Int64N(4)}
		}
		t.edits = append(t.edits, line)
	}
	t.lines = t.edits[:1]
	return t
}

func (t trip) cart() history.CartRef { return history.CartRef{Sale: market, Shopper: t.intent.Shopper} }

func (t trip) run(ctx context.Context) {
	for _, line := range t.edits {
		t.set(ctx, line)
	}
	t.ending(t, ctx)
	t.shop.LookInCart(ctx, t.cart())
}

func (t trip) set(ctx context.Context, line history.Line) {
	t.try(ctx, func() history.Reply { return t.shop.SetLine(ctx, t.cart(), line) })
}

// abandon leaves the cart to expire.
func (trip) abandon(context.Context) {}

func (t trip) empty(ctx context.Context) {
	for _, line := range t.edits {
		t.set(ctx, history.Line{SKU: line.SKU})
	}
}

func (t trip) checkOut(ctx context.Context) {
	t.intent.Key, t.fromCart = t.shop.newID("checkout"), true
	t.buyAndFollowUp(ctx)
}

func (t trip) checkOutInTwoTabs(ctx context.Context) {
	Together(func() { t.checkOut(ctx) }, func() { t.checkOut(ctx) })
}

func (t trip) checkOutAtDeadline(ctx context.Context) {
	_, cart := t.shop.LookInCart(ctx, t.cart())
	sleep.For(ctx, time.Until(cart.ExpiresAt.Add(t.jitter/2-30*time.Millisecond)))
	t.checkOut(ctx)
}

func (t trip) checkOutWhileEditing(ctx context.Context) {
	Together(func() { t.checkOut(ctx) }, func() { t.set(ctx, history.Line{SKU: pair, Quantity: 1}) })
}

// buyBesideTheCart races a raise for what is left of the limit.
func (t trip) buyBesideTheCart(ctx context.Context) {
	raised := history.Line{SKU: t.lines[0].SKU, Quantity: t.lines[0].Quantity + 1}
	Together(func() { t.buyAndFollowUp(ctx) }, func() { t.set(ctx, raised) })
	t.checkOut(ctx)
}
