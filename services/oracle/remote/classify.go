package remote

import (
	"cmp"
	"crypto/tls"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// statusOverloaded is Anthropic's 529.
const statusOverloaded = 529

// Servers agree on few error codes, so these match an error's code, type and message together.
var (
	quotaPattern = regexp.MustCompile(`(?i)credit.balance|\bcredits\b|exceeded your current quota|insufficient.(quota|balance)|(spend|usage).limit|billing_`)
	keyPattern   = regexp.MustCompile(`(?i)api.?key`)
	// outputLimitPattern matches OpenAI's reasoning models and Groq.
	outputLimitPattern = regexp.MustCompile(`(?i)output limit was reached|json_validate_failed`)
	// inputPattern matches the refusals of an input that come as a 429 from OpenAI, or as a 500 from llama.cpp and Ollama.
	inputPattern = regexp.MustCompile(`(?i)request too large|too large to process|exceeds the context length|\bimage\b`)
	// retryHintPattern matches a delay in the message, or in the RetryInfo of Google's error details.
	retryHintPattern = regexp.MustCompile(`(?i)(?:(?:retry|try again) in |"retryDelay":\s*")((?:[\d.]+(?:ms|h|m|s))+)`)
)

// errorObject is the union of the error formats of OpenAI-compatible servers.
type errorObject struct {
	Message string `json:"message"`
	Type    string `json:"type"`
	// Code is a string, or an HTTP status.
	Code     any            `json:"code"`
	Details  jsontext.Value `json:"details"`
	Metadata struct {
		// Raw is the upstream provider's error, as OpenRouter passes it on.
		Raw any `json:"raw"`
	} `json:"metadata"`
}

// parseErrorBody reads {"error": {...}}, {"error": "..."}, a bare error object, an array of any of those, or plain text.
func parseErrorBody(body []byte) (parsed errorObject) {
	var array []jsontext.Value
	if json.Unmarshal(body, &array) == nil && len(array) > 0 {
		body = array[0]
	}
	var envelope struct {
		Error jsontext.Value `json:"error"`
	}
	if json.Unmarshal(body, &envelope) == nil && len(envelope.Error) > 0 {
		body = envelope.Error
	}
	if json.Unmarshal(body, &parsed.Message) != nil && json.Unmarshal(body, &parsed) != nil || parsed.Message == "" {
		parsed.Message = strings.TrimSpace(string(body))
	}
	if parsed.Metadata.Raw != nil {
		parsed.Message += fmt.Sprint(": ", parsed.Metadata.Raw)
	}
	return parsed
}

// ClassifyResponse classifies an error response. For an error inside a 2xx response, body is the error object, and its
// code stands for the status.
func ClassifyResponse(statusCode int, header http.Header, body []byte) *Error {
	parsed := parseErrorBody(body)
	if statusCode/100 == 2 {
		code, _ := strconv.Atoi(fmt.Sprint(parsed.Code))
		if statusCode = code; code < 400 || code > 599 {
			statusCode = http.StatusBadGateway
		}
	}
	failure := &Error{
		Message:    strings.TrimSuffix(strings.TrimSpace(fmt.Sprint(statusCode, " ", http.StatusText(statusCode)))+": "+parsed.Message, ": "),
		RetryAfter: parseRetryAfter(header, parsed.Message+string(parsed.Details)),
	}
	failure.Kind = classifyStatus(statusCode, parsed, failure.RetryAfter != nil)
	failure.IsUnbilled = failure.Kind != Transient && failure.Kind != Timeout && failure.Kind != OutputLimit
	return failure
}

func classifyStatus(statusCode int, parsed errorObject, hasRetryAfter bool) Kind {
	text := fmt.Sprint(parsed.Code, " ", parsed.Type, " ", parsed.Message)
	// Gemini words its per-minute and per-day limits alike, and names the period only in the details.
	isRateLimit := hasRetryAfter || strings.Contains(string(parsed.Details), "PerMinute")
	switch {
	case statusCode == http.StatusUnauthorized, statusCode == http.StatusBadRequest && keyPattern.MatchString(text):
		return Unauthorized
	case statusCode == http.StatusPaymentRequired, strings.Contains(string(parsed.Details), "PerDay"),
		statusCode/100 == 4 && !isRateLimit && quotaPattern.MatchString(text):
		return Quota
	case statusCode/100 == 4 && outputLimitPattern.MatchString(text):
		return OutputLimit
	}
	switch statusCode {
	case http.StatusBadRequest, http.StatusForbidden, http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType,
		http.StatusUnprocessableEntity:
		return Rejected
	case http.StatusTooManyRequests, http.StatusInternalServerError:
		if inputPattern.MatchString(text) {
			return Rejected
		}
	}
	switch {
	case statusCode == http.StatusTooManyRequests, statusCode == http.StatusServiceUnavailable, statusCode == statusOverloaded:
		return Overloaded
	case statusCode == http.StatusRequestTimeout, statusCode == http.StatusGatewayTimeout:
		return Timeout
	case statusCode == http.StatusConflict, statusCode >= 500 && statusCode != http.StatusNotImplemented:
		return Transient
	default:
		return Fatal
	}
}

func parseRetryAfter(header http.Header, errorText string) *time.Duration {
	candidates := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		candidates = append(candidates, max(0, time.Until(date)).String())
	}
	if hint := retryHintPattern.FindStringSubmatch(errorText); hint != nil {
		candidates = append(candidates, hint[1])
	}
	for _, candidate := range candidates {
		if delay, err := time.ParseDuration(candidate); err == nil && delay >= 0 {
			return &delay
		}
	}
	return nil
}

// classifyTransportError leaves out the request's URL, whose path or query may hold a secret.
func classifyTransportError(err error) *Error {
	networkError, isNetworkError := errors.AsType[net.Error](err)
	if urlError, ok := errors.AsType[*url.Error](err); ok {
		err = urlError.Err
	}
	operation, _ := errors.AsType[*net.OpError](err)
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case isUntrusted, errors.Is(err, http.ErrSchemeMismatch), operation != nil && (operation.Op == "dial" || operation.Op == "proxyconnect"):
		return &Error{Kind: Unreachable, Message: err.Error(), IsUnbilled: true}
	case isNetworkError && networkError.Timeout():
		return &Error{Kind: Timeout, Message: "no reply within --labeler-timeout"}
	default:
		return &Error{Kind: Transient, Message: err.Error()}
	}
}

var kindsByCode = map[codes.Code]Kind{
	codes.Unavailable: Transient, codes.Aborted: Transient, codes.Internal: Transient, codes.Canceled: Transient,
	codes.DeadlineExceeded: Timeout, codes.ResourceExhausted: Overloaded, codes.Unauthenticated: Unauthorized,
}

// ClassifyStreamError classifies the end of a gRPC stream. isOpened is false if the stream could not be opened.
func ClassifyStreamError(err error, isOpened bool) *Error {
	code := status.Code(err)
	failure := &Error{
		Kind: cmp.Or(kindsByCode[code], Fatal), Message: err.Error(),
		IsUnbilled: !isOpened || code == codes.Unauthenticated || code == codes.PermissionDenied || code == codes.Unimplemented,
	}
	if errors.Is(err, io.EOF) {
		failure.Kind = Transient
	} else if code == codes.Unavailable && !isOpened {
		failure.Kind = Unreachable
	}
	return failure
}
