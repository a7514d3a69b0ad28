package pod

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dynctl/providers"
	"dynctl/providers/internal/phrase"
)

// hopelessRestarts is how often a container may crash before waiting is given
// up. A few crashes are usual while what it depends on starts.
const hopelessRestarts = 3

// Waiting says what keeps a pod from running, and whether more time cannot
// help. The reason is empty for a pod that is ready, done, leaving, or starting
// without trouble.
func Waiting(pod providers.Body) (reason string, terminal bool) {
	status := providers.Field[providers.Body](pod, "status")
	if status["phase"] == "Succeeded" || providers.Field[any](pod, "metadata", "deletionTimestamp") != nil {
		return "", false
	}
	if reason, terminal = trouble(status); reason == "" {
		return "", false
	}
	return "pod " + providers.KeyOf(pod).Name + ": " + reason, terminal
}

func trouble(status providers.Body) (string, bool) {
	for _, c := range providers.Field[[]any](status, "conditions") {
		if providers.Field[string](c, "type") == "PodScheduled" && providers.Field[string](c, "status") == "False" {
			return cmp.Or(describe(c), "Unschedulable"), false
		}
	}
	for _, c := range slices.Concat(providers.Field[[]any](status, "initContainerStatuses"), providers.Field[[]any](status, "containerStatuses")) {
		waiting := providers.Field[providers.Body](c, "state", "waiting")
		switch providers.Field[string](waiting, "reason") {
		case "", "ContainerCreating", "PodInitializing":
		case "CrashLoopBackOff":
			restarts := providers.Field[int64](c, "restartCount")
			reason := "CrashLoopBackOff after " + phrase.Count(restarts, "restart")
			if last := exit(c, "lastState"); last != "" {
				reason += ": " + last
			}
			return reason, restarts >= hopelessRestarts
		case "InvalidImageName", "ErrImageNeverPull":
			return describe(waiting), true
		default:
			return describe(waiting), false
		}
		if reason := exit(c, "state"); reason != "" {
			return reason, false
		}
	}
	if status["phase"] == "Failed" {
		// Its controller may replace it, so only that one can call it final.
		return cmp.Or(describe(status), "Failed"), false
	}
	return "", false
}

func exit(container any, state string) string {
	end := providers.Field[providers.Body](container, state, "terminated")
	code := providers.Field[int64](end, "exitCode")
	if code == 0 {
		return ""
	}
	text := fmt.Sprintf("container %s exited with code %d", providers.Field[string](container, "name"), code)
	if why := describe(end); why != "" && why != "Error" {
		text += " (" + why + ")"
	}
	return text
}

// describe joins a reason and a message on one line.
func describe(holder any) string {
	reason := providers.Field[string](holder, "reason")
	message := strings.Join(strings.Fields(providers.Field[string](holder, "message")), " ")
	if reason == "" || message == "" {
		return reason + message
	}
	return reason + ": " + message
}
