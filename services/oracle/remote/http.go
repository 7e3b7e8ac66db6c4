package remote

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/hashicorp/go-cleanhttp"
)

// NewHTTPClient keeps a connection for each concurrent call. It follows no redirect, which could send items to another host.
func NewHTTPClient(timeout time.Duration) *http.Client {
	transport := cleanhttp.DefaultPooledTransport()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = MaxConcurrency, MaxConcurrency
	return &http.Client{
		Transport:     transport,
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// PostJSON makes one attempt, and returns up to maxBytes of a 2xx response's body. Its errors are *Error.
func PostJSON(ctx context.Context, client *http.Client, address string, header http.Header, body []byte, maxBytes int64) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, &Error{Kind: Fatal, Message: "the address is not a valid URL", IsUnbilled: true}
	}
	request.Header = header.Clone()
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return nil, classifyTransportError(err)
	}
	defer response.Body.Close()
	responseBody, err := io.ReadAll(io.LimitReader(response.Body, maxBytes))
	if response.StatusCode/100 != 2 {
		return nil, ClassifyResponse(response.StatusCode, response.Header, responseBody)
	}
	if err != nil {
		return nil, classifyTransportError(err)
	}
	return responseBody, nil
}
