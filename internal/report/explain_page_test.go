package report_test

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"polyloop/internal/pipeline"
	"polyloop/internal/report"
	"polyloop/internal/report/explanation"
	"polyloop/internal/target"
	"polyloop/internal/testenv"
)

const markup = `</pre></script><img src=x id=injected>`

const explained = `double A[99][99][99];
void sweep(int n) {
#pragma scop
  for (int i = 1; i <= 8; i++) /* ` + markup + ` */
    for (int j = 1; j <= 8; j++)
      for (int k = 0; k < n; k++)
        A[i][j][k] = A[i - 1][j][k] + A[i][j - 1][k];
#pragma endscop
}
void gather(int n, int *index) {
#pragma scop
  for (int i = 0; i < n; i++)
    A[0][0][index[i]] = 0;
#pragma endscop
}
`

// A browser shows one page, and fails the test if a script of it throws.
type browser struct {
	*testing.T
	ctx context.Context
}

func browse(t *testing.T, page []byte) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Tool(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)

	path := filepath.Join(t.TempDir(), "page.html")
	watch := `<body><script>errors = []; onerror = (message) => errors.push(message)</script>`
	if err := os.WriteFile(path, bytes.Replace(page, []byte("<body>"), []byte(watch), 1), 0o644); err != nil {
		t.Fatal(err)
	}
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()))
	return b
}

func (b browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

// expect evaluates a script, in which all(selector) lists elements.
func (b browser) expect(script, want string) {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](
		`{ const all = (selector) => [...document.querySelectorAll(selector)]; const value = String(`+script+`); errors.join() || value }`))
	if err != nil || got != want {
		b.Errorf("%s is %q, want %q (%v)", script, got, want, err)
	}
}

func (b browser) set(control, property, value string) {
	b.Helper()
	b.expect(fmt.Sprintf(`Object.assign(all("[name=%s]")[0], {%s: %s}).dispatchEvent(new Event("input", {bubbles: true}))`, control, property, value), "true")
}

func TestExplanationPage(t *testing.T) {
	result, err := pipeline.Optimise("f.c", []byte(explained), pipeline.Options{Target: target.Portable(),
		Plan: "region(sweep); shift(i, -1); shift(j, -1); tile(i, j, 32, 32); wavefront(i_tile, j_tile); skew(j, i, 1)"})
	if err != nil {
		t.Fatal(err)
	}
	file, err := explanation.Of(result, explanation.Options{Sizes: map[string]int64{"n": 3}, Picture: true})
	if err != nil {
		t.Fatal(err)
	}
	var page bytes.Buffer
	if err := report.ExplanationPage(&page, file); err != nil {
		t.Fatal(err)
	}
	if text := strings.ReplaceAll(page.String(), "http://www.w3.org/2000/svg", ""); strings.Contains(text, "://") {
		t.Error("the page names an address")
	}
	b := browse(t, page.Bytes())
	const after, ticks = ".space:last-child ", `all(".space figcaption").map((c) => c.childNodes[1].data.trim())`

	b.expect("[all('#injected').length, all('.source')[0].textContent.includes('"+markup+"')]", "0,true")
	b.expect(`all(".blamed").map((line) => line.dataset.line)`, "13")

	// Four tiles of 16 instances run in three waves. Each instance has two flows, but at the edges.
	b.expect(ticks, "64 instances in 64 ticks,64 instances in 48 ticks")
	b.expect(`[all("`+after+`.tile").length, all("`+after+`.arrow").length, all(".backward").length]`, "3,112,0")
	b.set("time", "value", "17")
	b.expect(`all(".space").map((s) => s.querySelectorAll(".now").length)`, "1,2")
	b.expect(`all(".memory figure").map((s) => s.querySelectorAll(".now").length)`, "3,3")
	b.set("together", "checked", "false")
	b.expect(ticks, "64 instances in 64 ticks,64 instances in 64 ticks")

	b.set("transformed", "checked", "true")
	b.set("step", "value", "2")
	b.expect(`[all("`+after+`.tile").length, all("`+after+`.title").map((t) => t.textContent)]`, "0,j - 1 →,↓ i - 1")
	b.expect(`all(".outlines pre").findIndex((outline) => !outline.hidden)`, "2")

	b.do(chromedp.Focus(chromedp.CSS(".space svg")), chromedp.KeyEvent(kb.ArrowDown+kb.ArrowDown+kb.ArrowRight))
	b.expect(`all(".space output")[0].value`,
		"S0[2, 2, 0] writes A[2][2][0], reads A[1][2][0], A[2][1][0]\nat tick 10, in i=2, j=2, k=0\nuses values from S0[1, 2, 0], S0[2, 1, 0]")
	b.do(chromedp.KeyEvent(" "))
	if _, err := chromedp.Run(b.ctx, chromedp.Poll[bool](`document.querySelector("[name=time]").value > 18`)); err != nil {
		t.Errorf("the space bar does not play: %v", err)
	}

	b.set("across", "value", `"k"`)
	b.expect(`[all("`+after+`.dot").length, all(".slices label")[0].textContent]`, "24,Slice at j =1")

	b.do(chromedp.EmulateViewport(360, 700))
	b.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
}
