package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/testscript"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"kubectl-tfctx": main})
}

// raceOptions passes the race detector's on to a program that gets an environment of its own.
func raceOptions() []string { return []string{"GORACE=" + os.Getenv("GORACE")} }

func TestScripts(t *testing.T) {
	testdata, err := filepath.Abs(filepath.Join("..", "..", "testdata"))
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(testdata, "script"),
		RequireExplicitExec: true,
		UpdateScripts:       os.Getenv("UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			cloud := &fixture.Cloud{PageSize: 2}
			variables, stop := cloud.Start(env.WorkDir)
			env.Defer(stop)
			env.Vars = append(env.Vars, variables...)
			env.Values[cloudKey{}] = cloud
			env.Values[apiServersKey{}] = map[string]*fixture.APIServer{}

			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("CONFIG", filepath.Join(home, ".kube", "config"))
			env.Setenv("SAMPLES", filepath.Join(testdata, "samples"))
			// The first directory has the program alone, and no vendor's.
			env.Setenv("BARE_PATH", filepath.SplitList(env.Getenv("PATH"))[0])
			return os.MkdirAll(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"tfctx": runTfctx, "state": writeState, "show": showContext, "mode": checkMode, "age": setAge,
			"cloud": setCloud, "fault": addFault, "calls": printCalls, "put": putState, "covers": checkCovers,
			"apiserver": startAPIServer, "object": putObject, "expand": expandFile, "plan": writePlan,
		},
	})
}

// runTfctx is "tfctx [EXIT-CODE] ARG...". The code must be the one given, or 0,
// and no fixture's secret may be printed.
func runTfctx(ts *testscript.TestScript, _ bool, args []string) {
	want := 0
	if len(args) > 0 {
		if code, err := strconv.Atoi(args[0]); err == nil {
			want, args = code, args[1:]
		}
	}
	if got := exitCode(ts.Exec("kubectl-tfctx", args...)); got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
	if strings.Contains(ts.ReadFile("stdout")+ts.ReadFile("stderr"), "SECRET") {
		ts.Fatalf("a secret was printed")
	}
}

// writeState is "state FILE LINEAGE[@SERIAL] CLUSTER...". A lineage of - writes outputs.
func writeState(ts *testscript.TestScript, _ bool, args []string) {
	lineage, serialText, _ := strings.Cut(strings.TrimPrefix(args[1], "-"), "@")
	serial, _ := strconv.Atoi(serialText)
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	ts.Check(os.WriteFile(path, fixture.State(lineage, serial, clusters(args[2:])...), 0o600))
}

// showContext is "show CONTEXT [FILE]". It prints the context as client-go
// would use it, on one line.
func showContext(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.Getenv("CONFIG")
	if len(args) > 1 {
		path = ts.MkAbs(args[1])
	}
	file, err := clientcmd.LoadFromFile(path)
	ts.Check(err)
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, args[0], &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	ts.Check(err)
	login := "token=" + config.BearerToken
	if exec := config.ExecProvider; exec != nil {
		login = strings.Join(append([]string{exec.Command}, exec.Args...), " ")
	}
	fmt.Fprintf(ts.Stdout(), "%s ca=%s ns=%s %s\n", config.Host, fixture.Subject(config.CAData), file.Contexts[args[0]].Namespace, login)
}

// checkMode is "mode OCTAL GLOB". At least one file must match.
func checkMode(ts *testscript.TestScript, _ bool, args []string) {
	paths, _ := filepath.Glob(ts.MkAbs(args[1]))
	if len(paths) == 0 {
		ts.Fatalf("nothing matches %s", args[1])
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		ts.Check(err)
		if got := fmt.Sprintf("%o", info.Mode().Perm()); got != args[0] {
			ts.Fatalf("%s has mode %s, want %s", path, got, args[0])
		}
	}
}

// setAge is "age DURATION FILE".
func setAge(ts *testscript.TestScript, _ bool, args []string) {
	age, err := time.ParseDuration(args[0])
	ts.Check(err)
	ts.Check(os.Chtimes(ts.MkAbs(args[1]), time.Time{}, time.Now().Add(-age)))
}

func clusters(args []string) (all []fixture.Cluster) {
	for _, arg := range args {
		all = append(all, fixture.Cluster(arg))
	}
	return all
}

// apiServersKey finds a script's API servers.
type apiServersKey struct{}

// startAPIServer is "apiserver NAME". It sets $NAME_URL, $NAME_CA in base64, and $NAME_CA_FILE.
func startAPIServer(ts *testscript.TestScript, _ bool, args []string) {
	server := fixture.StartAPIServer(args[0])
	ts.Defer(server.Close)
	apiServers(ts)[args[0]] = server
	ts.Setenv(args[0]+"_URL", server.URL)
	ts.Setenv(args[0]+"_ADDRESS", strings.TrimPrefix(server.URL, "https://"))
	ts.Setenv(args[0]+"_CA", fixture.Base64(server.CA))
	caFile := ts.MkAbs(args[0] + ".crt")
	ts.Check(os.WriteFile(caFile, server.CA, 0o600))
	ts.Setenv(args[0]+"_CA_FILE", caFile)
}

func apiServers(ts *testscript.TestScript) map[string]*fixture.APIServer {
	servers, _ := ts.Value(apiServersKey{}).(map[string]*fixture.APIServer)
	return servers
}

// putObject is "object SERVER NAME UID". It makes a ConfigMap in the default namespace.
func putObject(ts *testscript.TestScript, _ bool, args []string) {
	apiServers(ts)[args[0]].PutConfigMap(args[1], args[2])
}

// expandFile is "expand FROM TO". It copies a file with the script's variables filled in.
func expandFile(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[1])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	ts.Check(os.WriteFile(path, []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}

// cloudKey finds the fake cloud that every script's SDKs are pointed at.
type cloudKey struct{}

func cloudOf(ts *testscript.TestScript) *fixture.Cloud {
	cloud, _ := ts.Value(cloudKey{}).(*fixture.Cloud)
	return cloud
}

// setCloud is "cloud CLUSTER...".
func setCloud(ts *testscript.TestScript, _ bool, args []string) { cloudOf(ts).Set(clusters(args)...) }

// addFault is "fault KIND PATTERN".
func addFault(ts *testscript.TestScript, _ bool, args []string) { cloudOf(ts).Fail(args[0], args[1]) }

// printCalls is "calls". It prints those since the last "cloud".
func printCalls(ts *testscript.TestScript, _ bool, _ []string) {
	fmt.Fprintln(ts.Stdout(), strings.Join(cloudOf(ts).Calls(), "\n"))
}

// putState is "put URL [LINEAGE CLUSTER...]". Without a lineage the object is empty.
func putState(ts *testscript.TestScript, _ bool, args []string) {
	content := []byte{}
	if len(args) > 1 {
		content = fixture.State(args[1], 1, clusters(args[2:])...)
	}
	cloudOf(ts).Put(args[0], content)
}

// checkCovers is "covers FILE". The JSON on stdout must have all that the file's has, and may have more keys.
func checkCovers(ts *testscript.TestScript, _ bool, args []string) {
	have := leaves(strings.ReplaceAll(ts.ReadFile("stdout"), ts.Getenv("WORK"), "$WORK"))
	for pointer, want := range leaves(ts.ReadFile(args[0])) {
		if have[pointer] != want {
			ts.Fatalf("%s is %s, and was %s", pointer, have[pointer], want)
		}
	}
}

func leaves(text string) map[jsontext.Pointer]string {
	all, decoder := map[jsontext.Pointer]string{}, jsontext.NewDecoder(strings.NewReader(text))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return all
		}
		all[decoder.StackPointer()] = token.Kind().String() + token.String()
	}
}
