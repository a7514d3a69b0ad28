package schema

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"golang.org/x/sync/errgroup"
)

// listing is a directory's files by role.
type listing struct {
	config, autoVars, terraform []string
}

func listDirectory(dir string) (listing, error) {
	var l listing
	entries, err := os.ReadDir(dir)
	if err != nil {
		return l, plainFileError(dir, err)
	}
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		if strings.HasPrefix(e.Name(), ".") || strings.HasPrefix(e.Name(), "#") || isDirectory(path, e) {
			continue
		}
		switch name := strings.TrimSuffix(e.Name(), ".json"); {
		case strings.HasSuffix(name, ".auto.vars.hcl"):
			l.autoVars = append(l.autoVars, path)
		case strings.HasSuffix(name, ".vars.hcl"):
		case strings.HasSuffix(name, ".hcl"):
			l.config = append(l.config, path)
		case strings.HasSuffix(name, ".tf"), strings.HasSuffix(name, ".tfvars"):
			l.terraform = append(l.terraform, path)
		}
	}
	return l, nil
}

func isDirectory(path string, e os.DirEntry) bool {
	if e.Type()&os.ModeSymlink == 0 {
		return e.IsDir()
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Parse parses clean text as HCL, or as its JSON form if the name ends in
// .json, within the language's limits.
func Parse(name string, src []byte) (hcl.Body, hcl.Diagnostics) {
	return parse(name, src, func(int) bool { return true })
}

func isJSON(name string) bool { return strings.HasSuffix(name, ".json") }

func parse(name string, src []byte, admit func(tokens int) bool) (hcl.Body, hcl.Diagnostics) {
	var tokens int
	var tooMuch *limitError
	seen := &shape{}
	if isJSON(name) {
		tokens, tooMuch = measureJSON(src)
	} else if seen, tooMuch = measure(src, false); tooMuch == nil {
		tokens, src = seen.cost(), src[:seen.pos]
	}
	if tooMuch == nil && !admit(tokens) {
		tooMuch = &limitError{1, "The configuration's files together are larger than the limit of 128 MiB or 3 million tokens."}
	}
	if tooMuch != nil {
		return nil, hcl.Diagnostics{Errorf(lineRange(name, tooMuch.line), "Limit exceeded", "%s", tooMuch.what)}
	}
	var file *hcl.File
	var diags hcl.Diagnostics
	if isJSON(name) {
		file, diags = hcljson.Parse(src, name)
	} else {
		// A heredoc's closing marker needs its newline even at the end of a file.
		if len(src) > 0 && src[len(src)-1] != '\n' {
			src = append(src[:len(src):len(src)], '\n')
		}
		if body := parseInParts(name, src, seen.cuts); body != nil && !seen.broken {
			return body, nil
		}
		file, diags = hclsyntax.ParseConfig(src, name, hcl.InitialPos)
		diags = seen.syntaxError(name, 1, diags)
	}
	if diags.HasErrors() {
		if first := diags[0]; first.Subject != nil {
			if cause := pasteFault(src, first.Subject.Start.Line); cause != "" {
				first.Detail += " Likely cause: " + cause + "."
			}
		}
		return nil, diags[:min(len(diags), maxDiagnostics)]
	}
	return file.Body, diags
}

// partBytes is the size of the parts in which a long file is parsed.
const partBytes = 4 << 10

// parseInParts is twice as fast as one parse, whose list of tokens is copied
// again and again as it grows. On any fault it returns nil, so that the
// diagnostics are those of the whole file.
func parseInParts(name string, src []byte, cuts []hcl.Pos) *hclsyntax.Body {
	if len(cuts) < 2 {
		return nil
	}
	parts := make([]*hclsyntax.Body, len(cuts))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, start := range cuts {
		end := len(src)
		if i+1 < len(cuts) {
			end = cuts[i+1].Byte
		}
		group.Go(func() error {
			if file, diags := hclsyntax.ParseConfig(src[start.Byte:end], name, start); len(diags) == 0 {
				parts[i], _ = file.Body.(*hclsyntax.Body)
			}
			return nil
		})
	}
	if _ = group.Wait(); slices.Contains(parts, nil) {
		return nil
	}
	whole := parts[0]
	for _, part := range parts[1:] {
		want := len(whole.Attributes) + len(part.Attributes)
		if maps.Copy(whole.Attributes, part.Attributes); len(whole.Attributes) < want {
			return nil
		}
		whole.Blocks = append(whole.Blocks, part.Blocks...)
		whole.SrcRange.End, whole.EndRange = part.SrcRange.End, part.EndRange
	}
	return whole
}

// parseFiles parses files in parallel. A body is nil where its file is bad.
func (l *loader) parseFiles(paths []string) []hcl.Body {
	bodies := make([]hcl.Body, len(paths))
	diags := make([]hcl.Diagnostics, len(paths))
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(min(4, runtime.GOMAXPROCS(0)))
	for i, path := range paths {
		group.Go(func() error {
			src, err := l.read(path)
			if err != nil {
				diags[i] = hcl.Diagnostics{Errorf(hcl.Range{}, "Unreadable file", "%s.", err)}
				return nil
			}
			admit := func(tokens int) bool {
				mu.Lock()
				defer mu.Unlock()
				l.tokens += tokens
				return l.tokens <= maxTotalTokens && l.bytes <= maxTotalBytes
			}
			mu.Lock()
			if l.bytes += len(src); l.bytes <= maxTotalBytes {
				l.config.Sources[path] = src
			}
			mu.Unlock()
			bodies[i], diags[i] = parse(path, src, admit)
			return nil
		})
	}
	_ = group.Wait()
	for _, d := range diags {
		l.report(d...)
	}
	return bodies
}

func (l *loader) read(path string) ([]byte, error) {
	if src, ok := l.options.Files[path]; ok {
		return src, nil
	}
	return ReadText(path)
}
