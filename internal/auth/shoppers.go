package auth

import (
	"context"
	"crypto/hmac"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/maypok86/otter/v2"

	"github.com/seckill/seckill/internal/domain"
)

// Verified tokens are remembered up to this size: some 25,000 RS256 ones.
const rememberedTokenBytes = 16 << 20

var method = jwt.SigningMethodHS256

// Trust says whose tokens speak for shoppers. It needs a Secret, a JWKSURL or both.
type Trust struct {
	// Secret is the key of HS256 tokens, and JWKSURL has those of RS256 and ES256 ones.
	Secret, JWKSURL string
	// Issuer and Audience, if set, are asked of every token.
	Issuer, Audience string
}

// Shoppers signs and checks shoppers' tokens.
type Shoppers struct {
	trust   Trust
	benches sync.Pool
	// lastHeader is that of the latest HS256 token to pass.
	lastHeader atomic.Pointer[string]
	// published is nil without a JWKS.
	published *keySet
	// verified has tokens of the JWKS. Checking an HS256 token costs about as much as finding it in a cache.
	verified *otter.Cache[string, session]
}

type session struct {
	shopper domain.Shopper
	// from and until are Unix seconds.
	from, until float64
	// key is nil for HS256.
	key *publicKey
}

type claims struct {
	jwt.RegisteredClaims
	Tier int `json:"tier,omitempty"`
}

// NewShoppers refuses settings that are missing or weak. It fetches nothing.
func NewShoppers(trust Trust) (*Shoppers, error) {
	s := &Shoppers{
		trust:   trust,
		benches: sync.Pool{New: func() any { return &workbench{mac: hmac.New(method.Hash.New, []byte(trust.Secret))} }},
		verified: otter.Must(&otter.Options[string, session]{
			MaximumWeight: rememberedTokenBytes,
			Weigher:       func(token string, _ session) uint32 { return uint32(len(token)) },
		}),
	}
	var secretErr, addressErr, claimsErr error
	if trust.Secret != "" || trust.JWKSURL == "" {
		secretErr = checkStrength("SECKILL_SHOPPER_SECRET", trust.Secret, minSecretBytes)
	}
	if trust.JWKSURL != "" {
		s.published, addressErr = newKeySet(trust.JWKSURL)
		if trust.Issuer == "" || trust.Audience == "" {
			claimsErr = errors.New("SECKILL_SHOPPER_JWKS_URL needs SECKILL_SHOPPER_ISSUER and SECKILL_SHOPPER_AUDIENCE, as the same keys sign tokens for others")
		}
	}
	return s, errors.Join(secretErr, addressErr, claimsErr)
}

// FollowKeys keeps the JWKS's keys current until ctx ends. Without a JWKS it returns at once.
func (s *Shoppers) FollowKeys(ctx context.Context) {
	if s.published != nil {
		s.published.follow(ctx)
	}
}

// CheckKeys says why the JWKS gives no usable key. Without a JWKS it fetches nothing.
func (s *Shoppers) CheckKeys(ctx context.Context) error {
	if s.published == nil {
		return nil
	}
	_, err := s.published.fetch(ctx)
	return err
}

// Sign makes an HS256 token, as the merchant's site does.
func (s *Shoppers) Sign(shopper domain.Shopper, expires time.Time) (string, error) {
	if s.trust.Secret == "" {
		return "", errors.New("SECKILL_SHOPPER_SECRET is not set, and a JWKS has no key to sign tokens with")
	}
	if err := domain.ValidateText("shopper", string(shopper.ID)); err != nil {
		return "", err
	}
	registered := jwt.RegisteredClaims{Subject: string(shopper.ID), ExpiresAt: jwt.NewNumericDate(expires), Issuer: s.trust.Issuer}
	if s.trust.Audience != "" {
		registered.Audience = jwt.ClaimStrings{s.trust.Audience}
	}
	return jwt.NewWithClaims(method, claims{RegisteredClaims: registered, Tier: shopper.Tier}).SignedString([]byte(s.trust.Secret))
}

// Verify checks an Authorization header.
func (s *Shoppers) Verify(authorization string, now time.Time) (domain.Shopper, error) {
	token, ok := bearer(authorization)
	if !ok {
		return domain.Shopper{}, errNoToken
	}
	known, err := s.sessionOf(token, now)
	if err != nil {
		return domain.Shopper{}, err
	}
	if seconds := float64(now.Unix()); seconds < known.from || seconds >= known.until {
		return domain.Shopper{}, errExpiredToken
	}
	return known.shopper, nil
}
