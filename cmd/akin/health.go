package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
)

func newHealthCommand() *cobra.Command {
	var (
		server  dialFlags
		address string
		timeout time.Duration
	)
	cmd := &cobra.Command{
		Use:     "health",
		Short:   "Exit 0 if a server is serving, for containers that have no other tool",
		Example: "  akin health --server localhost:7070",
		Args:    arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			conn, err := server.dial(address)
			if err != nil {
				return err
			}
			defer func() { _ = conn.Close() }()
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			health, err := healthv1.NewHealthClient(conn).Check(ctx, &healthv1.HealthCheckRequest{})
			if err != nil {
				return exitError{err, exitFailure}
			}
			if health.GetStatus() != healthv1.HealthCheckResponse_SERVING {
				return fmt.Errorf("%s is not serving", address)
			}
			say(cmd.OutOrStdout(), "serving")
			return nil
		},
	}
	cmd.Flags().StringVar(&address, "server", defaultListen, "the server's gRPC `ADDR`")
	cmd.Flags().DurationVar(&timeout, "timeout", 5*time.Second, "how long to wait for its reply")
	server.register(cmd.Flags())
	return cmd
}
