package rpc

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
)

// gateway serves gRPC methods as JSON. On a bidirectional stream, grpc-gateway treats a request that it cannot decode as
// the end of the input, so the method would succeed on a part of it. Here such a request cancels the call with a 400.
type gateway struct{ *runtime.ServeMux }

func newGateway() gateway {
	return gateway{runtime.NewServeMux(
		// Unlike the default, this refuses a misspelt field, which might have been a budget.
		runtime.WithMarshalerOption(runtime.MIMEWildcard,
			strictMarshaler{&runtime.JSONPb{MarshalOptions: protojson.MarshalOptions{EmitDefaultValues: true}}}),
		runtime.WithErrorHandler(func(ctx context.Context, mux *runtime.ServeMux, marshaler runtime.Marshaler, w http.ResponseWriter, r *http.Request, err error) {
			runtime.DefaultHTTPErrorHandler(ctx, mux, marshaler, w, r, preferDecodeError(ctx, err))
		}),
		runtime.WithStreamErrorHandler(func(ctx context.Context, err error) *status.Status {
			return status.Convert(preferDecodeError(ctx, err))
		}))}
}

func preferDecodeError(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); IsUsage(cause) {
		return cause
	}
	return err
}

func (g gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	r = r.WithContext(ctx)
	r.Body = cancellingBody{r.Body, cancel}
	r.Header.Del("Authorization") // The in-memory connection sends its own.
	g.ServeMux.ServeHTTP(w, r)
}

// cancellingBody carries the means to cancel a request to its decoder.
type cancellingBody struct {
	io.ReadCloser
	cancel context.CancelCauseFunc
}

type strictMarshaler struct{ runtime.Marshaler }

func (m strictMarshaler) NewDecoder(reader io.Reader) runtime.Decoder {
	decoder := m.Marshaler.NewDecoder(reader)
	return runtime.DecoderFunc(func(message any) error {
		err := decoder.Decode(message)
		if body, ok := reader.(cancellingBody); ok && err != nil && !errors.Is(err, io.EOF) {
			body.cancel(Invalid("cannot read the request: %s", err.Error()))
		}
		return err
	})
}
