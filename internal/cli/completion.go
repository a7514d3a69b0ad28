package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// The scripts hold the words themselves, so completing never runs dynctl.
const (
	bashCompletion = `_dynctl() {
  local word=${COMP_WORDS[COMP_CWORD]} words
  case ${COMP_WORDS[1]} in
%s  esac
  if [ "$COMP_CWORD" -eq 1 ]; then
    words='%s'
  elif [[ $words == -* && $word != -* ]]; then
    words=
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _dynctl dynctl
`
	powershellCompletion = `Register-ArgumentCompleter -Native -CommandName dynctl -ScriptBlock {
  param($word, $ast)
  $byCommand = @{
%s  }
  $words = $byCommand["$($ast.CommandElements[1])"]
  if (-not $words) { $words = '%s' }
  $words -split ' ' | Where-Object { $_ -like "$word*" -and ($word -or $_ -notlike '-*') }
}
`
)

func (a *app) completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "Print a shell's completion script", ArgsUsage: "bash|zsh|fish|powershell",
		Description: example("source <(dynctl completion bash)"),
		Action: func(c *cli.Context) error {
			switch c.Args().First() {
			case "bash":
				a.print(completion(c.App, bashCompletion, "    %s) words='%s' ;;\n"))
			case "zsh":
				a.print("autoload -U +X bashcompinit && bashcompinit\n" + completion(c.App, bashCompletion, "    %s) words='%s' ;;\n"))
			case "powershell":
				a.print(completion(c.App, powershellCompletion, "    '%s' = '%s'\n"))
			case "fish":
				script, err := c.App.ToFishCompletion()
				a.print(script)
				return err
			default:
				return errors.New("completion takes bash, zsh, fish or powershell")
			}
			return nil
		},
	}
}

func completion(root *cli.App, script, entry string) string {
	var names []string
	var entries strings.Builder
	for _, command := range root.Commands {
		var words []string
		if command.Name == "completion" {
			words = strings.Split(command.ArgsUsage, "|")
		}
		for _, sub := range command.Subcommands {
			words = append(words, sub.Name)
		}
		for _, f := range command.Flags {
			words = append(words, "--"+f.Names()[0])
		}
		names = append(names, command.Name)
		fmt.Fprintf(&entries, entry, command.Name, strings.Join(words, " "))
	}
	return fmt.Sprintf(script, entries.String(), strings.Join(names, " "))
}
