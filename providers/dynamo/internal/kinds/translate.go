package kinds

import (
	"slices"

	"dynctl/providers"
	"dynctl/providers/dynamo/internal/dgd"
	"dynctl/providers/internal/pod"
)

var features = []string{"checkpoint", "failover", "gpuMemoryService"}

// translate maps a path of the other version to those of apiVersion.
func translate(p providers.Path, apiVersion string) []providers.Path {
	toAlpha := apiVersion == dgd.Alpha
	if name, rest := dgd.Split(p); name != "" {
		at, paths := specAt.Field("components").Item("name", name), componentToBeta
		if toAlpha {
			at, paths = specAt.Field("services", name), componentToAlpha
		}
		var out []providers.Path
		for _, tail := range paths(rest) {
			out = append(out, slices.Concat(at, tail))
		}
		return out
	}
	if len(p) < 2 || p[0].Name != "spec" {
		return []providers.Path{p}
	}
	if p[1].Name == "pvcs" && !toAlpha {
		return nil
	}
	out := slices.Clone(p)
	for _, pair := range [][2]string{{"services", "components"}, {"envs", "env"}, {"topologyProfile", "clusterTopologyName"}} {
		from, to := pair[0], pair[1]
		if toAlpha {
			from, to = to, from
		}
		if p[1].Name == from {
			out[1].Name = to
		} else if p[1].Name == "topologyConstraint" && len(p) > 2 && p[2].Name == from {
			out[2].Name = to
		}
	}
	return []providers.Path{out}
}

func under(rest providers.Path, keys ...string) providers.Path {
	return append(providers.NewPath(keys...), rest...)
}

func componentToAlpha(p providers.Path) []providers.Path {
	if len(p) == 0 {
		return []providers.Path{nil}
	}
	if rest, ok := dgd.InMain(p); ok {
		return append([]providers.Path{under(rest, "extraPodSpec", "mainContainer")}, mainToService(rest)...)
	}
	if rest, ok := dgd.InPod(p); ok {
		return []providers.Path{under(rest, "extraPodSpec")}
	}
	if rest, ok := dgd.Cut(p, "podTemplate", "metadata"); ok {
		return []providers.Path{under(rest, "extraPodMetadata")}
	}
	switch p[0].Name {
	case "name", "podTemplate":
		return nil
	case "type":
		return []providers.Path{under(nil, "componentType"), under(nil, "subComponentType")}
	case "sharedMemorySize":
		return []providers.Path{under(nil, "sharedMemory")}
	case "compilationCache":
		return []providers.Path{under(nil, "volumeMounts")}
	case "experimental":
		if len(p) == 1 {
			return nil
		}
		return []providers.Path{p[1:]}
	}
	return []providers.Path{p}
}

// mainToService gives the service's own fields that may hold a part of the main container.
func mainToService(p providers.Path) []providers.Path {
	if len(p) == 0 {
		return nil
	}
	switch p[0].Name {
	case "env":
		return []providers.Path{under(p[1:], "envs")}
	case "envFrom":
		return []providers.Path{under(nil, "envFromSecret")}
	case "livenessProbe", "readinessProbe":
		return []providers.Path{p}
	case "volumeMounts":
		out := slices.Clone(p)
		for i := range out {
			if out[i].Key == "mountPath" {
				out[i].Key = "mountPoint"
			} else if out[i].Name == "mountPath" {
				out[i].Name = "mountPoint"
			}
		}
		return []providers.Path{out}
	case "resources":
		if len(p) < 3 || p[1].Name == "claims" || p[2].Name == "cpu" || p[2].Name == "memory" {
			return []providers.Path{p}
		}
		out := []providers.Path{p[:2].Field("custom", p[2].Name)}
		if pod.IsGPU(p[2].Name) {
			out = append(out, p[:2].Field("gpu"))
		}
		return out
	}
	return nil
}

func componentToBeta(p providers.Path) []providers.Path {
	if len(p) == 0 {
		return []providers.Path{nil}
	}
	main := func(rest providers.Path) providers.Path {
		return append(under(nil, "podTemplate", "spec", "containers").Item("name", dgd.MainContainer), rest...)
	}
	if rest, ok := dgd.InMain(p); ok {
		return []providers.Path{main(rest)}
	}
	switch field := p[0].Name; field {
	case "extraPodSpec":
		return []providers.Path{under(p[1:], "podTemplate", "spec")}
	case "extraPodMetadata":
		return []providers.Path{under(p[1:], "podTemplate", "metadata")}
	case "componentType", "subComponentType":
		return []providers.Path{under(nil, "type")}
	case "sharedMemory":
		return []providers.Path{under(nil, "sharedMemorySize")}
	case "scalingAdapter":
		return []providers.Path{p[:1]}
	case "frontendSidecar":
		return []providers.Path{p[:1], under(nil, "podTemplate", "spec", "containers").Item("name", sidecarName)}
	case "envs":
		return []providers.Path{main(under(p[1:], "env"))}
	case "envFromSecret":
		return []providers.Path{main(under(nil, "envFrom"))}
	case "volumeMounts":
		return []providers.Path{main(p[:1]), under(nil, "compilationCache")}
	case "livenessProbe", "readinessProbe":
		return []providers.Path{main(p)}
	case "resources":
		if len(p) > 2 && p[2].Name == "custom" {
			p = slices.Concat(p[:2], p[3:])
		} else if len(p) > 2 && (p[2].Name == "gpu" || p[2].Name == "gpuType") {
			p = p[:2].Field(dgd.DefaultGPU)
		}
		return []providers.Path{main(p)}
	case "ingress", "labels", "annotations", "autoscaling", "dynamoNamespace", "serviceName":
		return nil // v1beta1 carries these in an annotation
	}
	if slices.Contains(features, p[0].Name) {
		if len(p) == 2 && p[1].Name == "enabled" {
			p = p[:1]
		}
		return []providers.Path{under(p, "experimental")}
	}
	return []providers.Path{p}
}
