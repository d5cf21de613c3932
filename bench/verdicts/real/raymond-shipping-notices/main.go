// Fills in a shipping notice for each parcel that left the warehouse today.
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/aymerick/raymond"
)

var fixed = flag.Bool("fixed", false, "run the other variant")

const source = `<h1>Your order {{order}} is on its way</h1>
<p>Dear {{name}},</p>
{{#if express}}<p>It will reach you tomorrow.</p>{{else}}<p>It will reach you within {{days}} days.</p>{{/if}}
<ul>{{#each items}}<li>{{this}}</li>{{/each}}</ul>
{{#unless paid}}<p>Please pay the driver.</p>{{/unless}}
<p>Follow it at <a href="/track/{{order}}">our tracking page</a>.</p>`

var notice = raymond.MustParse(source)

func writeNotice(parcel map[string]any) (string, error) {
	if *fixed {
		return notice.Exec(parcel)
	}
	return raymond.Render(source, parcel)
}

func main() {
	flag.Parse()
	size := 0
	for i := range 12000 {
		text, err := writeNotice(map[string]any{
			"order":   100000 + i,
			"name":    fmt.Sprint("Customer ", i),
			"express": i%5 == 0,
			"days":    2 + i%3,
			"paid":    i%9 != 0,
			"items":   []string{"kettle", "tea towels"},
		})
		if err != nil {
			log.Fatal(err)
		}
		size += len(text)
	}
	fmt.Println(size, "bytes of notices")
}
