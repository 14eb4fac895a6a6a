package rehearse

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"
)

// Bounds of one request.
const (
	RequestTimeout = 10 * time.Second
	MaxReplyBytes  = 1 << 20
)

// Transport carries a Client's requests. It must follow no redirect, so that secrets and load go nowhere else.
type Transport interface {
	Send(ctx context.Context, method, url string, header http.Header, body []byte) (status int, reply []byte, err error)
	CloseIdleConnections()
}

type httpTransport struct{ *http.Client }

func newHTTPTransport() httpTransport {
	return httpTransport{&http.Client{
		Timeout:       RequestTimeout,
		Transport:     &http.Transport{MaxIdleConnsPerHost: MaxConnections, DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (t httpTransport) Send(ctx context.Context, method, url string, header http.Header, body []byte) (status int, reply []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header = header
	response, err := t.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(io.LimitReader(response.Body, MaxReplyBytes))
	return response.StatusCode, reply, err
}
