//go:build linux

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sluice/sluice/internal/dataflow/spark/sparktest"
)

// standalone is a Spark cluster of three hosts on a network that leads nowhere else. The master and the driver run on head.
type standalone struct {
	*testing.T
	head    *host
	workers [2]*host
	// Each host has a disk of its own at private. All see the same files in shared, and in late once it is mounted.
	private, shared, late string
}

// host is a set of namespaces. They have no names, so they go, with their processes, mounts and cables, when their first
// process does. That one ends with its input, and so with the test, however the test ends.
type host struct {
	*testing.T
	name  string
	first *exec.Cmd
}

const (
	master    = "spark://head:7077"
	hostsFile = "127.0.0.1 localhost\n10.77.0.1 head\n10.77.0.2 worker1\n10.77.0.3 worker2\n"
	adminPath = "PATH=/usr/sbin:/usr/bin:/sbin:/bin"
)

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// isolated returns a shell in new namespaces.
func isolated(script string, args ...string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Env = []string{adminPath}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWNET | syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS,
		Unshareflags: syscall.CLONE_NEWNS, // Go then keeps its mounts from spreading.
	}
	return cmd
}

func newStandalone(t *testing.T) *standalone {
	sparktest.Require(t)
	const trial = "mount -t proc proc /proc; nsenter -t 1 -n true; ip link add name lan type bridge; ip link add name one type veth"
	if out, err := isolated(trial).CombinedOutput(); err != nil {
		t.Skipf("several hosts need the right to make namespaces, as root has, and ip and nsenter: %v %s", err, out)
	}
	c := &standalone{T: t, private: t.TempDir(), shared: t.TempDir(), late: t.TempDir()}
	c.head = c.newHost("head")
	c.head.shell("ip link add name lan type bridge; ip address add 10.77.0.1/24 dev lan; ip link set lan up")
	c.startSpark(c.head, "master.Master", "--host", "head")
	for i := range c.workers {
		w := c.newHost(fmt.Sprint("worker", i+1), c.late, filepath.Dir(executable(t)), goRoot(t))
		c.head.connect(w)
		w.shell(fmt.Sprintf("ip address add 10.77.0.%d/24 dev eth0; ip link set eth0 up", i+2))
		c.workers[i] = w
	}
	// A worker that finds no master waits ten seconds before it tries again.
	await(t, "the master listens", func() bool {
		log, _ := os.ReadFile(c.head.path(c.private, "spark.log"))
		return strings.Contains(string(log), "elected leader")
	})
	for _, w := range c.workers {
		c.startSpark(w, "worker.Worker", master, "--cores", "1", "--memory", "1g", "--work-dir", filepath.Join(c.private, "work"))
	}
	return c
}

func goRoot(t *testing.T) string {
	out, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(out))
}

// newHost starts a host on which some folders are empty.
func (c *standalone) newHost(name string, hidden ...string) *host {
	const boot = `hostname "$1"; mount --bind "$2" /etc/hosts; shift 2
		for folder; do mount -t tmpfs tmpfs "$folder"; done
		mount -t proc proc /proc; ip link set lo up; echo up; read -r end`
	names := writeFile(c.T, filepath.Join(c.TempDir(), "hosts"), hostsFile)
	h := &host{c.T, name, isolated(boot, append([]string{name, names, c.private}, hidden...)...)}
	h.first.Stderr = c.Output()
	_, err := h.first.StdinPipe()
	h.must(err)
	out, err := h.first.StdoutPipe()
	h.must(err)
	h.must(h.first.Start())
	c.Cleanup(func() {
		if c.Failed() {
			h.showLogs(c.private)
		}
		h.crash()
	})
	_, err = bufio.NewReader(out).ReadString('\n')
	h.must(err)
	return h
}

func (h *host) must(err error) {
	if h.Helper(); err != nil {
		h.Fatalf("%s: %v", h.name, err)
	}
}

func (h *host) crash() {
	_ = h.first.Process.Kill()
	_ = h.first.Wait()
}

func (h *host) pid() string { return strconv.Itoa(h.first.Process.Pid) }

// path returns the name under which the test sees a file of the host's.
func (h *host) path(parts ...string) string {
	return filepath.Join(append([]string{"/proc", h.pid(), "root"}, parts...)...)
}

// showLogs shows the end of Spark's log, and of each executor's.
func (h *host) showLogs(folder string) {
	logs, _ := filepath.Glob(h.path(folder, "work", "*", "*", "stderr"))
	for _, path := range append(logs, h.path(folder, "spark.log")) {
		if text, err := os.ReadFile(path); err == nil {
			h.Logf("%s, %s:\n%s", h.name, path, text[max(0, len(text)-2000):])
		}
	}
}

// enter returns a command that runs on the host.
func (h *host) enter(args ...string) *exec.Cmd {
	cmd := exec.Command("nsenter", append([]string{"--target", h.pid(), "--net", "--mount", "--uts", "--pid"}, args...)...)
	cmd.Env = []string{adminPath}
	return cmd
}

func (h *host) shell(script string, args ...string) {
	h.Helper()
	finish(h.T, h.enter(append([]string{"sh", "-ec", script, "sh"}, args...)...), 0)
}

// connect plugs another host into the bridge of this one.
func (h *host) connect(other *host) {
	cmd := exec.Command("nsenter", "--target", h.pid(), "--net", "sh", "-ec",
		`ip link add name "$1" master lan up type veth peer name eth0 netns "$2"`, "sh", other.name, other.pid())
	cmd.Env = []string{adminPath}
	finish(h.T, cmd, 0)
}

// runs reports whether a process of the host has a text in its command line.
func (h *host) runs(text string) bool {
	lines, _ := filepath.Glob(h.path("proc", "[0-9]*", "cmdline"))
	return slices.ContainsFunc(lines, func(path string) bool {
		line, _ := os.ReadFile(path)
		return strings.Contains(string(line), text)
	})
}

// environment keeps a host's Spark and Java to its own disk.
func (c *standalone) environment() []string {
	return []string{
		"SPARK_HOME=" + os.Getenv("SLUICE_TEST_SPARK"), "SPARK_SCALA_VERSION=2.13", "JAVA_HOME=" + os.Getenv("JAVA_HOME"),
		"HOME=" + c.private, "TMPDIR=" + c.private,
		"JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Djava.io.tmpdir=" + c.private,
	}
}

func (c *standalone) startSpark(h *host, class string, args ...string) {
	const start = `exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -Xmx256m -Dspark.master.rest.enabled=false -cp "$SPARK_HOME/jars/*" "$@" >"$HOME/spark.log" 2>&1`
	cmd := h.enter(append([]string{"sh", "-c", start, "sh", "org.apache.spark.deploy." + class}, args...)...)
	cmd.Env = append(c.environment(), adminPath+":"+javaFolder())
	h.must(cmd.Start())
	go func() { _ = cmd.Wait() }() // It ends with its host.
}

// javaFolder is for a Java that is found on the path.
func javaFolder() string {
	java, _ := exec.LookPath("java")
	return filepath.Dir(java)
}
