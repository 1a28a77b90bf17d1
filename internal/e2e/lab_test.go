//go:build unix

package e2e

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// chromium finds a browser. One named by SLUICE_TEST_CHROMIUM must work: the test fails rather than skips.
func chromium(t *testing.T) string {
	if path := os.Getenv("SLUICE_TEST_CHROMIUM"); path != "" {
		return path
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip(`no Chromium: run "make test", or set SLUICE_TEST_CHROMIUM`)
	return ""
}

// labSettings keep JupyterLab from asking questions or the network, and make it draw the cells that are out of view.
var labSettings = map[string]string{
	"apputils-extension/notification": `{"fetchNews": "false", "checkForUpdates": false}`,
	"notebook-extension/tracker":      `{"windowingMode": "none"}`,
}

// startLab runs "sluice lab" on a folder and returns the address of its page.
func startLab(t *testing.T, python, folder string) string {
	home := t.TempDir()
	for name, settings := range labSettings {
		path := filepath.Join(home, "settings", "@jupyterlab", name+".jupyterlab-settings")
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		writeFile(t, path, settings)
	}
	token := rand.Text()
	cmd := sluice(t, "lab", "--prefix", home, "--", folder, "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0",
		"--expose-app-in-browser", "--LabApp.extension_manager=readonly", "--ServerApp.terminals_enabled=False",
		"--ServerApp.jpserver_extensions=jupyter_lsp=False")
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(python), "JUPYTER_TOKEN="+token, "JUPYTER_RUNTIME_DIR="+home,
		"JUPYTERLAB_SETTINGS_DIR="+filepath.Join(home, "settings"), "SLUICE_PROGRESS=")
	var log strings.Builder
	cmd.Stdout, cmd.Stderr = &log, &log
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 20*time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Wait()
		if t.Failed() {
			t.Log(&log)
		}
	})
	for start := time.Now(); time.Since(start) < patience; time.Sleep(50 * time.Millisecond) {
		var server struct{ URL string }
		if files, _ := filepath.Glob(filepath.Join(home, "jpserver-*.json")); len(files) > 0 && json.Unmarshal([]byte(readFile(t, files[0])), &server) == nil {
			return server.URL + "lab?token=" + token
		}
	}
	t.Fatal("JupyterLab did not start")
	return ""
}

// page is a browser's tab.
type page struct {
	*testing.T
	ctx context.Context
}

func openPage(t *testing.T, browser, address string) page {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browser), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.StartTimeout(patience))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	p := page{t, ctx}
	// JupyterLab follows the focus, which a headless tab does not otherwise have.
	if _, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}); err != nil {
		t.Fatal(err)
	}
	p.do(chromedp.EmulateViewport(1280, 1000), chromedp.Navigate(address))
	return p
}

func (p page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

// labNames are what the test's JavaScript may use.
const labNames = `const app = window.jupyterapp, panel = app?.shell.currentWidget, kernel = panel?.sessionContext?.session?.kernel,
	cells = panel?.content?.widgets, last = cells?.at(-1), text = selector => [...document.querySelectorAll(selector)].map(e => e.textContent).join();`

// eval returns the value of some JavaScript as text.
func (p page) eval(expression string) string {
	p.Helper()
	script := fmt.Sprintf("(async () => { %s; return String(await (%s)) })()", labNames, expression)
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (p page) await(condition string) {
	p.Helper()
	for start := time.Now(); p.eval("!!("+condition+")") != "true"; time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > patience/2 {
			p.screenshot("failure")
			p.Fatalf("never true: %s\n%s", condition, p.eval("[panel?.id, kernel?.status, last?.node.innerText]"))
		}
	}
}

// command starts what a menu item would, without waiting for it.
func (p page) command(name, args string) {
	p.Helper()
	p.eval(fmt.Sprintf("void app.commands.execute(%q, %s)", name, cmp.Or(args, "{}")))
}

func (p page) openNotebook(name string) {
	p.Helper()
	p.command("docmanager:open", fmt.Sprintf("{path: %q}", name))
	p.await(fmt.Sprintf(`panel?.context?.path == %q && kernel?.status == "idle" && kernel.connectionStatus == "connected" && cells.length`, name))
}

// newCell adds a last cell and puts the cursor at the end of its code.
func (p page) newCell(code string) {
	p.Helper()
	p.eval(fmt.Sprintf(`void panel.model.sharedModel.addCell({cell_type: "code", source: %q})`, code))
	p.await("last.editor")
	p.eval(`(panel.content.activeCellIndex = cells.length - 1, panel.content.mode = "edit", last.node.scrollIntoView({block: "center"}),
		last.editor.focus(), last.editor.setCursorPosition(last.editor.getPositionAt(last.model.sharedModel.source.length)))`)
	p.await("last.editor.hasFocus()")
}

func (p page) runCell(code, wantOutput string) {
	p.Helper()
	p.newCell(code)
	p.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	p.awaitOutput(wantOutput)
}

func (p page) awaitOutput(want string) {
	p.Helper()
	p.await(fmt.Sprintf("last.outputArea.node.textContent.includes(%q)", want))
}

// distrust makes JupyterLab sanitise the last cell's outputs, as it does those of a notebook from someone else.
func (p page) distrust() {
	p.Helper()
	p.eval("last.model.trusted = false")
	p.await("last.model.outputs.length && !last.model.outputs.get(0).trusted")
}

// screenshots is the folder for pictures of the page, if they are wanted.
var screenshots = os.Getenv("SLUICE_TEST_SCREENSHOTS")

func (p page) screenshot(name string) {
	p.Helper()
	if screenshots == "" {
		return
	}
	time.Sleep(300 * time.Millisecond) // Scrolling and fading take a moment.
	picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	if err := cmp.Or(err, os.MkdirAll(screenshots, 0o777)); err != nil {
		p.Fatal(err)
	}
	writeFile(p.T, filepath.Join(screenshots, name+".png"), string(picture))
}

// survey photographs the whole notebook in each theme.
func (p page) survey(name string) {
	if screenshots == "" {
		return
	}
	for _, theme := range []string{"Dark", "Light"} {
		p.command("apputils:change-theme", fmt.Sprintf(`{theme: "JupyterLab %s"}`, theme))
		p.await(fmt.Sprintf(`document.body.dataset.jpThemeName == "JupyterLab %s" && !document.querySelector("#jupyterlab-splash")`, theme))
		for n, more := 0, true; more; n++ {
			const scroll = "(view => (view.scrollTop = %d * 800, view.scrollTop + view.clientHeight < view.scrollHeight - 800))(panel.content.outerNode)"
			more = p.eval(fmt.Sprintf(scroll, n)) == "true"
			p.screenshot(fmt.Sprintf("%s-%s-%02d", name, strings.ToLower(theme), n+1))
		}
	}
}

func TestJupyterLab(t *testing.T) {
	executable(t)
	browser, python := chromium(t), python(t)
	p := openPage(t, browser, startLab(t, python, filepath.Dir(examples(t)[0])))
	p.await("app")
	p.eval("app.restored")
	p.eval("app.shell.collapseLeft()")

	const code = `cells.filter(c => c.model.type == "code" && c.model.sharedModel.source.trim())`
	for _, name := range []string{"lda-persistence", "als-block-load"} {
		p.openNotebook(name + ".ipynb")
		p.await(code + `.some(c => !c.model.trusted && c.outputArea.node.querySelector("img")?.naturalWidth > 0)`)
		p.command("notebook:clear-all-cell-outputs", "")
		p.await(code + ".every(c => c.model.executionCount == null && c.model.outputs.length == 0)")
		p.eval(`app.commands.execute("notebook:run-all-cells")`)
		wantEqual(t, p.eval(code+`.flatMap(c => c.model.outputs.toJSON()).filter(o => o.output_type == "error").map(o => o.evalue)`), "")
		wantEqual(t, p.eval(code+".every((c, i) => c.model.executionCount == i + 1)"), "true")
		p.await(`[...panel.node.querySelectorAll(".jp-OutputArea img")].some(picture => picture.naturalWidth > 0)`)
		p.survey(name)
	}

	p.runCell("kept := 6 * 7\nkept", "42")

	p.runCell(salesCell, "60 rows")
	p.headerStaysInView("last.outputArea.node")
	p.screenshot("table")

	p.runCell("struct{ Name string; Score float64 }{`<b>`, 0.5}", "Score")
	p.distrust()
	p.await(`last.outputArea.node.querySelector("th + td")?.textContent == "<b>"`)
	p.runCell("a, b := sc.Range(0, 1).Cache(), sc.Range(0, 2).Cache().SetName(`b`); sc.PersistentRDDs()", "persisted at")
	p.distrust()
	p.await(`(stripes => stripes.at(-1) == stripes.at(-2) && stripes.at(-2) != stripes.at(-3))(
		[...last.outputArea.node.querySelectorAll("tbody tr")].map(row => getComputedStyle(row).backgroundColor))`)
	p.screenshot("untrusted")

	p.newCell(`_ = "😀" + strings.Rep`)
	p.do(chromedp.KeyEvent(kb.Tab))
	p.await(`text(".jp-Completer").includes("ReplaceAll")`)
	p.screenshot("completion")
	p.do(chromedp.KeyEvent(kb.Enter))
	p.await(`last.model.sharedModel.source == '_ = "😀" + strings.Repeat'`)
	p.do(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(chromedp.ModifierShift)))
	p.await(`text(".jp-Tooltip").includes("count int")`)
	p.screenshot("inspection")
	p.do(chromedp.KeyEvent(kb.Escape))

	p.runCell(`var n int; fmt.Print("How many? "); fmt.Scan(&n); n * kept`, "How many?")
	p.await(`document.activeElement.matches(".jp-Stdin-input")`)
	p.screenshot("input")
	p.do(chromedp.KeyEvent("100" + kb.Enter))
	p.awaitOutput("4200")

	p.runCell("engine.Map(sc.Range(0, 1000), func(i int) int { time.Sleep(time.Second); return i }).Collect()", "")
	p.awaitOutput("running")
	p.distrust()
	p.await(`(part => part?.offsetWidth > 0 && part.offsetHeight > 0)(last.outputArea.node.querySelector(".sluice-running span span + span"))`)
	p.screenshot("progress")
	p.command("notebook:interrupt-kernel", "")
	p.await(`last.model.outputs.toJSON().some(o => o.ename == "Interrupt") && !last.outputArea.node.querySelector(".sluice-running")`)
	p.runCell("kept + 1", "43")

	p.command("notebook:restart-kernel", "")
	p.await(`document.querySelector(".jp-Dialog .jp-mod-accept")`)
	p.eval(`(window.restarted = false, kernel.statusChanged.connect((_, status) => window.restarted ||= status == "restarting"))`)
	p.eval(`document.querySelector(".jp-Dialog .jp-mod-accept").click()`)
	p.await(`window.restarted && kernel.status == "idle" && kernel.connectionStatus == "connected"`)
	p.runCell("kept", "undefined: kept")
	p.await("last.model.executionCount == 1")
	p.screenshot("errors")
}
