package cluster

import "context"

type listenerKey struct{}

// OnWarning returns a context that passes on the warnings in the API server's answers to its requests.
func OnWarning(ctx context.Context, listen func(text string)) context.Context {
	return context.WithValue(ctx, listenerKey{}, listen)
}

// WarningHandler is the one for a client. It drops the warnings that nobody listens for.
type WarningHandler struct{}

// HandleWarningHeaderWithContext implements rest.WarningHandlerWithContext.
func (WarningHandler) HandleWarningHeaderWithContext(ctx context.Context, code int, _, text string) {
	const persistentWarning = 299 // the only code that Kubernetes uses
	if listen, isSet := ctx.Value(listenerKey{}).(func(string)); isSet && code == persistentWarning && text != "" {
		listen(text)
	}
}
