// Package client moves what is in users' files to and from the services.
package client

import (
	"errors"
	"io"

	"google.golang.org/grpc"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

// Client calls both services.
type Client struct {
	Oracle oraclev1.OracleServiceClient
	Solver solverv1.SolverServiceClient
	Edits  solverv1.EditServiceClient
}

// New returns a client of a server that answers for both services.
func New(conn grpc.ClientConnInterface) Client {
	return Client{
		Oracle: oraclev1.NewOracleServiceClient(conn), Solver: solverv1.NewSolverServiceClient(conn), Edits: solverv1.NewEditServiceClient(conn),
	}
}

// settle returns the server's own error in place of the io.EOF that a send gives once the server has ended the call.
func settle[R any](sendErr error, receive func() (*R, error)) (*R, error) {
	if sendErr != nil && !errors.Is(sendErr, io.EOF) {
		return nil, sendErr
	}
	return receive()
}
