// Package e2e runs the provider and the simulator against real peers: Oracle's Go SDK, and a
// Kubernetes control plane with the cluster-autoscaler.
package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

type object = map[string]any

type process struct {
	command *exec.Cmd
	logPath string
}

var goCrash = regexp.MustCompile(`(?m)^(fatal error|panic): .*`)

// start runs a program until the test ends, with only the given environment.
func start(t testing.TB, environment []string, program string, arguments ...string) *process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer log.Close()
	p := &process{exec.Command(program, arguments...), log.Name()}
	p.command.Env = append([]string{"GOMAXPROCS=2"}, environment...)
	p.command.Stdout, p.command.Stderr = log, log
	p.command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(t, p.command.Start())
	t.Cleanup(func() {
		p.kill()
		if text := p.log(); t.Failed() {
			// Its stack traces would push that out of what is shown.
			if crash := goCrash.FindString(text); crash != "" {
				t.Logf("%s crashed: %s", filepath.Base(program), crash)
			}
			t.Logf("the end of %s's log:\n%s", filepath.Base(program), text[max(0, len(text)-4000):])
		}
	})
	return p
}

// need skips the test unless the programs are installed. In CI it fails instead.
func need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

// run waits for a program, and returns its standard output and error together.
func run(t testing.TB, environment []string, program string, arguments ...string) (string, error) {
	t.Helper()
	need(t, program)
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Env = append([]string{"HOME=" + t.TempDir()}, environment...)
	output, err := command.CombinedOutput()
	return string(output), err
}

// succeed is run for a program that must work.
func succeed(t testing.TB, environment []string, program string, arguments ...string) string {
	t.Helper()
	output, err := run(t, environment, program, arguments...)
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, arguments, err, output)
	}
	return output
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !regexp.MustCompile(part).MatchString(text) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func (p *process) kill() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
}

func (p *process) log() string {
	text, _ := os.ReadFile(p.logPath)
	return string(text)
}

// await returns the first group of the pattern once the log matches it.
func (p *process) await(t testing.TB, pattern string) string {
	t.Helper()
	expression := regexp.MustCompile(pattern)
	eventually(t, "a log line matching "+pattern, func() bool { return expression.MatchString(p.log()) })
	return append(expression.FindStringSubmatch(p.log()), "")[1]
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

func writeFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func readFile(path string) string { return string(got(os.ReadFile(path))) }

// Below the range from which the kernel picks, so that parallel tests cannot take each other's.
var lastPort atomic.Int32

func nextPort() int { return 20000 + os.Getpid()%50*200 + int(lastPort.Add(1)) }

// exchange sends JSON and decodes the reply into result, unless that is nil.
func exchange(client *http.Client, method, url string, header http.Header, body, result any) error {
	var payload []byte
	if body != nil {
		payload, _ = json.Marshal(body)
	}
	request, err := http.NewRequest(method, url, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	for name, values := range header {
		request.Header[name] = values
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode/100 != 2 {
		return fmt.Errorf("%s %s: %s %s %v", method, url, response.Status, text, err)
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(text, result)
}

func fetchText(url string) string {
	response := got(http.Get(url))
	defer response.Body.Close()
	return string(got(io.ReadAll(response.Body)))
}
