package modelexpress

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"time"

	"dynctl/providers"
)

// heartbeatTimeout is the server's default, after which it offers a worker no more.
const heartbeatTimeout = 90 * time.Second

type report struct {
	Ranks []rankStatus  `json:"ranks"`
	Cache []cacheStatus `json:"cache"`

	managed  func(providers.Key) string
	now      time.Time
	warnings []string
}

type identity struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Managed   bool   `json:"managed"`
	// Address is empty unless the stack manages the record.
	Address string `json:"address,omitempty"`
}

type rankStatus struct {
	identity
	Model string `json:"model"`
	// Rank is nil for a record without a worker.
	Rank    *int64 `json:"rank"`
	Backend string `json:"backend,omitempty"`
	Status  string `json:"status"`
	// Stale is also set when the heartbeat is late and the server has yet to say so.
	Stale     bool   `json:"stale"`
	UpdatedAt string `json:"updated_at,omitempty"`
	Tensors   int64  `json:"tensors"`
	// Bytes is decimal text, which stays exact. It is empty if not known.
	Bytes string `json:"bytes,omitempty"`
}

type cacheStatus struct {
	identity
	Model      string `json:"model"`
	Provider   string `json:"provider"`
	Revision   string `json:"revision,omitempty"`
	Weightless bool   `json:"weightless"`
	Phase      string `json:"phase"`
	Message    string `json:"message,omitempty"`
	LastUsedAt string `json:"last_used_at,omitempty"`
}

func reportLookups(namespace string) []providers.Lookup {
	return []providers.Lookup{
		{Key: providers.Key{Group: group, Kind: "ModelMetadata", Namespace: namespace}},
		{Key: providers.Key{Kind: "ConfigMap", Namespace: namespace}, Selector: rankLabel},
		{Key: providers.Key{Group: group, Kind: "ModelCacheEntry", Namespace: namespace}},
	}
}

func buildReport(namespaces []string, facts providers.Facts, managed func(providers.Key) string, now time.Time) providers.Section {
	r := &report{Ranks: []rankStatus{}, Cache: []cacheStatus{}, managed: managed, now: now}
	for _, namespace := range namespaces {
		lookups := reportLookups(namespace)
		if records, _ := facts.Find(lookups[0]); len(records) > 0 {
			found, readable := facts.Find(lookups[1])
			configMaps := make(map[string]providers.Body, len(found))
			for _, c := range found {
				configMaps[providers.KeyOf(c).Name] = c
			}
			for _, body := range records {
				r.addRank(body, configMaps, readable)
			}
		}
		entries, _ := facts.Find(lookups[2])
		for _, body := range entries {
			r.addCacheEntry(body)
		}
	}
	slices.SortStableFunc(r.Ranks, func(a, b rankStatus) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Model, b.Model), cmp.Compare(a.order(), b.order()))
	})
	return providers.Section{Data: r, Tables: r.tables(), Warnings: r.warnings}
}

func (s rankStatus) order() int64 {
	if s.Rank == nil {
		return -1
	}
	return *s.Rank
}

func (r *report) warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

func (r *report) identify(key providers.Key) identity {
	return identity{key.Namespace, key.Name, r.managed(key) != "", r.managed(key)}
}

func (r *report) addRank(body providers.Body, configMaps map[string]providers.Body, readable bool) {
	key, worker := providers.KeyOf(body), providers.Field[providers.Body](body, "status", "worker")
	s := rankStatus{
		identity: r.identify(key), Model: providers.Field[string](body, "spec", "modelName"), Backend: providers.Field[string](worker, "backendType"),
		Status: statusName(worker["status"]), UpdatedAt: providers.Field[string](worker, "updatedAt"), Tensors: providers.Field[int64](worker, "tensorCount"),
	}
	if s.Model == "" {
		r.warn("%s is malformed: it names no model", key)
		return
	}
	if rank, ok := worker["workerRank"].(int64); ok {
		s.Rank = &rank
	}
	updated, err := time.Parse(time.RFC3339, s.UpdatedAt)
	if err != nil && s.UpdatedAt != "" {
		r.warn("%s is malformed: updatedAt is not a time", key)
	}
	s.Stale = s.Status == "Stale" || s.Status != unknown && (err != nil || r.now.Sub(updated) > heartbeatTimeout)

	name := providers.Field[string](worker, "tensorConfigMap")
	var tensors []tensor
	switch configMap := configMaps[name]; {
	case configMap == nil && s.Tensors == 0:
		s.Bytes = "0"
	case configMap == nil && readable:
		r.warn("%s lists its tensors in the ConfigMap %q, which was not found", key, name)
	case configMap == nil:
	case json.Unmarshal([]byte(providers.Field[string](configMap, "data", tensorsKey)), &tensors) != nil:
		r.warn("%s is malformed: %s is not a list of tensors", providers.KeyOf(configMap), tensorsKey)
	default:
		var total, size big.Int
		for _, t := range tensors {
			total.Add(&total, size.SetUint64(t.Size))
		}
		s.Tensors, s.Bytes = int64(len(tensors)), total.String()
	}
	r.Ranks = append(r.Ranks, s)
}

func (r *report) addCacheEntry(body providers.Body) {
	key, entry := providers.KeyOf(body), providers.Field[string](body, "spec", "modelName")
	status := func(field string) string { return providers.Field[string](body, "status", field) }
	s := cacheStatus{
		identity: r.identify(key), Provider: providers.Field[string](body, "spec", "provider"),
		Phase: cmp.Or(status("phase"), "Downloading"), Message: status("message"), LastUsedAt: status("lastUsedAt"),
	}
	if s.Model, s.Revision, s.Weightless = parseCacheKey(entry); s.Model == "" {
		r.warn("%s is malformed: it names no model", key)
		return
	}
	if key.Name != cacheEntryName(s.Provider, entry) {
		r.warn("%s is not named as the server names its entries, so downloads ignore it", key)
	}
	r.Cache = append(r.Cache, s)
}

func (r *report) tables() []providers.Table {
	ranks := providers.Table{Title: "ModelExpress ranks", Columns: []string{"NAMESPACE", "RECORD", "MODEL", "RANK", "STATUS", "BACKEND", "TENSORS", "BYTES", "MANAGED"}}
	for _, s := range r.Ranks {
		rank, status := "-", s.Status
		if s.Rank != nil {
			rank = strconv.FormatInt(*s.Rank, 10)
		}
		if s.Stale && status != "Stale" {
			status += " (heartbeat late)"
		}
		ranks.Rows = append(ranks.Rows, []string{
			s.Namespace, s.Name, s.Model, rank, status, cmp.Or(s.Backend, "-"), strconv.FormatInt(s.Tensors, 10), cmp.Or(s.Bytes, "-"), cmp.Or(s.Address, "-"),
		})
	}
	cache := providers.Table{Title: "ModelExpress cache", Columns: []string{"NAMESPACE", "MODEL", "PROVIDER", "REVISION", "PHASE"}}
	for _, s := range r.Cache {
		phase := s.Phase
		if s.Weightless {
			phase += " (no weights)"
		}
		if s.Phase == "Error" && s.Message != "" {
			phase += ": " + s.Message
		}
		cache.Rows = append(cache.Rows, []string{s.Namespace, s.Model, s.Provider, fmt.Sprintf("%.12s", cmp.Or(s.Revision, "-")), phase})
	}
	return slices.DeleteFunc([]providers.Table{ranks, cache}, func(t providers.Table) bool { return len(t.Rows) == 0 })
}
