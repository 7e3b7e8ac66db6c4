package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"strconv"
	"strings"
)

const (
	runLength       = 8
	signatureLength = 24 // 120 bits
)

var alphabet = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567")

// signer makes links and tickets that check themselves, so that none is stored and all survive a restart.
type signer string

func (s signer) sign(parts ...string) string {
	mac := hmac.New(sha256.New, []byte(s))
	_ = json.NewEncoder(mac).Encode(parts)
	return alphabet.EncodeToString(mac.Sum(nil))[:signatureLength]
}

func (s signer) link(runID string) string {
	return s.seal(s.sign("run", runID)[:runLength])
}

func (s signer) seal(run string) string { return run + s.sign("link", run) }

func (s signer) verifyLink(link string) bool {
	return len(link) > runLength && hmac.Equal([]byte(link), []byte(s.seal(link[:runLength])))
}

// ticket proves that a number, such as a question's id, was given out for this purpose under this link.
func (s signer) ticket(link, purpose string, number uint64) string {
	text := strconv.FormatUint(number, 10)
	return text + "-" + s.sign("ticket", link, purpose, text)
}

func (s signer) verifyTicket(link, purpose, ticket string) (uint64, bool) {
	text, _, _ := strings.Cut(ticket, "-")
	number, err := strconv.ParseUint(text, 10, 64)
	return number, err == nil && hmac.Equal([]byte(ticket), []byte(s.ticket(link, purpose, number)))
}
