package plugin

import (
	"context"
	"fmt"
	"slices"
)

// Provider computes one value for a request: on first use, and at most once. Concurrent users
// share the value or the failure.
type Provider[T any] struct {
	name    string
	compute func(context.Context, *Scope) (T, error)
}

// Provide declares a provider. Its [Scope] can read the caller's axes, the plugin's state and the
// inbox, and cannot dispatch or publish.
func Provide[T any](name string, compute func(context.Context, *Scope) (T, error)) *Provider[T] {
	return &Provider[T]{name, compute}
}

type computation struct {
	done  chan struct{}
	value any
	err   error
}

// computing is the context key of the providers that are being computed.
type computing struct{}

// Get returns the provider's value for a request.
func (p *Provider[T]) Get(ctx context.Context, from Reader) (value T, err error) {
	s := from.scope()
	above, _ := ctx.Value(computing{}).([]any)
	if err := s.usable(ctx); err != nil {
		return value, err
	} else if slices.Contains(above, any(p)) {
		return value, fmt.Errorf("provider %s depends on itself", p.name)
	}
	s.mu.Lock()
	c, begun := s.computed[p]
	if !begun {
		c = &computation{done: make(chan struct{})}
		s.remember(p, c)
	}
	s.mu.Unlock()
	if !begun {
		c.err = guard(func() (err error) {
			c.value, err = p.compute(context.WithValue(ctx, computing{}, append(slices.Clip(above), p)), s)
			return err
		})
		close(c.done)
	}
	select {
	case <-c.done:
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if c.err != nil {
		return value, fmt.Errorf("provider %s: %w", p.name, c.err)
	}
	value, _ = c.value.(T) // only a nil interface fails this
	return value, nil
}

// Override is a value that stands in for a provider's in a test.
type Override struct {
	provider any
	value    any
}

// Is makes an [Override].
func (p *Provider[T]) Is(value T) Override { return Override{p, value} }

func (s *Scope) remember(provider any, c *computation) {
	if s.computed == nil {
		s.computed = map[any]*computation{}
	}
	s.computed[provider] = c
}

// guard turns a panic in a plugin's code into an error.
func guard(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return run()
}
