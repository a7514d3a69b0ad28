package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

// Error is the server's refusal. Its message may echo what was sent.
type Error struct {
	Code    int    `json:"code"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Details struct {
		Kind   string `json:"kind"`
		Name   string `json:"name"`
		Causes []struct {
			Field string `json:"field"`
		} `json:"causes"`
	} `json:"details"`
}

var denial = regexp.MustCompile(`User "(.*)" cannot (\w+) resource "([^"]+)" in API group "[^"]*"(?: in the namespace "([^"]+)")?`)

func (e *Error) Error() string {
	if m := denial.FindStringSubmatch(e.Message); m != nil && e.Code == http.StatusForbidden {
		where := "in the cluster"
		if m[4] != "" {
			where = "in the namespace " + m[4]
		}
		return fmt.Sprintf("forbidden: %s may not %s %s %s", m[1], m[2], m[3], where)
	}
	return e.Message
}

func statusError(code int, body []byte, server string) *Error {
	e := &Error{}
	if json.Unmarshal(body, e) != nil || e.Message == "" {
		e = &Error{Message: fmt.Sprintf("the server at %s answered %d %s", server, code, http.StatusText(code))}
	}
	if e.Code = code; code == http.StatusUnauthorized {
		e.Message = "the cluster at " + server + " does not accept the credentials (unauthorized); log in again"
	}
	return e
}

// BadSchema reports a body that does not fit its schema, which comes as a 500.
func (e *Error) BadSchema() bool {
	return strings.Contains(e.Message, "failed to create typed") || strings.Contains(e.Message, "duplicate entries for key") ||
		strings.Contains(e.Message, "field not declared in schema") || strings.Contains(e.Message, "failed to convert new object") ||
		strings.Contains(e.Message, "failed to prune fields")
}

// Refusal returns the server's refusal behind an error, or an empty one.
func Refusal(err error) *Error {
	e := &Error{}
	errors.As(err, &e)
	return e
}

// NotFound reports a 404.
func NotFound(err error) bool { return Refusal(err).Code == http.StatusNotFound }

// Conflict reports a precondition that failed. A wrong UID in an apply is a 422.
func Conflict(err error) bool {
	e := Refusal(err)
	return e.Code == http.StatusConflict || e.Code == http.StatusUnprocessableEntity && strings.Contains(e.Message, "metadata.uid")
}

// Denied reports a missing right. Admission refuses with 403 too.
func Denied(err error) bool {
	e := Refusal(err)
	return e.Code == http.StatusForbidden && denial.MatchString(e.Message)
}
