package engine

import (
	"net/http"
	"regexp"
	"strings"

	"dynctl/engine/internal/api"
	"dynctl/plan"
	"dynctl/providers"
)

// rejection words the server's refusal, with the line that it is about.
func rejection(s *plan.Step, err error) string {
	refusal, text := api.Refusal(err), s.Redact(err.Error())
	if len(text) > 1500 {
		text = strings.ToValidUTF8(text[:700]+" … "+text[len(text)-700:], "")
	}
	if s.Object == nil || api.Denied(err) || refusal.Code == 0 {
		return text
	}
	var at providers.Path
	if causes := refusal.Details.Causes; len(causes) > 0 {
		if p, err := providers.ParsePath(causes[0].Field); err == nil {
			at = p
			if found := p.Expand(s.Body); len(found) > 0 {
				at = found[0]
			}
		}
	}
	return source(s, at) + ": the server rejects it: " + text
}

// patchMayHelp reports a refusal that may come from what an apply leaves in place.
func patchMayHelp(err error) bool {
	refusal := api.Refusal(err)
	return refusal.Code == http.StatusUnprocessableEntity || refusal.Code == http.StatusForbidden && !api.Denied(err) ||
		refusal.Code == http.StatusInternalServerError && !strings.Contains(refusal.Message, "typed patch object")
}

var immutable = regexp.MustCompile(`(?i)\bimmutable\b|may not change once set|cannot change roleRef|cannot change node topology|cannot be (changed|modified|added or removed) after creation|` +
	`updates to statefulset spec for fields|pod updates may not change|updates to \w+ are forbidden|can not be less than (previous|status)`)

func isImmutable(err error) bool {
	refusal := api.Refusal(err)
	return refusal.Code/100 == 4 && !api.Conflict(err) && immutable.MatchString(quotedText.ReplaceAllString(refusal.Message, ""))
}

// quotedText is where a refusal echoes names and values, which may hold any word.
var quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

var refusalPreamble = regexp.MustCompile(`^admission webhook "[^"]*" denied the request: |^\S+ "[^"]*" is invalid: `)

// lastClause cuts a refusal down to its reason: the server may quote a whole template.
func lastClause(message string) string {
	message, _, _ = strings.Cut(refusalPreamble.ReplaceAllString(message, ""), "\n")
	if field, _, _ := strings.Cut(message, ": "); len(message) > 200 {
		return field + " is immutable"
	}
	return message
}
