package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode/utf16"
)

// Config says how to start Spark.
type Config struct {
	Master string
	// Conf holds Spark's properties, each as "key=value".
	Conf []string
	// Worker is the executable that executors run, or "" for this one.
	Worker        string
	CheckpointDir string
	// DriverMemory is the heap of Spark's driver, in bytes, unless Spark's own settings give one.
	DriverMemory int64
}

// process is a running bridge.
type process struct {
	cmd    *exec.Cmd
	conn   net.Conn
	log    *tail
	exited chan struct{}
}

var localCluster = regexp.MustCompile(`^local-cluster\[\s*(\d+)\s*,\s*\d+\s*,\s*\d+\s*\]$`)

// IsMaster reports whether Spark has a cluster manager for a master.
func IsMaster(master string) bool {
	return master == "yarn" || localCluster.MatchString(master) || strings.HasPrefix(master, "spark://") || strings.HasPrefix(master, "k8s://")
}

// launch starts the bridge, with its files in a folder that only this user can enter.
func launch(ctx context.Context, config Config, folder string) (*process, error) {
	in, err := locate()
	if err != nil {
		return nil, err
	}
	if err := reach(ctx, config.Master); err != nil {
		return nil, err
	}
	// Windows needs the extension, and the others do not mind it.
	worker, socket := filepath.Join(folder, "sluice-worker.exe"), filepath.Join(folder, "control")
	if err := keepExecutable(config.Worker, worker); err != nil {
		return nil, fmt.Errorf("the worker's executable: %w", err)
	}
	jar, err := in.bridgeJar(ctx, folder)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, fmt.Errorf("%w; if that path is long, set TMPDIR to a shorter one", err)
	}
	defer func() { _ = listener.Close() }() // That removes the socket, so nobody else can connect.

	// Properties may hold secrets, which a command line would show to every user of the machine.
	properties := filepath.Join(folder, "spark.properties")
	if err := os.WriteFile(properties, javaProperties(append([]string{"spark.app.name=Sluice"}, config.Conf...)), 0o600); err != nil {
		return nil, err
	}
	arguments := []string{"--master", config.Master, "--deploy-mode", "client", "--class", "sluice.Bridge",
		"--properties-file", properties, "--load-spark-defaults"}
	env, executors := in.environment(config, folder)
	p := &process{log: new(tail), exited: make(chan struct{})}
	p.cmd = exec.Command(in.submit(), append(arguments, jar, socket, worker, config.CheckpointDir, folder, executors)...)
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = env, p.log, p.log, time.Second
	isolate(p.cmd)
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // The log says more than the status.
		close(p.exited)
		_ = listener.Close()
	}()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	if p.conn, err = listener.Accept(); err != nil {
		p.stop()
		return nil, fmt.Errorf("spark-submit has ended:\n%s", p.log)
	}
	return p, nil
}

// javaProperties escapes whatever Java would not read as it stands.
func javaProperties(conf []string) (text []byte) {
	escape := func(s string) {
		for _, unit := range utf16.Encode([]rune(s)) {
			if unit <= ' ' || unit > '~' || strings.ContainsRune(`\:=#!`, rune(unit)) {
				text = fmt.Appendf(text, `\u%04x`, unit)
			} else {
				text = append(text, byte(unit))
			}
		}
	}
	for _, property := range conf {
		key, value, _ := strings.Cut(property, "=")
		escape(key)
		text = append(text, '=')
		escape(value)
		text = append(text, '\n')
	}
	return text
}

// environment also returns how many executors the master is sure to start.
func (in installation) environment(config Config, folder string) (env []string, executors string) {
	// Java walks a lineage by recursion.
	env = append(os.Environ(), "SPARK_HOME="+in.home, "SPARK_SCALA_VERSION=2.13", "SPARK_SUBMIT_OPTS=-Xss64m "+os.Getenv("SPARK_SUBMIT_OPTS"))
	env = append([]string{fmt.Sprintf("SPARK_DRIVER_MEMORY=%dm", max(1024, config.DriverMemory>>20))}, env...)
	if in.javaHome != "" {
		env = append(env, "JAVA_HOME="+in.javaHome)
	}
	match := localCluster.FindStringSubmatch(config.Master)
	if match == nil {
		return env, "0"
	}
	return append(env, "SPARK_HOME="+in.privateHome(folder), "SPARK_LOCAL_IP="+cmp.Or(os.Getenv("SPARK_LOCAL_IP"), "127.0.0.1")), match[1]
}

// reach fails at once for a standalone master that is not there. Spark would try for a minute.
func reach(ctx context.Context, master string) error {
	addresses, standalone := strings.CutPrefix(master, "spark://")
	if !standalone {
		return nil
	}
	var failures error
	for address := range strings.SplitSeq(addresses, ",") {
		conn, err := (&net.Dialer{Timeout: 5 * time.Second}).DialContext(ctx, "tcp", address)
		if err == nil {
			return conn.Close()
		}
		failures = errors.Join(failures, err)
	}
	return fmt.Errorf("the master cannot be reached: %w", failures)
}

// keepExecutable fixes what executors are sent, even those that join after the file has been rebuilt.
func keepExecutable(source, target string) (err error) {
	if source == "" {
		if source, err = os.Executable(); err != nil {
			return err
		}
	}
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }() // It was only read.
	to, err := os.OpenFile(target, os.O_CREATE|os.O_WRONLY, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// stop lets the bridge end by itself, as it does within a few seconds of losing its driver.
func (p *process) stop() {
	if p.conn != nil {
		_ = p.conn.Close()
		select {
		case <-p.exited:
		case <-time.After(6 * time.Second):
		}
	}
	killAll(p.cmd)
	<-p.exited
}
