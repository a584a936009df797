package report

import (
	"embed"
	"html/template"
	"io"
	"io/fs"
)

//go:embed web
var web embed.FS

// A page is one HTML file that needs nothing else. Its parts are in web: Name.html defines
// the template "body", and page.css, Name*.css and Name*.js are copied in, in the order of their names.
type page struct {
	Name, Title string
	Data        any // for "body"
	Funcs       template.FuncMap
}

func (p page) write(w io.Writer) error {
	t, err := template.New("page.html").Funcs(p.Funcs).ParseFS(web, "web/page.html", "web/"+p.Name+".html")
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// Style returns the page's style sheets.
func (p page) Style() (template.CSS, error) {
	text, err := concatenate("web/page.css", "web/"+p.Name+"*.css")
	return template.CSS(text), err
}

// Script returns the page's scripts, which run as one module.
func (p page) Script() (template.JS, error) {
	text, err := concatenate("web/" + p.Name + "*.js")
	return template.JS(text), err
}

func concatenate(patterns ...string) (string, error) {
	var all []byte
	for _, pattern := range patterns {
		names, err := fs.Glob(web, pattern)
		if err != nil {
			return "", err
		}
		for _, name := range names {
			text, err := web.ReadFile(name)
			if err != nil {
				return "", err
			}
			all = append(all, text...)
		}
	}
	return string(all), nil
}
