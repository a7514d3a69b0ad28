// Package conditions reads the status conditions of an object of any kind. It does not judge them.
package conditions

import "dynctl/providers"

// Find returns the condition of a type, or nil.
func Find(body providers.Body, typ string) providers.Body {
	found, _ := providers.NewPath("status", "conditions").Item("type", typ).Get(body).(providers.Body)
	return found
}
