package rpc

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

// opaque carries any message unchanged, since protobuf keeps the fields that it does not know.
type opaque = emptypb.Empty

// Forward serves a service by passing its calls on to another server, so that clients need one address.
func (s *Server) Forward(service *grpc.ServiceDesc, to grpc.ClientConnInterface) {
	proxy := grpc.ServiceDesc{ServiceName: service.ServiceName, HandlerType: (*any)(nil), Metadata: service.Metadata}
	for _, method := range service.Methods {
		method.Handler = forwardUnary(to, "/"+service.ServiceName+"/"+method.MethodName)
		proxy.Methods = append(proxy.Methods, method)
	}
	for _, stream := range service.Streams {
		method := "/" + service.ServiceName + "/" + stream.StreamName
		stream.Handler = func(_ any, stream grpc.ServerStream) error { return Pipe(stream, to, method) }
		proxy.Streams = append(proxy.Streams, stream)
	}
	s.RegisterService(&proxy, nil)
}

func forwardUnary(to grpc.ClientConnInterface, method string) grpc.MethodHandler {
	return func(_ any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) {
		request := new(opaque)
		if err := decode(request); err != nil {
			return nil, err
		}
		return intercept(ctx, request, &grpc.UnaryServerInfo{FullMethod: method}, func(ctx context.Context, request any) (any, error) {
			response := new(opaque)
			return response, to.Invoke(ctx, method, request, response)
		})
	}
}

// Pipe passes a stream on to a method of another server.
func Pipe(stream grpc.ServerStream, to grpc.ClientConnInterface, method string) error {
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	opened, err := to.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
	if err != nil {
		return err
	}
	client := &grpc.GenericServerStream[opaque, opaque]{ServerStream: stream}
	server := &grpc.GenericClientStream[opaque, opaque]{ClientStream: opened}
	go func() {
		// A failed send shows as the server's own error below, and a lost client as a cancelled context.
		if Each(client, server.Send) == nil {
			_ = server.CloseSend()
		}
	}()
	return Each(server, client.Send)
}
