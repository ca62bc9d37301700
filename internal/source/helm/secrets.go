package helm

import "context"

// learnValues tells the context's redactor of the values that the user has supplied.
func learnValues(context.Context, []supply) {}

// learnSecrets tells the context's redactor of the values that the chart puts into Secrets.
func (r *release) learnSecrets(context.Context) {}
