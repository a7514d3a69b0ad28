package schema

import (
	"crypto"
	_ "crypto/md5" // registers the hashes that Terraform offers
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// fileFunctions read paths relative to the root directory. They come with the
// hashes, each of which has a twin for files.
func (l *loader) fileFunctions() map[string]function.Function {
	all := map[string]function.Function{
		"file": textFunc(l.fileText),
		"filebase64": textFunc(func(name string) (string, error) {
			raw, err := readFile(l.resolve(name))
			l.budget.charge(l.budget.at, len(raw)/6)
			return base64.StdEncoding.EncodeToString(raw), err
		}),
		"fileexists": define(cty.Bool, []cty.Type{cty.String}, false, func(args []cty.Value) (cty.Value, error) {
			info, err := os.Stat(l.resolve(args[0].AsString()))
			if errors.Is(err, fs.ErrNotExist) {
				return cty.False, nil
			}
			return cty.BoolVal(err == nil && info.Mode().IsRegular()), err
		}),
		"fileset":  define(cty.Set(cty.String), twoStrings, false, l.fileSet),
		"basename": textFunc(func(name string) (string, error) { return path.Base(filepath.ToSlash(name)), nil }),
		"dirname":  textFunc(func(name string) (string, error) { return path.Dir(filepath.ToSlash(name)), nil }),
		"abspath": textFunc(func(name string) (string, error) {
			abs, err := filepath.Abs(l.resolve(name))
			return filepath.ToSlash(abs), err
		}),
		"pathexpand": textFunc(func(name string) (string, error) {
			if name != "~" && !strings.HasPrefix(name, "~/") {
				return name, nil
			}
			home, err := os.UserHomeDir()
			return filepath.ToSlash(home) + name[1:], err
		}),
		"templatefile": define(anything, []cty.Type{cty.String, anything}, false, func(args []cty.Value) (cty.Value, error) {
			text, err := l.fileText(args[0].AsString())
			if err != nil {
				return cty.NilVal, err
			}
			return l.template(l.resolve(args[0].AsString()), text, args[1])
		}),
		"templatestring": define(anything, []cty.Type{cty.String, anything}, false, func(args []cty.Value) (cty.Value, error) {
			return l.template("template", args[0].AsString(), args[1])
		}),
	}
	for name, hash := range map[string]crypto.Hash{"md5": crypto.MD5, "sha1": crypto.SHA1, "sha256": crypto.SHA256, "sha512": crypto.SHA512} {
		all[name], all["file"+name] = l.hashFunctions(hash, hex.EncodeToString)
		if hash.Size() >= crypto.SHA256.Size() {
			all["base64"+name], all["filebase64"+name] = l.hashFunctions(hash, base64.StdEncoding.EncodeToString)
		}
	}
	return all
}

func (l *loader) hashFunctions(hash crypto.Hash, encode func([]byte) string) (ofText, ofFile function.Function) {
	digest := func(data []byte) string {
		h := hash.New()
		h.Write(data)
		return encode(h.Sum(nil))
	}
	return textFunc(func(text string) (string, error) { return digest([]byte(text)), nil }),
		textFunc(func(name string) (string, error) {
			raw, err := readFile(l.resolve(name))
			// A text file hashes as file() reads it, whatever its line ends.
			if text, notText := cleanText(name, raw); notText == nil {
				raw = text
			}
			l.budget.charge(l.budget.at, len(raw)/8)
			return digest(raw), err
		})
}

func (l *loader) fileText(name string) (string, error) {
	name = l.resolve(name)
	src, ok := l.config.Sources[name]
	if !ok {
		var err error
		if src, err = ReadText(name); err != nil {
			return "", err
		}
		l.config.Sources[name] = src
		l.fileByContent[cty.NormalizeString(string(src))] = name
	}
	l.budget.charge(l.budget.at, len(src)/8)
	return string(src), nil
}

func (l *loader) fileSet(args []cty.Value) (cty.Value, error) {
	dir := l.resolve(args[0].AsString())
	base, glob := doublestar.SplitPattern(path.Clean(args[1].AsString()))
	// Links to directories are not followed: they can form a loop.
	names, err := doublestar.Glob(os.DirFS(filepath.Join(dir, base)), glob, doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return cty.NilVal, err
	}
	l.budget.charge(l.budget.at, 4*turnCost*(1+len(names)))
	var found []cty.Value
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, base, name)); err == nil && info.Mode().IsRegular() {
			found = append(found, cty.StringVal(path.Join(base, name)))
		}
	}
	if len(found) == 0 {
		return cty.SetValEmpty(cty.String), nil
	}
	return cty.SetVal(found), nil
}

func (l *loader) template(name, text string, vars cty.Value) (cty.Value, error) {
	if t := vars.Type(); !t.IsObjectType() && !t.IsMapType() {
		return cty.NilVal, errors.New("the variables must be a map")
	}
	l.templateDepth++
	defer func() { l.templateDepth-- }()
	if l.templateDepth > maxModuleDepth {
		l.budget.refuse(lineRange(name, 1), "Templates include one another more than %d deep.", maxModuleDepth)
	}
	l.budget.charge(lineRange(name, 1), 4*turnCost+len(text))
	syntax, diags := parseText([]byte(text), name, hcl.InitialPos, true)
	l.meter(syntax)
	ctx := &hcl.EvalContext{Functions: l.functions, Variables: map[string]cty.Value{}}
	for key, v := range vars.AsValueMap() {
		ctx.Variables[key] = v
	}
	out, more := syntax.Value(ctx)
	if diags = append(diags, more...); diags.HasErrors() {
		d := diags[0]
		return cty.NilVal, fmt.Errorf("%s:%d: %s", name, d.Subject.Start.Line, strings.TrimSuffix(d.Detail, "."))
	}
	return out, nil
}
