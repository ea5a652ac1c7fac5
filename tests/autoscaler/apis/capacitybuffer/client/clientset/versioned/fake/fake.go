// Package fake is empty. `go mod tidy` looks for it, since upstream's tests import it.
package fake
