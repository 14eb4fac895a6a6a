package main

import (
	"context"
	"net/http"
	"slices"

	"github.com/valyala/fasthttp"

	"github.com/seckill/seckill/internal/rehearse"
)

// lightTransport carries the open-loop crowds. They share the product's cores, where
// net/http's client would take as much CPU as the product's whole HTTP side.
type lightTransport struct{ *fasthttp.Client }

func newLightTransport() lightTransport {
	return lightTransport{&fasthttp.Client{MaxConnsPerHost: rehearse.MaxConnections, MaxResponseBodySize: rehearse.MaxReplyBytes}}
}

func (t lightTransport) Send(ctx context.Context, method, url string, header http.Header, body []byte) (status int, reply []byte, err error) {
	if err := ctx.Err(); err != nil {
		return 0, nil, err
	}
	request, response := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(request)
	defer fasthttp.ReleaseResponse(response)
	request.SetRequestURI(url)
	request.Header.SetMethod(method)
	for name := range header {
		request.Header.Set(name, header.Get(name))
	}
	request.SetBodyRaw(body)
	err = t.DoTimeout(request, response, rehearse.RequestTimeout)
	return response.StatusCode(), slices.Clone(response.Body()), err
}
