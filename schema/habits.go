package schema

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const quotedPaths = `A path to a field goes in double quotes, as in ignore_changes = ["spec.replicas"].`

// What to write instead of Terraform's constructs.
var (
	blockHabits = map[string]string{
		"resource":  `Write the block itself: graph "NAME", model "NAME", device "NAME" or secret "NAME", and manifest "NAME" for any other Kubernetes object. "dynctl import" writes them from YAML.`,
		"provider":  `There are no providers to configure. dynctl uses your kubeconfig; pin a context with "context" in the stack block.`,
		"terraform": `There is no backend and no state file. Write a stack block with a name and a namespace.`,
		"data":      `There are no data sources. Name an existing Secret or claim as a string, and read files with file().`,
		"moved":     `Just rename the block: an object is known by its kind, namespace and name, so nothing changes while those stay.`,
		"import":    `Run "dynctl import" to write the HCL, then "dynctl apply --adopt".`,
		"removed":   `Apply lifecycle { retain = true }, then delete the block: the object is released, not deleted.`,
	}
	attributeHabits = map[string]string{
		"count":                 `There is no count, since shifting indexes would replace running objects. Use for_each for several, or enabled for none or one.`,
		"provider":              blockHabits["provider"],
		"create_before_destroy": `A replacement keeps its name, so the old object must go first. To overlap them, add a block under a new name, then remove the old one.`,
	}
	referenceHabits = map[string]string{
		"count":     attributeHabits["count"],
		"data":      blockHabits["data"],
		"terraform": `There are no workspaces. Declare a variable, and use it in the stack's name or namespace.`,
		"spec":      quotedPaths,
		"metadata":  quotedPaths,
		"all":       `There is no ignore_changes = all. List quoted paths, such as ["spec"].`,
		"each":      `"each" exists only in a block that has for_each.`,
	}
	habitualAttributes = slices.Sorted(maps.Keys(attributeHabits))
	unstableFunctions  = []string{"timestamp", "plantimestamp", "uuid", "bcrypt"}
)

// withoutHabits reports Terraform's blocks and attributes in a body, where the
// spec does not know them, and returns the body without them.
func (l *loader) withoutHabits(body hcl.Body, known *hcl.BodySchema, top bool) hcl.Body {
	native, ok := body.(*hclsyntax.Body)
	if !ok {
		return body
	}
	for _, name := range habitualAttributes {
		if attr := native.Attributes[name]; attr != nil && !slices.ContainsFunc(known.Attributes, func(a hcl.AttributeSchema) bool { return a.Name == name }) {
			l.report(Errorf(attr.NameRange, "Unsupported argument "+name, "%s", attributeHabits[name]))
			delete(native.Attributes, name)
		}
	}
	if top {
		native.Blocks = slices.DeleteFunc(native.Blocks, func(b *hclsyntax.Block) bool {
			advice, isHabit := blockHabits[b.Type]
			if isHabit {
				l.report(Errorf(b.TypeRange, "Unsupported block "+b.Type, "%s", advice))
			}
			return isHabit
		})
	}
	return native
}

// reportTerraformFiles explains files that Terraform would read and dynctl does
// not. It reports whether they explain a directory without configuration.
func (l *loader) reportTerraformFiles(files listing) bool {
	for _, path := range files.terraform {
		name := filepath.Base(path)
		switch {
		case name == "terraform.tfvars", strings.Contains(name, ".auto.tfvars"):
			l.report(Warnf(lineRange(path, 1), "Variable file not read", "dynctl does not load .tfvars files by itself. Rename %s to NAME.auto.vars.hcl, or pass it with --var-file.", name))
		case len(files.config) == 0 && !strings.Contains(name, ".tfvars"):
			l.report(Errorf(lineRange(path, 1), "Terraform files", "dynctl reads *.hcl, not *.tf. Rename the files, and in place of each resource write a graph, model, device, secret or manifest block."))
			return true
		}
	}
	return false
}
