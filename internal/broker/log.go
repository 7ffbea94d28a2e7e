package broker

import (
	"fmt"
	"log/slog"
	"strings"
)

// serverLog passes on the server's warnings and errors.
type serverLog struct {
	log   *slog.Logger
	fatal chan error
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}

func (l *serverLog) Warnf(format string, args ...any) {
	// The passwords are generated and kept in a private file; bcrypt would only slow every hook.
	if !strings.HasPrefix(format, "Plaintext passwords") {
		l.log.Warn("nats: " + withoutInput(format, args))
	}
}

func (l *serverLog) Errorf(format string, args ...any) {
	l.log.Error("nats: " + withoutInput(format, args))
}

func (l *serverLog) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
	l.Errorf(format, args...)
}

// withoutInput cuts the bytes that the server quotes from a broken request, which may be a prompt.
func withoutInput(format string, args []any) string {
	message, _, _ := strings.Cut(fmt.Sprintf(format, args...), "proto=")
	return message
}
