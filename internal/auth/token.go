package auth

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"hash"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"

	"github.com/seckill/seckill/internal/domain"
)

func unauthorized(detail string) error {
	return domain.Refuse(domain.Unauthorized, "Authorization", "%s", detail)
}

var (
	errNoToken       = unauthorized("must be Bearer and a shopper's token")
	errExpiredToken  = unauthorized("the token has expired, or is not valid yet")
	errBadSignature  = unauthorized("the token must be signed with HS256 and the shopper secret, or with RS256 or ES256 and a key of the JWKS, whichever is set up")
	errUnknownKey    = unauthorized("the JWKS has no key for the token's kid and alg")
	errBadClaims     = unauthorized("the token must have exp, a sub of 1 to 255 bytes, and no tier or a whole one")
	errOtherIssuer   = unauthorized("the token's iss is not the issuer that is set up")
	errOtherAudience = unauthorized("the token's aud does not name the audience that is set up")
)

type tokenHeader struct {
	Algorithm string `json:"alg"`
}

type shopperClaims struct {
	Subject   string  `json:"sub"`
	Expires   float64 `json:"exp"`
	NotBefore float64 `json:"nbf"`
	Tier      int     `json:"tier"`
}

// workbench is what checking a token needs, kept so that a rush does not allocate it again.
type workbench struct {
	mac                      hash.Hash
	token, signature, buffer []byte
	claims                   struct {
		shopperClaims
		Issuer   string           `json:"iss"`
		Audience jwt.ClaimStrings `json:"aud"`
	}
}

// sessionOf checks the signature before any claim is decoded. It does without the library's
// parser because in a rush most tokens are new, and that cost a tenth of the gateway's time.
func (s *Shoppers) sessionOf(token string, now time.Time) (_ session, err error) {
	w := s.benches.Get().(*workbench) //nolint:forcetypeassert // The pool holds nothing else.
	defer s.benches.Put(w)
	w.token = append(w.token[:0], token...)
	header, rest, _ := bytes.Cut(w.token, []byte("."))
	payload, signature, whole := bytes.Cut(rest, []byte("."))
	if w.signature, err = base64.RawURLEncoding.AppendDecode(w.signature[:0], signature); !whole || err != nil {
		return session{}, errBadSignature
	}
	text := w.token[:len(header)+1+len(payload)]
	if len(w.signature) == sha256.Size { // The other methods' are longer.
		if err := s.checkMAC(w, header, text); err != nil {
			return session{}, err
		}
		return s.readClaims(w, payload)
	}
	known, found := s.verified.GetIfPresent(token)
	if found && !known.key.withdrawn.Load() {
		return known, nil
	}
	key, err := s.checkPublished(w, header, text, now)
	if err != nil {
		return session{}, err
	}
	if known, err = s.readClaims(w, payload); err == nil {
		known.key = key
		s.verified.Set(token, known)
	}
	return known, err
}

// checkMAC knows no key but the secret, so a public key can never stand in for it.
func (s *Shoppers) checkMAC(w *workbench, encodedHeader, text []byte) error {
	w.mac.Reset()
	_, _ = w.mac.Write(text)
	if w.buffer = w.mac.Sum(w.buffer[:0]); s.trust.Secret == "" || !hmac.Equal(w.buffer, w.signature) {
		return errBadSignature
	}
	// A site signs all its tokens under one header.
	if last := s.lastHeader.Load(); last == nil || *last != string(encodedHeader) {
		var header tokenHeader
		if !w.decode(encodedHeader, &header) || header.Algorithm != method.Name {
			return errBadSignature
		}
		s.lastHeader.Store(new(string(encodedHeader)))
	}
	return nil
}

func (s *Shoppers) checkPublished(w *workbench, encodedHeader, text []byte, now time.Time) (*publicKey, error) {
	var header struct {
		tokenHeader
		KeyID string `json:"kid"`
		// Critical lists extensions that a reader must know, and this one knows none.
		Critical []string `json:"crit"`
	}
	if s.published == nil || !w.decode(encodedHeader, &header) || header.Critical != nil ||
		header.Algorithm != jwt.SigningMethodRS256.Name && header.Algorithm != jwt.SigningMethodES256.Name {
		return nil, errBadSignature
	}
	key, err := s.published.find(header.KeyID, header.Algorithm, now)
	if err == nil && key.method.Verify(string(text), w.signature, key.key) != nil {
		err = errBadSignature
	}
	return key, err
}

func (s *Shoppers) readClaims(w *workbench, segment []byte) (session, error) {
	c := &w.claims
	c.shopperClaims, c.Issuer, c.Audience = shopperClaims{}, "", nil
	var decoded bool
	if s.trust.Issuer == "" && s.trust.Audience == "" {
		decoded = w.decode(segment, &c.shopperClaims)
	} else {
		decoded = w.decode(segment, c)
	}
	switch {
	case !decoded || c.Expires == 0 || domain.ValidateText("sub", c.Subject) != nil:
		return session{}, errBadClaims
	case s.trust.Issuer != "" && c.Issuer != s.trust.Issuer:
		return session{}, errOtherIssuer
	case s.trust.Audience != "" && !slices.Contains(c.Audience, s.trust.Audience):
		return session{}, errOtherAudience
	}
	return session{shopper: domain.Shopper{ID: domain.ShopperID(c.Subject), Tier: c.Tier}, from: c.NotBefore, until: c.Expires}, nil
}

func (w *workbench) decode(segment []byte, into any) bool {
	var err error
	w.buffer, err = base64.RawURLEncoding.AppendDecode(w.buffer[:0], segment)
	return err == nil && json.Unmarshal(w.buffer, into) == nil
}
