package modelexpress

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

func inName(r rune) bool { return r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '-' || r == '.' }

// sanitize follows ModelExpress, so its result may be empty or no valid name.
func sanitize(model string) string {
	return strings.Trim(strings.Map(func(r rune) rune {
		switch {
		case r == '/' || r == '_':
			return '-'
		case inName(r):
			return r
		}
		return -1
	}, strings.ToLower(model)), "-")
}

// cacheEntryName is the only name under which the server looks for an entry.
func cacheEntryName(provider, model string) string {
	key := provider + "/" + model
	text := strings.Trim(strings.Map(func(r rune) rune {
		if inName(r) {
			return r
		}
		return '-'
	}, strings.ReplaceAll(strings.ToLower(key), "/", "--")), "-.")
	sum := sha256.Sum256([]byte(key))
	return fmt.Sprintf("mx-cache-%.231s-%x", text, sum[:6])
}

// parseCacheKey reads a bare name, or mx1:REVISION:FLAG:NAME.
func parseCacheKey(key string) (model, revision string, weightless bool) {
	if parts := strings.SplitN(key, ":", 4); len(parts) == 4 && parts[0] == "mx1" && (parts[2] == "-" || parts[2] == "m") {
		return parts[3], parts[1], parts[2] == "m"
	}
	return key, "", false
}
