package traffic

import (
	"context"
	"time"

	"github.com/seckill/seckill/e2e/history"
	"github.com/seckill/seckill/internal/sleep"
)

// visit is one shopper's plan, drawn in full before it runs.
type visit struct {
	shop        *Shop
	intent      history.Intent
	lines       []history.Line
	fromCart    bool // Checks out, and does not send the lines.
	doubleClick bool
	impatient   bool // Leaves after an unknown outcome, perhaps with an order behind.
	fate        func(visit, context.Context, history.Order)
	jitter      time.Duration
}

// fates are what becomes of an accepted order. Repeats weight the draw.
var fates = []func(visit, context.Context, history.Order){
	visit.walkAway, visit.walkAway, visit.walkAway, visit.walkAway,
	visit.cancel, visit.cancel, visit.cancelTwice, visit.cancelAtDeadline,
	visit.pay, visit.payInTwoDeliveries, visit.payTwice, visit.payTooLittle, visit.failThenPay, visit.payThenRefund,
	visit.payAtDeadline, visit.payLate, visit.payAndCancel,
}

func (v visit) click(ctx context.Context) history.Reply {
	if v.fromCart {
		return v.shop.CheckOut(ctx, v.intent)
	}
	return v.shop.Buy(ctx, v.intent, v.lines...)
}

func (v visit) buy(ctx context.Context) history.Reply {
	return v.try(ctx, func() history.Reply { return v.click(ctx) })
}

func (v visit) buyAndFollowUp(ctx context.Context) {
	if reply := v.buy(ctx); reply.OK() {
		v.followUp(ctx, reply.Order)
	}
}

// try makes a request after this shopper's habits.
func (v visit) try(ctx context.Context, attempt func() history.Reply) history.Reply {
	var first, second history.Reply
	if v.doubleClick {
		Together(func() { first = attempt() }, func() { second = attempt() })
	} else {
		first = attempt()
	}
	switch {
	case second.OK():
		return second
	case first.Unknown() && !v.impatient:
		return Insist(ctx, attempt)
	default:
		return first
	}
}

// followUp ends with a look and one more click, which must find the order as its fate left it.
func (v visit) followUp(ctx context.Context, order history.Order) {
	v.fate(v, ctx, order)
	v.shop.Look(ctx, v.intent.Shopper, order.ID)
	v.click(ctx)
}

// walkAway leaves the order to expire.
func (visit) walkAway(context.Context, history.Order) {}

func (v visit) awaitPlaced(ctx context.Context, order history.Order) (payBy time.Time) {
	return v.shop.AwaitPlaced(ctx, v.intent.Shopper, order.ID).Order.PayBy
}

// awaitDeadline wakes within a few hundredths of a second of when the canceller does.
func (v visit) awaitDeadline(ctx context.Context, order history.Order) {
	sleep.For(ctx, time.Until(v.awaitPlaced(ctx, order))+v.jitter-30*time.Millisecond)
}

func (v visit) cancelNow(ctx context.Context, order history.Order) {
	Insist(ctx, func() history.Reply { return v.shop.Cancel(ctx, v.intent.Shopper, order.ID) })
}

func (v visit) cancel(ctx context.Context, order history.Order) {
	v.awaitPlaced(ctx, order)
	v.cancelNow(ctx, order)
}

func (v visit) cancelTwice(ctx context.Context, order history.Order) {
	v.awaitPlaced(ctx, order)
	Together(func() { v.cancelNow(ctx, order) }, func() { v.cancelNow(ctx, order) })
}

func (v visit) cancelAtDeadline(ctx context.Context, order history.Order) {
	v.awaitDeadline(ctx, order)
	v.cancelNow(ctx, order)
}

// pay does not wait, so the callback may overtake the order.
func (v visit) pay(ctx context.Context, order history.Order) {
	v.shop.Deliver(ctx, v.shop.Payment(order))
}

func (v visit) payInTwoDeliveries(ctx context.Context, order history.Order) {
	payment := v.shop.Payment(order)
	Together(func() { v.shop.Deliver(ctx, payment) }, func() { v.shop.Deliver(ctx, payment) })
}

func (v visit) payTwice(ctx context.Context, order history.Order) {
	Together(func() { v.pay(ctx, order) }, func() { v.pay(ctx, order) })
}

func (v visit) payTooLittle(ctx context.Context, order history.Order) {
	order.Total--
	v.pay(ctx, order)
}

func (v visit) failThenPay(ctx context.Context, order history.Order) {
	failed := v.shop.Payment(order)
	failed.Type = history.PaymentFailed
	v.shop.Deliver(ctx, failed)
	v.pay(ctx, order)
}

// payThenRefund refunds one cent, and then in most cases the rest.
func (v visit) payThenRefund(ctx context.Context, order history.Order) {
	notice := v.shop.Payment(order)
	v.shop.Deliver(ctx, notice)
	parts := []int64{1, order.Total - 1}
	if v.jitter < 30*time.Millisecond {
		parts = parts[:1]
	}
	for _, amount := range parts {
		notice.Type, notice.Refund, notice.Amount = history.RefundSucceeded, v.shop.newID("refund"), amount
		Together(func() { v.shop.Deliver(ctx, notice) }, func() { v.shop.Deliver(ctx, notice) })
	}
}

func (v visit) payAtDeadline(ctx context.Context, order history.Order) {
	v.awaitDeadline(ctx, order)
	v.pay(ctx, order)
}

// payLate comes when the units may have gone to another shopper.
func (v visit) payLate(ctx context.Context, order history.Order) {
	v.awaitDeadline(ctx, order)
	sleep.For(ctx, 5*v.jitter)
	v.pay(ctx, order)
}

func (v visit) payAndCancel(ctx context.Context, order history.Order) {
	v.awaitPlaced(ctx, order)
	Together(func() { v.pay(ctx, order) }, func() { v.cancelNow(ctx, order) })
}
