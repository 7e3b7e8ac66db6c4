package oracle

import (
	"context"
	"errors"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
)

// forwardedKey marks a call that one replica has passed to another, which never passes it on again.
const forwardedKey = "akin-forwarded"

// forwarding is the service's description, changed so that a call on a run that another replica holds goes there.
// Handlers find that out before they change anything, send anything, or read a second message.
func (s *Service) forwarding() *grpc.ServiceDesc {
	service := oraclev1.OracleService_ServiceDesc
	if !s.replicated() {
		return &service
	}
	service.Methods, service.Streams = nil, nil
	for _, method := range oraclev1.OracleService_ServiceDesc.Methods {
		method.Handler = s.forwardUnary(method.Handler)
		service.Methods = append(service.Methods, method)
	}
	for _, stream := range oraclev1.OracleService_ServiceDesc.Streams {
		stream.Handler = s.forwardStream(stream.Handler, "/"+service.ServiceName+"/"+stream.StreamName)
		service.Streams = append(service.Streams, stream)
	}
	return &service
}

func (s *Service) forwardUnary(local grpc.MethodHandler) grpc.MethodHandler {
	return func(service any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) {
		return local(service, ctx, decode, func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
			return intercept(ctx, request, info, func(ctx context.Context, request any) (any, error) {
				response, err := handle(ctx, request)
				holder, err := s.holder(ctx, err)
				if holder == nil {
					return response, err
				}
				// An empty message keeps the fields that it does not know, and so carries any reply.
				reply := &emptypb.Empty{}
				return reply, holder.Invoke(forwarded(ctx), info.FullMethod, request, reply)
			})
		})
	}
}

func (s *Service) forwardStream(local grpc.StreamHandler, method string) grpc.StreamHandler {
	return func(service any, stream grpc.ServerStream) error {
		rewindable := &rewindable{ServerStream: stream}
		holder, err := s.holder(stream.Context(), local(service, rewindable))
		if holder == nil {
			return err
		}
		return rpc.Pipe(&rewound{stream, rewindable.first}, holder, method)
	}
}

func forwarded(ctx context.Context) context.Context {
	return metadata.AppendToOutgoingContext(ctx, forwardedKey, "1")
}

// holder returns the replica to try after a handler's error, or else the error to return.
func (s *Service) holder(ctx context.Context, err error) (*grpc.ClientConn, error) {
	locked, ok := errors.AsType[*database.LockedError](err)
	if !ok || locked.Address == "" && !locked.Changing {
		return nil, err
	}
	if locked.Changing || len(metadata.ValueFromIncomingContext(ctx, forwardedKey)) > 0 {
		return nil, rpc.Unavailable("%s is passing from one replica to another", locked.Name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.peers[locked.Address] == nil {
		peer, err := rpc.Dial(locked.Address, s.config.Dial)
		if err != nil {
			return nil, err
		}
		s.peers[locked.Address] = peer
	}
	return s.peers[locked.Address], nil
}

// rewindable remembers a stream's first message.
type rewindable struct {
	grpc.ServerStream
	first []byte
	read  bool
}

func (r *rewindable) RecvMsg(message any) (err error) {
	if err := r.ServerStream.RecvMsg(message); err != nil || r.read {
		return err
	}
	r.read = true
	r.first, err = proto.Marshal(message.(proto.Message))
	return err
}

// rewound gives that message again, before the rest.
type rewound struct {
	grpc.ServerStream
	first []byte
}

func (r *rewound) Context() context.Context { return forwarded(r.ServerStream.Context()) }

func (r *rewound) RecvMsg(message any) error {
	if first := r.first; first != nil {
		r.first = nil
		return proto.Unmarshal(first, message.(proto.Message))
	}
	return r.ServerStream.RecvMsg(message)
}
