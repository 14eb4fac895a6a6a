package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheFirstDropPageWorksAsWritten(t *testing.T) {
	blocks := commandsOf(t, "first-drop.md")
	// The first block has a terminal of its own.
	output, err := inShell(t, `
		export SECKILL_LISTEN=127.0.0.1:0 SECKILL_ADMIN_LISTEN=127.0.0.1:0
		`+strings.TrimSpace(blocks[0])+` > dev.log 2>&1 &
		dev=$!
		trap 'status=$?; kill $dev; wait $dev; [ $status = 0 ] || cat dev.log' EXIT
		until [ -e .seckill/env ]; do kill -0 $dev; sleep 0.1; done
		`+strings.Join(blocks[1:], "")+`
		cat orders.csv`)

	require.NoError(t, err, output)
	require.Contains(t, output, "Problems: 0. Warnings: 1.")
	require.Regexp(t, `boot-42 +Boot, size 42 +149.00 +1 +500 +0 +0 +1 +499`, output)
	require.Contains(t, output, "Reservations: 1. Orders: 1. Payments: 1.")
	order := regexp.MustCompile(`"id":"(ord_\w+)","status":"unpaid"`).FindStringSubmatch(output)
	require.NotNil(t, order, output)
	require.Regexp(t, order[1]+`,acme,spring,shopper-1,.*,paid,EUR,149.00`, output)
}
