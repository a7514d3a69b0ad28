// Package phrase words what several providers say alike. It knows no kind.
package phrase

import "fmt"

// Count is "1 pod" or "2 pods".
func Count(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
