package rehearse

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/seckill/seckill/internal/auth"
	"github.com/seckill/seckill/internal/domain"
	"github.com/seckill/seckill/internal/webhooksign"
)

const (
	tokenLife = 6 * time.Hour // Outlasts the longest rehearsal.

	// SKU names the one item of every sale that a Client opens.
	SKU = "drop"
	// OrderBody buys one unit of it.
	OrderBody = `{"lines":[{"sku":"` + SKU + `","quantity":1}]}`
	// PaymentPath is where the provider posts a PaymentNotice.
	PaymentPath = "/v1/payments/webhook"

	currency   = "USD"
	priceMinor = 100
)

// Target is a running deployment.
type Target struct {
	PublicURL, AdminURL                      string
	AdminToken, ShopperSecret, PaymentSecret string
	ShopperIssuer, ShopperAudience           string
}

// Client speaks to a Target as its operator, its shoppers and its payment provider.
type Client struct {
	// Transport may be replaced before the first request.
	Transport Transport

	target   Target
	shoppers *auth.Shoppers
}

// NewClient keeps up to MaxConnections open between requests. Close drops them.
func NewClient(target Target) (*Client, error) {
	shoppers, err := auth.NewShoppers(auth.Trust{Secret: target.ShopperSecret, Issuer: target.ShopperIssuer, Audience: target.ShopperAudience})
	if err != nil {
		return nil, err
	}
	target.PublicURL, target.AdminURL = strings.TrimRight(target.PublicURL, "/"), strings.TrimRight(target.AdminURL, "/")
	return &Client{target: target, shoppers: shoppers, Transport: newHTTPTransport()}, nil
}

// Close drops the idle connections.
func (c *Client) Close() { c.Transport.CloseIdleConnections() }

// ReplyError is a reply other than 2xx.
type ReplyError struct {
	Status int    `json:"-"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

func (p *ReplyError) Error() string { return fmt.Sprintf("HTTP %d %s: %s", p.Status, p.Code, p.Detail) }

// Order is the part of an order that a rehearsal looks at.
type Order struct {
	ID     string `json:"id"`
	Status string `json:"status"`
}

// Token signs a shopper in.
func (c *Client) Token(shopper string) (string, error) {
	return c.shoppers.Sign(domain.Shopper{ID: domain.ShopperID(shopper)}, time.Now().Add(tokenLife))
}

// Buy asks for one unit. The same token and key return the same order.
func (c *Client) Buy(ctx context.Context, sale Sale, token, key string) (order Order, err error) {
	header := bearer(token)
	header.Set("Idempotency-Key", key)
	err = c.call(ctx, http.MethodPost, c.target.PublicURL+sale.OrdersPath(), header, []byte(OrderBody), &order)
	return order, err
}

// Order reads one of the shopper's orders.
func (c *Client) Order(ctx context.Context, sale Sale, token, id string) (order Order, err error) {
	err = c.call(ctx, http.MethodGet, c.target.PublicURL+sale.OrderPath(id), bearer(token), nil, &order)
	return order, err
}

// Pay reports a payment in full. Repeating it for an order pays once.
func (c *Client) Pay(ctx context.Context, sale Sale, order string) error {
	header, body, err := c.PaymentNotice(sale, order)
	if err != nil {
		return err
	}
	return c.call(ctx, http.MethodPost, c.target.PublicURL+PaymentPath, header, body, nil)
}

// PaymentNotice is the signed request that Pay sends. It is good for five minutes.
func (c *Client) PaymentNotice(sale Sale, order string) (header http.Header, body []byte, err error) {
	body = fmt.Appendf(nil, `{"type":"payment.succeeded","data":{"store":%q,"order":%q,"payment":%q,"amount":%d,"currency":%q}}`,
		sale.Store, order, StorePrefix+order, priceMinor, currency)
	if header, err = webhooksign.Header("msg_"+rand.Text(), time.Now(), body, c.target.PaymentSecret); err != nil {
		return nil, nil, fmt.Errorf("payment secret: %w", err)
	}
	return header, body, nil
}

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

// call decodes a 2xx reply into out, if there is one. Any other reply is a *ReplyError.
func (c *Client) call(ctx context.Context, method, url string, header http.Header, body []byte, out any) error {
	if body != nil {
		header.Set("Content-Type", "application/json")
	}
	status, reply, err := c.Transport.Send(ctx, method, url, header, body)
	if err != nil {
		return err
	}
	if status >= http.StatusMultipleChoices {
		problem := &ReplyError{Status: status}
		if json.Unmarshal(reply, problem) != nil || problem.Code == "" { // From a proxy, say.
			problem.Code, problem.Detail = "http_"+strconv.Itoa(problem.Status), http.StatusText(problem.Status)
		}
		return problem
	}
	if out == nil {
		return nil
	}
	return json.Unmarshal(reply, out)
}
