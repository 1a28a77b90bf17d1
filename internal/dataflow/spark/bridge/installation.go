package bridge

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
)

// installation is the user's Spark and Java.
type installation struct {
	home string
	// core is the name of Spark's main jar, which has its version.
	core string
	// javaHome is "" where Java is found on the path.
	javaHome string
}

var supportedCore = regexp.MustCompile(`^spark-core_2\.13-4\.`)

func locate() (installation, error) {
	home, err := findHome()
	if err != nil {
		return installation{}, err
	}
	in := installation{home: home, core: coreJar(home), javaHome: os.Getenv("JAVA_HOME")}
	if !supportedCore.MatchString(in.core) {
		return in, fmt.Errorf("Sluice needs Spark 4, but %s has %s", home, in.core) //nolint:staticcheck // A name.
	}
	// Conda keeps its Java beside the folder of its Python, and sets JAVA_HOME only in a shell that has activated it.
	if beside := filepath.Join(home, "..", "..", "..", "jvm"); in.javaHome == "" && isFolder(filepath.Join(beside, "bin")) {
		in.javaHome = beside
	}
	_, err = in.tool("java")
	return in, err
}

func findHome() (string, error) {
	if home := os.Getenv("SPARK_HOME"); home != "" {
		if coreJar(home) == "" {
			return "", fmt.Errorf("SPARK_HOME is %s, which has no Spark in its folder jars", home)
		}
		return filepath.Abs(home)
	}
	submit, err := exec.LookPath("spark-submit")
	if err == nil {
		submit, err = filepath.EvalSymlinks(submit)
	}
	if err != nil {
		return "", errors.New("there is no Spark: set SPARK_HOME, or put spark-submit on the path")
	}
	// The script is in Spark's own bin, or in that of a Python environment or of Homebrew.
	prefix := filepath.Dir(filepath.Dir(submit))
	packages, _ := filepath.Glob(filepath.Join(prefix, "lib", "python*", "site-packages", "pyspark"))
	for _, home := range append(packages, prefix, filepath.Join(prefix, "libexec"), filepath.Join(prefix, "Lib", "site-packages", "pyspark")) {
		if coreJar(home) != "" {
			return home, nil
		}
	}
	return "", fmt.Errorf("cannot find the jars that belong to %s: set SPARK_HOME", submit)
}

func coreJar(home string) string {
	jars, _ := os.ReadDir(filepath.Join(home, "jars"))
	for _, jar := range jars {
		if ok, _ := filepath.Match("spark-core_*.jar", jar.Name()); ok {
			return jar.Name()
		}
	}
	return ""
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// tool finds a program of the JDK.
func (in installation) tool(name string) (string, error) {
	where := "on the path, and JAVA_HOME is not set"
	path := name
	if in.javaHome != "" {
		where, path = "in "+in.javaHome, filepath.Join(in.javaHome, "bin", name)
	}
	found, err := exec.LookPath(path)
	if err != nil {
		return "", fmt.Errorf("there is no %s %s: install a Java development kit, version 17 or later", name, where)
	}
	return found, nil
}

func (in installation) submit() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(in.home, "bin", "spark-submit.cmd")
	}
	return filepath.Join(in.home, "bin", "spark-submit")
}

// privateHome returns a home made of links to the real one. A local cluster keeps its executors' files in its home,
// never removes them, and names them by the second at which it started.
func (in installation) privateHome(folder string) string {
	home := filepath.Join(folder, "home")
	entries, err := os.ReadDir(in.home)
	err = errors.Join(err, os.Mkdir(home, 0o700))
	for _, entry := range entries {
		if entry.Name() != "work" {
			err = errors.Join(err, os.Symlink(filepath.Join(in.home, entry.Name()), filepath.Join(home, entry.Name())))
		}
	}
	if err != nil { // Windows allows links only to some users.
		return in.home
	}
	return home
}
