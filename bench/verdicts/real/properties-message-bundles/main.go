// Lays each language's translations over the default messages of an application.
package main

import (
	"bytes"
	"fmt"
	"log"

	"github.com/magiconair/properties"
)

func bundleFile(lang string, step int) []byte {
	var b bytes.Buffer
	for i := 0; i < 16000; i += step {
		fmt.Fprintf(&b, "screen%03d.label%02d = text %d in %s\n", i/40, i%40, i, lang)
	}
	return b.Bytes()
}

func parse(data []byte) *properties.Properties {
	p, err := properties.Load(data, properties.UTF8)
	if err != nil {
		log.Fatal(err)
	}
	return p
}

func localize(defaults, translated *properties.Properties) *properties.Properties {
	messages := properties.NewProperties()
	messages.Merge(defaults)
	messages.Merge(translated)
	return messages
}

func main() {
	defaults := parse(bundleFile("en", 1))
	for _, lang := range []string{"de", "fr", "pt"} {
		messages := localize(defaults, parse(bundleFile(lang, 2)))
		fmt.Println(lang, messages.Len(), messages.GetString("screen001.label02", ""))
	}
}
