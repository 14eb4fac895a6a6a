// Package traffic plays shoppers and a payment provider against the public API,
// and records every request and reply.
package traffic

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v5"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/seckill/seckill/e2e/cluster"
	"github.com/seckill/seckill/e2e/history"
)

// usualPatience is shorter than the longer faults, so that some outcomes stay unknown.
const usualPatience = 3 * time.Second

// maxInFlight bounds one shop's requests, and so its connections.
const maxInFlight = 512

// idleLife keeps many shops from using up the suite's files. A link whose accept fails for that never accepts again.
const idleLife = 2 * time.Second

func newHTTPClient() *http.Client {
	return &http.Client{Transport: &http.Transport{
		MaxIdleConnsPerHost: maxInFlight, MaxConnsPerHost: maxInFlight, IdleConnTimeout: idleLife, DisableCompression: true,
	}}
}

// call is one HTTP request. A nil body is none.
type call struct {
	method, url string
	header      http.Header
	body        []byte
}

func encode[T any](value T) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // The suite encodes only its own plain structs.
	}
	return text
}

func (s *Shop) send(ctx context.Context, c call, patience time.Duration) (status int, header http.Header, body []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, c.method, c.url, bytes.NewReader(c.body))
	if err != nil {
		return 0, nil, nil, err
	}
	// net/http would silently resend a request with an Idempotency-Key whose
	// connection broke, and hide an unknown outcome from the history.
	request.GetBody = nil
	request.Header = c.header
	request.Header.Set("Content-Type", "application/json")
	response, err := s.http.Do(request)
	if err != nil {
		return 0, nil, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, response.Header, body, err
}

// exchange leaves a body that it cannot read as zero values, for the checker to fault.
func (s *Shop) exchange(ctx context.Context, c call) history.Reply {
	reply, body := s.ask(ctx, c)
	if reply.OK() {
		_ = json.Unmarshal(body, &reply.Order)
	}
	return reply
}

// ask is exchange for a request whose reply is not an order.
func (s *Shop) ask(ctx context.Context, c call) (history.Reply, []byte) {
	reply := history.Reply{Call: time.Now()}
	status, header, body, err := s.send(ctx, c, s.Patience)
	reply.Return = time.Now()
	if err != nil {
		return reply, nil
	}
	reply.Status, reply.RetryAfter = status, header.Get("Retry-After") != ""
	if reply.OK() {
		return reply, body
	}
	var problem struct {
		Code string `json:"code"`
	}
	_ = json.Unmarshal(body, &problem)
	reply.Code = problem.Code
	return reply, nil
}

// demand is for set-up and inspection, which are not recorded. It tries again,
// since a gateway may still be getting over a fault.
func (s *Shop) demand(ctx context.Context, c call) (body []byte, err error) {
	err = cluster.Await(ctx, time.Minute, c.method+" "+c.url, func() (done bool, err error) {
		var status int
		if status, _, body, err = s.send(ctx, c, time.Minute); err == nil && status/100 != 2 {
			err = fmt.Errorf("status %d: %s", status, body)
		}
		return err == nil || status/100 == 4, err
	})
	return body, err
}

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

func (s *Shop) as(shopper string) http.Header {
	claims := jwt.RegisteredClaims{Subject: shopper, ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour))}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(s.cluster.Secrets.Shopper))
	if err != nil {
		panic(err) // HS256 signs with any bytes.
	}
	return bearer(token)
}

func (s *Shop) asProvider(body []byte) http.Header {
	id, now := fmt.Sprint("msg_", s.Store, "_", s.serial.Add(1)), time.Now()
	signature, err := s.signer.Sign(id, now, body)
	if err != nil {
		panic(err) // Signing is an HMAC too.
	}
	header := http.Header{}
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return header
}
