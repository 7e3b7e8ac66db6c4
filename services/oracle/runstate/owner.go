package runstate

import (
	"time"

	"google.golang.org/grpc/codes"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
)

var (
	errOwnerDisconnected = rpc.Errorf(codes.Canceled, "the client that started the run has disconnected")
	errItemsReplaced     = rpc.Unavailable("the run's items have changed")
)

// isPaused reports whether the solver asks on behalf of a client that is not connected. See Caps.require_owner.
func (r *Run) isPaused() bool {
	if r.subscription == nil || !r.subscription.start.GetCaps().GetRequireOwner() {
		return false
	}
	for _, session := range r.sessions {
		if session.role == oraclev1.SessionRole_SESSION_ROLE_OWNER {
			return false
		}
	}
	return true
}

// restartOwnerTimer ends the subscription if the run is paused now and still is after Config.OwnerTimeout.
func (r *Run) restartOwnerTimer() {
	if r.ownerTimer != nil {
		r.ownerTimer.Stop()
	}
	if !r.isPaused() {
		return
	}
	r.ownerTimer = time.AfterFunc(r.config.OwnerTimeout, func() {
		_ = r.withLock(func() error {
			if r.isPaused() {
				r.subscription.abort(errOwnerDisconnected)
			}
			return nil
		})
	})
}
