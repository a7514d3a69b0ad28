package engine

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"dynctl/engine/internal/api"
	"dynctl/plan"
	"dynctl/providers"
)

// trials is what the dry runs found out.
type trials struct {
	// patched holds the steps that need a JSON patch, answered those whose
	// outcome was seen, and denied the errors by collection and action.
	patched, answered, denied sync.Map
}

func (r *run) at(s *plan.Step) api.Ref { return r.facts.subjects[s.Key].at }

// tryAll dry-runs every write, so that one rejected object stops the run before any.
func (r *run) tryAll(ctx context.Context) error {
	steps := slices.DeleteFunc(slices.Clone(r.Steps), func(s *plan.Step) bool {
		return s.Action == "" || s.Uncertain || s.Unreadable != "" || len(s.Errors) > 0
	})
	if !r.Options.SkipDryRun {
		if err := each(ctx, r.parallelism, steps, func(s *plan.Step) error { return r.try(ctx, s) }); err != nil {
			return err
		}
	}
	return r.checkConversion(ctx, steps)
}

// try dry-runs one step. A rejection goes into the step; an error ends the plan.
func (r *run) try(ctx context.Context, s *plan.Step) error {
	if reason := r.prerequisite(s); reason != "" {
		s.Untried(reason)
		return nil
	}
	type right struct {
		api.Ref
		plan.Action
	}
	needed := right{api.Ref{Resource: r.at(s).Resource, Namespace: s.Key.Namespace}, s.Action}
	known, _ := r.trials.denied.Load(needed)
	err, _ := known.(error)
	if err == nil {
		err = r.dryRun(ctx, s)
	}
	switch refusal := api.Refusal(err); {
	case err == nil:
	case api.Denied(err) && !r.writing:
		r.trials.denied.Store(needed, err)
		s.Untried(err.Error())
	case refusal.Code == 0 || refusal.Code == http.StatusUnauthorized:
		return fmt.Errorf("%s: %w", s.Address, err)
	case r.awaitsThisRun(s, refusal):
		s.Untried("it needs an object that this run creates")
	default:
		s.Fail("%s", rejection(s, err))
	}
	return nil
}

// prerequisite names what must exist before the server can judge a step.
func (r *run) prerequisite(s *plan.Step) string {
	if s.Object == nil {
		return ""
	}
	if home := r.steps[providers.Key{Kind: api.Namespaces.Kind, Name: s.Key.Namespace}]; home != nil && home.Action == plan.Create ||
		r.noNamespace && s.Key.Namespace == r.Stack.Namespace {
		return "its namespace does not exist yet"
	}
	if crd := r.steps[r.facts.kinds.crds[kindOf(s.Key)]]; crd != nil && crd.Action != "" {
		return "its CRD is written by this run"
	}
	if len(s.Missing) > 0 {
		return "a value is missing"
	}
	return ""
}

var notFound = regexp.MustCompile(`"([^"]+)" (?:is )?not found|with name (\S+) was found`)

func (r *run) awaitsThisRun(s *plan.Step, refusal *api.Error) bool {
	if s.Action == plan.Replace && strings.Contains(refusal.Message, "exceeded quota") {
		return true // the old object still counts
	}
	m := notFound.FindStringSubmatch(refusal.Message)
	return m != nil && slices.ContainsFunc(r.Steps, func(other *plan.Step) bool {
		return other != s && other.Action == plan.Create && other.Key.Name == m[1]+m[2]
	})
}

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

func (r *run) dryRun(ctx context.Context, s *plan.Step) error {
	switch {
	case s.Action == plan.Delete:
		_, err := r.client.Delete(ctx, r.at(s), api.Deletion{DryRun: true})
		return err
	case s.Action == plan.Release:
		_, err := r.client.Write(ctx, api.Patch, r.at(s), s.ReleaseBody(), true)
		if api.Conflict(err) {
			return nil
		}
		return err
	case s.Action == plan.Replace || s.Action == plan.Create && s.Live != nil:
		// Under a name that is taken, a valid object conflicts and an invalid one is refused.
		if _, err := r.client.Write(ctx, api.Create, r.at(s), s.ApplyBody(false, nil), true); !api.Conflict(err) {
			return err
		}
		return nil
	}
	answer, err := r.dryRunWrite(ctx, s)
	if s.Action != plan.Create && isImmutable(err) {
		if s.MustReplace(lastClause(s.Redact(err.Error()))); len(s.Errors) > 0 {
			return nil
		}
		return r.dryRun(ctx, s)
	}
	if err != nil {
		return err
	}
	r.trials.answered.Store(s, true)
	if dropped, _ := s.Faults(answer); len(dropped) > 0 {
		s.Fail("%s", r.loss(s, dropped))
	}
	s.Tried(answer)
	return nil
}

// dryRunWrite tries server-side apply, and a JSON patch where that goes wrong.
func (r *run) dryRunWrite(ctx context.Context, s *plan.Step) (*plan.Live, error) {
	var applyErr error
	if !s.NeedsPatch(true) {
		answer, err := r.client.Write(ctx, api.Apply, r.at(s), s.ApplyBody(false, r.ownerOf(s)), true)
		if s.Action == plan.Create || err != nil && !patchMayHelp(err) {
			return answer, err
		}
		if applyErr = err; err == nil {
			if dropped, kept := s.Faults(answer); len(dropped)+len(kept) == 0 {
				return answer, nil
			}
		}
	}
	r.trials.patched.Store(s, true)
	answer, err := r.client.Write(ctx, api.Patch, r.at(s), s.PatchBody(false, r.ownerOf(s)), true)
	if err != nil && applyErr != nil && !isImmutable(err) {
		err = applyErr
	}
	return answer, err
}

// patchMayHelp reports a refusal that may come from what an apply leaves in place.
func patchMayHelp(err error) bool {
	refusal := api.Refusal(err)
	return refusal.Code == http.StatusUnprocessableEntity || refusal.Code == http.StatusForbidden && !api.Denied(err) ||
		refusal.Code == http.StatusInternalServerError && !strings.Contains(refusal.Message, "typed patch object")
}

func (r *run) ownerOf(s *plan.Step) *plan.Live {
	if owner := r.steps[s.Object.Owner]; owner != nil && owner.Action != plan.Create && owner.Action != plan.Replace {
		return owner.Live
	}
	return nil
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

func (r *run) loss(s *plan.Step, dropped []string) string {
	if len(dropped) > 4 {
		dropped = append(dropped[:4], "…")
	}
	text := "the cluster accepts it but loses " + strings.Join(dropped, ", ")
	if served := r.facts.kinds.Versions(s.Key.Group, s.Key.Kind); s.Kind.Converted && len(served) > 1 {
		return text + "; " + noConversion(s)
	}
	return text + "; its CRD or an admission webhook drops what it does not know"
}

func noConversion(s *plan.Step) string {
	return fmt.Sprintf("its CRD lacks the conversion webhook that %s needs: install %s, or set api_version to the version that the CRD stores", s.APIVersion, strings.TrimPrefix(s.Kind.Install, "install "))
}

// checkConversion refuses what no dry run vouched for and the CRD would lose.
// The CRD is large, so it is read only then.
func (r *run) checkConversion(ctx context.Context, steps []*plan.Step) error {
	crds := map[[2]string]providers.Body{}
	for _, s := range steps {
		id := kindOf(s.Key)
		if _, answered := r.trials.answered.Load(s); answered || s.Object == nil || !s.Kind.Converted || len(s.Errors) > 0 {
			continue
		}
		if _, read := crds[id]; !read {
			if crds[id] = r.facts.Declared(r.facts.kinds.crds[id]); crds[id] == nil {
				crd, err := r.client.Get(ctx, api.Ref{Resource: api.CRDs, Name: r.at(s).Plural + "." + s.Key.Group}, api.Read{})
				if err != nil && !api.Denied(err) {
					return err
				}
				if crd != nil {
					crds[id] = crd.Body
				}
			}
		}
		stored := providers.NewPath("spec", "versions").Item("name", r.at(s).Version).Field("storage").Get(crds[id]) == true
		if crds[id] != nil && !stored && providers.Field[string](crds[id], "spec", "conversion", "strategy") != "Webhook" {
			s.Fail("the cluster would lose its spec: %s", noConversion(s))
		}
	}
	return nil
}
