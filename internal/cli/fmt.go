package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/urfave/cli/v2"

	"dynctl/plan"
	"dynctl/schema"
)

func (a *app) fmtCommand() *cli.Command {
	return &cli.Command{
		Name: "fmt", Usage: "Rewrite *.hcl files in the canonical layout", ArgsUsage: "[DIR | FILE]...",
		Description: example("dynctl fmt --check --diff --recursive ."),
		Flags: []cli.Flag{
			toggle("check", "write nothing, and exit with 1 if a file would change"),
			toggle("diff", "print the differences"),
			toggle("recursive", "go into subdirectories too"),
		},
		Action: a.format,
	}
}

func (a *app) format(c *cli.Context) error {
	roots := c.Args().Slice()
	if len(roots) == 0 {
		roots = []string{"."}
	}
	var result error
	for _, root := range roots {
		paths, err := hclFiles(root, c.Bool("recursive"))
		if err != nil {
			return err
		}
		for _, path := range paths {
			if err := a.formatFile(c, path); err != nil {
				result = failed
				if !errors.Is(err, failed) {
					a.fail(err)
				}
			}
		}
	}
	return result
}

func hclFiles(root string, recursive bool) (paths []string, err error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		if err == nil && filepath.Ext(root) != ".hcl" {
			err = fmt.Errorf("%s is not a *.hcl file", root)
		}
		return []string{root}, err
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, e fs.DirEntry, err error) error {
		switch hidden := name != "." && e != nil && strings.ContainsAny(e.Name()[:1], ".#"); {
		case err != nil:
			return err
		case e.IsDir() && name != "." && (hidden || !recursive):
			return fs.SkipDir
		case !e.IsDir() && !hidden && filepath.Ext(name) == ".hcl":
			paths = append(paths, filepath.Join(root, name))
		}
		return nil
	})
	return paths, err
}

// formatFile leaves a well laid out file as it is, whatever its encoding, and
// keeps the line ends of one that it rewrites.
func (a *app) formatFile(c *cli.Context, path string) error {
	src, err := schema.ReadText(path)
	if err != nil {
		return err
	}
	if _, diags := schema.Parse(path, src); diags.HasErrors() {
		sources := map[string][]byte{path: src}
		if strings.HasSuffix(path, ".vars.hcl") {
			sources = nil
		}
		return a.diagnose(diags, sources)
	}
	formatted := src
	if len(src) > 0 && !bytes.HasSuffix(src, []byte("\n")) {
		formatted = append(bytes.Clone(src), '\n')
	}
	if formatted = hclwrite.Format(formatted); bytes.Equal(formatted, src) {
		return nil
	}
	a.print(plan.Inert(path) + "\n")
	if c.Bool("diff") {
		for line := range strings.Lines(udiff.Unified("old/"+path, "new/"+path, string(src), string(formatted))) {
			parts := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
			for i := range parts {
				parts[i] = plan.Inert(parts[i])
			}
			a.print(strings.Join(parts, "\t") + "\n")
		}
	}
	if c.Bool("check") {
		return failed
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if bytes.Contains(raw, []byte("\r\n")) || bytes.Contains(raw, []byte("\r\x00\n")) {
		formatted = bytes.ReplaceAll(formatted, []byte("\n"), []byte("\r\n"))
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return replaceFile(path, formatted, info.Mode().Perm())
}
