package viewer

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"strings"
)

// WriteHTML writes one page that needs no server, with the answers that it would ask for.
// It has no timeline and no source code.
func (s *Server) WriteHTML(ctx context.Context, w io.Writer) error {
	answers := map[string]any{}
	answers["about?"], _ = s.about(ctx, s.subjects[0], nil) // it does not fail
	for _, one := range s.subjects {
		ask := func(name string, values url.Values) any {
			if len(s.subjects) > 1 {
				values.Set("rec", one.key)
			}
			value, err := routes[name].answer(ctx, s, one, &query{Values: values})
			if err != nil {
				value = map[string]string{"failure": err.Error()}
			}
			// As URLSearchParams encodes it.
			answers[name+"?"+strings.NewReplacer("~", "%7E", "%2A", "*").Replace(values.Encode())] = value
			return value
		}
		ask("report", url.Values{})
		ask("metrics", url.Values{})
		ask("tests", url.Values{})
		for _, t := range ask("about", url.Values{}).(*About).Profiles {
			ask("flame", url.Values{"type": {string(t)}})
		}
	}
	// Marshal escapes <, so no name can end the element.
	data, err := json.Marshal(answers)
	if err != nil {
		return err
	}
	script, _ := page.ReadFile("page/viewer.js") // embedded
	style, _ := page.ReadFile("page/viewer.css")
	_, err = fmt.Fprintf(w, `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; script-src '%s'; style-src '%s'">
<title>goscope</title><link rel="icon" href="data:,"><style>%s</style></head>
<body><script type="application/json" id="answers">%s</script><script>%s</script></body></html>
`, hashOf(script), hashOf(style), style, data, script)
	return err
}

func hashOf(content []byte) string {
	sum := sha256.Sum256(content)
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
