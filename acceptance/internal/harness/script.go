package harness

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Command is a script command that a test package adds. Its Env works in the script's $WORK.
type Command func(e *Env, ts *testscript.TestScript, negated bool, args []string)

// Scripts runs dir's *.txtar files in parallel. Each has a new namespace $NS, which replaces "$NS" in
// its files and is kubectl's default; $ROOT, the repository; `exec dynctl` and `exec kubectl`; and
// beyond testscript's own commands:
//
//	cluster FLAVOUR [private] [no-namespace]
//	                        As the first command: another cluster than the default one. FLAVOUR is
//	                        default, compact, v1beta1, v1alpha1, unmodified or bare; or none, for no
//	                        cluster; or sandbox, for none but a working --sandbox.
//	exits CODE PROGRAM ARG...
//	                        Like exec, and requires exactly this exit code.
//	eventually [-stdout REGEXP] [-exits CODE] PROGRAM ARG...
//	                        Repeats until the program exits so (default 0) and its output matches.
//	                        With a leading !, until that is not so.
//	expand FILE...          Replaces $NAME and ${NAME} in files, for the variables that are set.
//	replace FILE OLD NEW    Replaces text that the file must hold. \n is a line break.
//	capture NAME            Sets a variable to the last stdout, trimmed.
//	copydir FROM TO         Copies a directory, such as $ROOT/examples/quickstart.
//	account NAME            Creates a service account with no rights, and the file NAME.kubeconfig.
//	upstream                Sets $UPSTREAM to ../shared/upstream, or skips the script.
//
// The condition [external] holds on kind and on a given kubeconfig.
func Scripts(t *testing.T, dir string, extra map[string]Command) {
	commands := map[string]func(*testscript.TestScript, bool, []string){
		"cluster":    affirmative(1, func(*testscript.TestScript, []string) {}), // setUp has acted on it
		"exits":      affirmative(2, exitsCommand),
		"eventually": eventuallyCommand,
		"expand":     affirmative(1, expandCommand),
		"replace":    affirmative(3, replaceCommand),
		"capture": affirmative(1, func(ts *testscript.TestScript, args []string) {
			ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
		}),
		"copydir": affirmative(2, func(ts *testscript.TestScript, args []string) {
			ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
		}),
		"account": affirmative(1, func(ts *testscript.TestScript, args []string) {
			e := envOf(ts)
			e.Write(ts.MkAbs(args[0]+".kubeconfig"), e.Read(e.ServiceAccount(args[0])))
		}),
		"upstream": affirmative(0, func(ts *testscript.TestScript, _ []string) {
			ts.Setenv("UPSTREAM", Upstream(envOf(ts).T))
		}),
	}
	for name, command := range extra {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) { command(envOf(ts), ts, negated, args) }
	}
	testscript.Run(t, testscript.Params{
		Dir: dir, Cmds: commands, RequireUniqueNames: true,
		UpdateScripts: os.Getenv("DYNCTL_TEST_UPDATE") == "1",
		Setup:         func(env *testscript.Env) error { return setUp(env, dir) },
		Condition: func(name string) (bool, error) {
			if name != "external" {
				return false, errors.New("unknown condition")
			}
			return External(), nil
		},
	})
}

type envKey struct{}

func envOf(ts *testscript.TestScript) *Env { return ts.Value(envKey{}).(*Env) }

var (
	clusterLine  = regexp.MustCompile(`(?m)^cluster (\S+)( private)?( no-namespace)?(.*)$`)
	namesKubectl = regexp.MustCompile(`(?m)^[^#].* kubectl `)
)

func setUp(env *testscript.Env, dir string) error {
	t := env.T().(testing.TB)
	script, err := os.ReadFile(filepath.Join(dir, filepath.Base(t.Name())+".txtar"))
	if err != nil {
		return err
	}
	commands, _, _ := strings.Cut(string(script), "\n-- ")
	e := envFor(t, commands)
	e.Dir = env.WorkDir
	dynctl, err := Binary()
	if err != nil {
		return err
	}
	programs := []string{dynctl}
	if namesKubectl.MatchString(commands) {
		kubectl, err := Kubectl()
		if err != nil {
			return err
		}
		programs = append(programs, kubectl)
	}
	e.vars["PATH"] = searchPath(e.vars["PATH"], programs...)
	if e.Cluster != nil {
		if e.vars["KUBECONFIG"], err = e.namespacedKubeconfig(); err != nil {
			return err
		}
	}
	env.Vars = append(append(env.Vars, e.environ()...), "NS="+e.NS, "ROOT="+Root())
	env.Values[envKey{}] = e
	return filepath.WalkDir(env.WorkDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			e.Write(path, e.Read(path))
		}
		return err
	})
}

func envFor(t testing.TB, commands string) *Env {
	line := clusterLine.FindStringSubmatch(commands)
	if line == nil {
		return New(t, Default)
	}
	flavour, private, noNamespace, rest := line[1], line[2] != "", line[3] != "", line[4]
	if strings.TrimSpace(rest) != "" {
		t.Fatal("usage: cluster FLAVOUR [private] [no-namespace]")
	}
	get := Shared
	switch {
	case flavour == "none":
		return Offline(t)
	case flavour == "sandbox":
		return ForSandbox(t)
	case private:
		get = Private
	}
	if noNamespace {
		return get(t, Flavour(flavour)).EnvWithoutNamespace(t)
	}
	return get(t, Flavour(flavour)).Env(t)
}

// affirmative makes a command that cannot be negated and takes at least so many arguments.
func affirmative(arguments int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < arguments {
			ts.Fatalf("this command takes no ! and at least %d arguments", arguments)
		}
		run(ts, args)
	}
}

func exitCode(ts *testscript.TestScript, command []string) string {
	var exit *exec.ExitError
	err := ts.Exec(command[0], command[1:]...)
	if errors.As(err, &exit) {
		return strconv.Itoa(exit.ExitCode())
	}
	ts.Check(err)
	return "0"
}

func exitsCommand(ts *testscript.TestScript, args []string) {
	if code := exitCode(ts, args[1:]); code != args[0] {
		ts.Fatalf("exit code %s, want %s", code, args[0])
	}
}

func eventuallyCommand(ts *testscript.TestScript, negated bool, args []string) {
	options := map[string]string{"-stdout": "", "-exits": "0"}
	for len(args) > 2 && (args[0] == "-stdout" || args[0] == "-exits") {
		options[args[0]], args = args[1], args[2:]
	}
	if len(args) == 0 {
		ts.Fatalf("usage: eventually [-stdout REGEXP] [-exits CODE] PROGRAM ARG...")
	}
	pattern, err := regexp.Compile("(?m)" + options["-stdout"])
	ts.Check(err)
	if !eventually(func() bool {
		return negated != (exitCode(ts, args) == options["-exits"] && pattern.MatchString(ts.ReadFile("stdout")))
	}) {
		ts.Fatalf("gave up after %s", patience)
	}
}

var variable = regexp.MustCompile(`\$(\w+|\{\w+\})`)

func expandCommand(ts *testscript.TestScript, files []string) {
	for _, file := range files {
		envOf(ts).Write(ts.MkAbs(file), variable.ReplaceAllStringFunc(ts.ReadFile(file), func(reference string) string {
			if value := ts.Getenv(strings.Trim(reference, "${}")); value != "" {
				return value
			}
			return reference
		}))
	}
}

func replaceCommand(ts *testscript.TestScript, args []string) {
	from, to := strings.ReplaceAll(args[1], `\n`, "\n"), strings.ReplaceAll(args[2], `\n`, "\n")
	if !strings.Contains(ts.ReadFile(args[0]), envOf(ts).expand(from)) {
		ts.Fatalf("%s does not hold %q", args[0], from)
	}
	envOf(ts).Edit(ts.MkAbs(args[0]), from, to)
}
