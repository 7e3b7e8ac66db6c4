package rpc

import (
	"cmp"
	"context"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
)

// ForeignPingInterval is above the 5 minutes that gRPC servers enforce by default.
const ForeignPingInterval = 6 * time.Minute

// DialConfig says how to reach a server.
type DialConfig struct {
	// Token is sent with every call.
	Token string
	// TLS turns TLS on. So does CA, a PEM file of authorities to trust in place of the system's.
	TLS bool
	CA  string
	// PingInterval is the time between keepalive pings. The default is too short for a server that is not akin.
	PingInterval time.Duration
}

// Dial prepares a connection to HOST:PORT, or to replicas separated by commas. It keeps to the first that answers
// and moves on when that one fails. Wrap calls in Retry to carry them across such a failure.
func Dial(addresses string, config DialConfig) (*grpc.ClientConn, error) {
	var state resolver.State
	for address := range strings.SplitSeq(addresses, ",") {
		address = strings.TrimSpace(address)
		if _, _, err := net.SplitHostPort(address); err != nil || strings.Contains(address, "/") {
			return nil, Invalid("%q is not a server's address: give HOST:PORT", address)
		}
		state.Addresses = append(state.Addresses, resolver.Address{Addr: address, ServerName: address})
	}
	replicas := manual.NewBuilderWithScheme("replicas")
	replicas.InitialState(state)
	return dial("replicas:///akin", config, grpc.WithResolvers(replicas))
}

func dial(target string, config DialConfig, route grpc.DialOption) (*grpc.ClientConn, error) {
	transport, err := config.transport()
	if err != nil {
		return nil, err
	}
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = reconnectPolicy.InitialBackoff, reconnectPolicy.MaxBackoff
	return grpc.NewClient(target, route,
		grpc.WithTransportCredentials(transport),
		grpc.WithPerRPCCredentials(bearer(config.Token)),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 20 * time.Second}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: cmp.Or(config.PingInterval, pingInterval), Timeout: 3 * pingInterval}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxMessageBytes)),
		grpc.WithUnaryInterceptor(plainUnaryErrors),
		grpc.WithStreamInterceptor(plainStreamErrors))
}

func (c DialConfig) transport() (credentials.TransportCredentials, error) {
	switch {
	case c.CA != "":
		transport, err := credentials.NewClientTLSFromFile(c.CA, "")
		if err != nil {
			return nil, Invalid("cannot read the authorities in %s: %w", c.CA, err)
		}
		return transport, nil
	case c.TLS:
		return credentials.NewTLS(nil), nil
	default:
		return insecure.NewCredentials(), nil
	}
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	if b == "" {
		return nil, nil
	}
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }

func plainUnaryErrors(ctx context.Context, method string, request, response any, conn *grpc.ClientConn,
	invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	return fromStatus(invoke(ctx, method, request, response, conn, options...))
}

func plainStreamErrors(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string,
	open grpc.Streamer, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	stream, err := open(ctx, desc, conn, method, options...)
	if err != nil {
		return nil, fromStatus(err)
	}
	return plainStream{stream, ctx}, nil
}

type plainStream struct {
	grpc.ClientStream
	ctx context.Context
}

// CloseSend does nothing on a cancelled stream. gRPC cancels asynchronously, so the server might see a complete input first.
func (s plainStream) CloseSend() error {
	if s.ctx.Err() != nil {
		return nil
	}
	return s.ClientStream.CloseSend()
}

func (s plainStream) SendMsg(m any) error { return fromStatus(s.ClientStream.SendMsg(m)) }
func (s plainStream) RecvMsg(m any) error { return fromStatus(s.ClientStream.RecvMsg(m)) }
