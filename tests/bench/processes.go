package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"
)

// bench owns the scratch folder and every process.
type bench struct {
	folder    string
	front     *front
	processes []*process
	lastPort  int
}

func newBench() *bench {
	b := &bench{folder: got(os.MkdirTemp("", "bench")), lastPort: 20000}
	b.front = startFront(b.folder)
	return b
}

func (b *bench) stopAll() {
	for _, p := range b.processes {
		p.stop()
	}
	b.processes = nil
}

func (b *bench) close() {
	failure := recover()
	if failure != nil && len(b.processes) > 0 {
		text := got(os.ReadFile(b.processes[len(b.processes)-1].log))
		fmt.Fprintf(os.Stderr, "the end of the newest log:\n%s\n", text[max(0, len(text)-3000):])
	}
	b.stopAll()
	must(os.RemoveAll(b.folder))
	if failure != nil {
		panic(failure)
	}
}

func (b *bench) nextPort() int {
	b.lastPort++
	return b.lastPort
}

type process struct {
	command *exec.Cmd
	log     string
	started time.Time
}

func (b *bench) start(environment []string, program string, arguments ...string) *process {
	log := got(os.CreateTemp(b.folder, filepath.Base(program)))
	defer log.Close()
	p := &process{exec.Command(program, arguments...), log.Name(), time.Now()}
	p.command.Env = append([]string{"LANG=C"}, environment...)
	p.command.Stdout, p.command.Stderr = log, log
	p.command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(p.command.Start())
	b.processes = append(b.processes, p)
	return p
}

func (p *process) stop() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
}

func (p *process) field(file, pattern string) []string {
	text := got(os.ReadFile(fmt.Sprint("/proc/", p.command.Process.Pid, "/", file)))
	return regexp.MustCompile(pattern).FindStringSubmatch(string(text))[1:]
}

// cpuSeconds is user and system time together, to a hundredth.
func (p *process) cpuSeconds() float64 {
	ticks := p.field("stat", `\) (?:\S+ ){11}(\d+) (\d+)`)
	return float64(got(strconv.Atoi(ticks[0]))+got(strconv.Atoi(ticks[1]))) / 100
}

// mebibytes reads VmRSS, or its peak VmHWM.
func (p *process) mebibytes(name string) float64 {
	return float64(got(strconv.Atoi(p.field("status", name+`:\s+(\d+)`)[0]))) / 1024
}
