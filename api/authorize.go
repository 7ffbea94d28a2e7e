package api

import "context"

// Phase is the point at which an [Authorizer] is asked.
type Phase string

// The phases of a notice's life.
const (
	PhasePublish     Phase = "publish"
	PhaseDeliver     Phase = "deliver"
	PhaseRead        Phase = "read"
	PhaseAcknowledge Phase = "acknowledge"
	PhaseWithdraw    Phase = "withdraw"
)

// Access is one question to an [Authorizer].
type Access struct {
	Phase Phase
	// Principal holds the caller's axes. Only Actor is authenticated, and hooks have none.
	Principal Recipient
	// Notice comes without receipts.
	Notice Notice
}

// Authorizer decides who may do what with a notice. A denied delivery is written into the
// admission, so a replay needs no authoriser; a denied read hides the notice; any other denial
// is [Unauthorized]. An error or panic fails the request and decides nothing. Delivery is on a
// hook's path, so Authorize should return at once and heed its context.
type Authorizer interface {
	Authorize(ctx context.Context, access Access) (allowed bool, err error)
}
