package auth_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"github.com/seckill/seckill/internal/auth"
	"github.com/seckill/seckill/internal/domain"
)

func TestWeakSecretsAreRefused(t *testing.T) {
	for _, weak := range []string{"", "changeme", strings.Repeat("secret", 10)} {
		_, err := auth.NewOperators(auth.OperatorTokens{Admin: weak})
		require.ErrorContains(t, err, "SECKILL_ADMIN_TOKEN")
		_, err = auth.NewShoppers(auth.Trust{Secret: weak})
		require.ErrorContains(t, err, "SECKILL_SHOPPER_SECRET")
		_, err = auth.NewPayments(auth.PaymentSecretPrefix + weak)
		require.ErrorContains(t, err, "SECKILL_PAYMENT_SECRET")
	}
}

func TestTokenThatPassedStillExpires(t *testing.T) {
	shoppers, err := auth.NewShoppers(auth.Trust{Secret: auth.NewSecret()})
	require.NoError(t, err)
	member, expires := domain.Shopper{ID: "member", Tier: 3}, time.Now().Add(time.Hour)
	token, err := shoppers.Sign(member, expires)
	require.NoError(t, err)

	got, err := shoppers.Verify("bearer "+token, time.Now())
	require.NoError(t, err)
	require.Equal(t, member, got)

	_, err = shoppers.Verify("Bearer "+token, expires)
	require.ErrorContains(t, err, "expired")
}

func TestEachTokensHeaderIsCheckedWhateverPassedBefore(t *testing.T) {
	secret := auth.NewSecret()
	shoppers, err := auth.NewShoppers(auth.Trust{Secret: secret})
	require.NoError(t, err)

	for _, algorithm := range []string{"HS256", "HS512", "HS512", "HS256", "none"} {
		token := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.RegisteredClaims{Subject: "member", ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour))})
		token.Header["alg"] = algorithm
		signed, err := token.SignedString([]byte(secret))
		require.NoError(t, err)

		_, err = shoppers.Verify("Bearer "+signed, time.Now())
		require.Equal(t, algorithm == "HS256", err == nil, algorithm)
	}
}

func TestBothPaymentSecretsWorkDuringARotation(t *testing.T) {
	old, next := auth.PaymentSecretPrefix+auth.NewSecret(), auth.PaymentSecretPrefix+auth.NewSecret()
	payments, err := auth.NewPayments(old + " " + next)
	require.NoError(t, err)

	for _, secret := range []string{old, next} {
		signer, err := webhooks.NewWebhook(secret)
		require.NoError(t, err)
		now := time.Now()
		signature, err := signer.Sign("msg_1", now, []byte("{}"))
		require.NoError(t, err)
		header := http.Header{"Webhook-Id": {"msg_1"}, "Webhook-Timestamp": {strconv.FormatInt(now.Unix(), 10)}, "Webhook-Signature": {signature}}

		require.NoError(t, payments.Verify([]byte("{}"), header))
		require.Error(t, payments.Verify([]byte("{ }"), header))
	}
}
