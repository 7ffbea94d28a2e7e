package wire

import "io"

// Request is what a forwarder sends. A node that knows nothing of confirmations reads it as a
// plain [Delivery].
type Request struct {
	Delivery
	// Confirms promises to say when an answer with notices has been printed. Without that word
	// the notices are given back.
	Confirms ConfirmBy `json:"confirms,omitempty"`
	// Token is the secret with which the speaker's host takes a ring. It is no part of the delivery,
	// so that neither spool nor journal gets it.
	Token string `json:"token,omitempty"`
}

// ConfirmBy is the way that a confirmation will take. The receiver counts only on the way that it
// listens to, because an older program in between passes the promise on and not the confirmation.
type ConfirmBy string

const (
	// ByLine is [PrintedLine], on the socket or pipe that carried the request.
	ByLine ConfirmBy = "line"
	// BySubject is a [Confirmation] on [SubjectConfirm].
	BySubject ConfirmBy = "subject"
)

// PrintedLine says that the host has been handed the answer.
const PrintedLine = "PRINTED\r\n"

// SubjectConfirm takes a [Confirmation], and gives an empty object.
const SubjectConfirm = "lineage.v1.confirm"

// Confirmation says what became of the answer to a hook.
type Confirmation struct {
	EventID string `json:"eventId"`
	Printed bool   `json:"printed"`
}

// ReadPrinted waits until a forwarder has confirmed or is gone, and reports which.
func ReadPrinted(forwarder io.Reader) bool {
	line := make([]byte, len(PrintedLine))
	_, err := io.ReadFull(forwarder, line)
	return err == nil && string(line) == PrintedLine
}
