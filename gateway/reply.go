package gateway

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/time/rate"

	"github.com/seckill/seckill/internal/domain"
)

// Problem is an error reply, as RFC 9457 gives it.
type Problem struct {
	Title  string      `json:"title"`
	Status int         `json:"status"`
	Code   domain.Code `json:"code" doc:"Stable; branch on this."`
	Detail string      `json:"detail" doc:"For people; its wording may change."`
	Field  string      `json:"field,omitzero" doc:"The input at fault, such as lines[0].quantity."`
}

var statusOf = map[domain.Code]int{
	domain.InvalidRequest: http.StatusBadRequest,
	domain.Unauthorized:   http.StatusUnauthorized,
	domain.Forbidden:      http.StatusForbidden,
	domain.TierTooLow:     http.StatusForbidden,
	domain.NotFound:       http.StatusNotFound,
	domain.SoldOut:        http.StatusConflict,
	domain.LimitReached:   http.StatusConflict,
	domain.NotStarted:     http.StatusConflict,
	domain.Ended:          http.StatusConflict,
	domain.Paused:         http.StatusConflict,
	domain.CartEmpty:      http.StatusConflict,
	domain.NotCancellable: http.StatusConflict,
	domain.NotPayable:     http.StatusConflict,
	domain.NoProvider:     http.StatusConflict,
	domain.Conflict:       http.StatusConflict,
	domain.TooLarge:       http.StatusRequestEntityTooLarge,
	domain.KeyReused:      http.StatusUnprocessableEntity,
	domain.Unavailable:    http.StatusServiceUnavailable,

	domain.RateLimited:       http.StatusTooManyRequests,
	domain.GateRequired:      http.StatusForbidden,
	domain.PassRequired:      http.StatusForbidden,
	domain.ChallengeRequired: http.StatusForbidden,
}

// Header values are shared, as every reply carries them.
var (
	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
	noStore     = []string{"no-store"}
	oneSecond   = []string{"1"}

	// A finding or a refusal may quote bytes that are not text.
	lenientText = jsontext.AllowInvalidUTF8(true)
)

var (
	errUnavailable = domain.Refuse(domain.Unavailable, "", "the outcome is unknown; send the same request again")
	// An outage fails a whole crowd for one reason.
	failureLog = rate.Sometimes{Interval: time.Second}
)

func refuse(c *gin.Context, err error) {
	refusal, ok := domain.AsRefusal(err)
	if !ok {
		failureLog.Do(func() { slog.Error("answering 503", "route", c.FullPath(), "error", err) })
		refusal = errUnavailable
	}
	status := statusOf[refusal.Code]
	switch status {
	case http.StatusServiceUnavailable, http.StatusTooManyRequests:
		c.Writer.Header()["Retry-After"] = oneSecond
	case http.StatusUnauthorized:
		c.Header("WWW-Authenticate", "Bearer")
	}
	sendProblem(c, status, refusal)
}

// crowdReplies are the refusals that a whole crowd hears, encoded once.
var crowdReplies = func() map[*domain.Refusal][]byte {
	replies := map[*domain.Refusal][]byte{}
	for _, r := range []*domain.Refusal{
		domain.ErrSoldOut, domain.ErrNotStarted, domain.ErrEnded, domain.ErrPaused, errUnavailable,
		domain.ErrRateLimited, domain.ErrNoGate, domain.ErrNoPass, domain.ErrNoSolution, domain.ErrTierTooLow,
	} {
		replies[r] = encode(problem(statusOf[r.Code], r))
	}
	return replies
}()

func problem(status int, r *domain.Refusal) *Problem {
	return &Problem{Title: http.StatusText(status), Status: status, Code: r.Code, Detail: r.Error(), Field: r.Field}
}

func sendProblem(c *gin.Context, status int, r *domain.Refusal) {
	body, ready := crowdReplies[r]
	if !ready {
		body = encode(problem(status, r))
	}
	write(c, status, problemType, body)
}

func send[T any](c *gin.Context, status int, contentType []string, body T) {
	write(c, status, contentType, encode(body))
}

func encode[T any](body T) []byte {
	// Replies are plain structs, and with lenient text nothing in them can fail.
	encoded, _ := json.Marshal(body, lenientText)
	return encoded
}

func write(c *gin.Context, status int, contentType []string, body []byte) {
	header := c.Writer.Header()
	if header["Content-Type"] = contentType; c.Request.Method == http.MethodGet || c.Request.Method == http.MethodHead {
		header["Cache-Control"] = noStore
	}
	c.Status(status)
	// A write fails only if the caller has gone.
	_, _ = c.Writer.Write(body)
}
