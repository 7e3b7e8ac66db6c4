package main

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/akin/akin/internal/rpc"
)

const testToken = "a-token-for-this-test"

// pages are the routes that are no gRPC methods. The labeling link is not one that the server signed.
var pages = []string{
	"/", "/metrics", "/runs/run/", "/runs/run/items", "/runs/run/item", "/runs/run/name", "/label/",
	"/runs/run/review/", "/runs/run/review/view", "/runs/run/review/edit", "/runs/run/review/image", "/runs/run/review/download",
	"/label/run/", "/label/run/static/page.js", "/label/run/image/0/0", "/label/run/status", "/label/run/next", "/label/run/answer",
}

// guarded is a server that asks for testToken.
type guarded struct {
	desk
	address, url string
}

func (d desk) guarded(args ...string) guarded {
	d.write("token", testToken)
	process, address := d.serveAll(append(args, "--token-file=token")...)
	return guarded{d, address, process.Await(`http=(\S+)`)}
}

func (g guarded) dial(token string) *grpc.ClientConn {
	conn, err := rpc.Dial(g.address, rpc.DialConfig{Token: token})
	g.must(err)
	g.Cleanup(func() { _ = conn.Close() })
	return conn
}

// methods lists every gRPC method that the server itself says it has.
func (g guarded) methods() (paths []string) {
	stream, err := grpc_reflection_v1.NewServerReflectionClient(g.dial(testToken)).ServerReflectionInfo(g.Context())
	g.must(err)
	g.must(stream.Send(&grpc_reflection_v1.ServerReflectionRequest{MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{}}))
	reply, err := stream.Recv()
	g.must(err)
	for _, service := range reply.GetListServicesResponse().GetService() {
		descriptor, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service.GetName()))
		g.must(err)
		methods := descriptor.(protoreflect.ServiceDescriptor).Methods()
		for i := range methods.Len() {
			paths = append(paths, "/"+service.GetName()+"/"+string(methods.Get(i).Name()))
		}
	}
	return paths
}

func (g guarded) fetch(verb, path, token, body string) (int, string) {
	request, err := http.NewRequestWithContext(g.Context(), verb, g.url+path, strings.NewReader(body))
	g.must(err)
	if request.Close = true; token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	g.must(err)
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	g.must(err)
	return response.StatusCode, string(reply)
}

func (g guarded) refusesEveryRoute(token string) {
	conn, methods := g.dial(token), g.methods()
	for _, method := range methods {
		stream, err := conn.NewStream(g.Context(), &grpc.StreamDesc{ServerStreams: true}, method)
		g.must(err)
		_ = stream.SendMsg(new(emptypb.Empty))
		if err := stream.RecvMsg(new(emptypb.Empty)); (status.Code(err) != codes.Unauthenticated) != (method == grpc_health_v1.Health_Check_FullMethodName) {
			g.Errorf("%s with the token %q: %v", method, token, err)
		}
	}
	for _, path := range append(methods, pages...) {
		for _, verb := range []string{"GET", "HEAD", "POST", "OPTIONS"} {
			if code, _ := g.fetch(verb, path, token, ""); code != http.StatusUnauthorized {
				g.Errorf("%s %s with the token %q: %d", verb, path, token, code)
			}
		}
	}
}

func TestNoRouteIsOpenWithoutTheToken(t *testing.T) {
	d := newDesk(t, 0)
	whole := d.guarded()
	for _, service := range []string{"/akin.oracle.", "/akin.solver.", "/akin.bench."} {
		if !slices.ContainsFunc(whole.methods(), func(path string) bool { return strings.HasPrefix(path, service) }) {
			t.Fatalf("the walk does not reach %s", service)
		}
	}
	// A solver by itself passes the oracle's calls on.
	front := d.guarded("solver", "--data=solver", "--oracle", whole.address)
	for _, token := range []string{"", "wrong", testToken + " " + testToken} {
		whole.refusesEveryRoute(token)
		front.refusesEveryRoute(token)
	}
}

func TestEveryCallIsServedAsJSON(t *testing.T) {
	server := newDesk(t, 0).guarded()
	for _, method := range server.methods() {
		// A field that no message has is refused by the method's own route, and by nothing else.
		_, body := server.fetch("POST", method, testToken, `{"absent": 1}`)
		if strings.HasPrefix(method, "/akin.") && strings.Contains(body, "Not Found") {
			t.Errorf("%s has no JSON route: %s", method, body)
		}
	}
}

func TestProbesNeedNoToken(t *testing.T) {
	server := newDesk(t, 0).guarded()
	server.akin(0, "health", "--server", server.address)
	if code, _ := server.fetch("GET", "/healthz", "", ""); code != http.StatusOK {
		t.Errorf("/healthz gave %d", code)
	}
}

func TestABadLaterMessageFailsAFit(t *testing.T) {
	server := newDesk(t, 0).guarded()
	const first = `{"items": [{"id": "a"}, {"id": "b"}], "answers": {"a": [0], "b": [1]}}`
	for later, expected := range map[string]int{
		`{"items": [{"id": "c"}]}`:                      http.StatusOK,
		`{"itemz": [{"id": "c"}]}`:                      http.StatusBadRequest,
		`{"items": [`:                                   http.StatusBadRequest,
		strings.Repeat(" ", rpc.MaxMessageBytes) + "{}": http.StatusBadRequest,
	} {
		if code, body := server.fetch("POST", "/akin.solver.v1.SolverService/Fit", testToken, first+later); code != expected {
			t.Errorf("%.30q gave %d: %.200s", later, code, body)
		}
	}
}
