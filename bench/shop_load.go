//go:build linux

package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
)

const clients, requestsInTurn = 32, 600

var shopClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}

// saturateInTurns sends the same requests to each shop in a random order, as fast as they are answered, and
// returns how long each took. Turns are short, so that all shops meet the same noise.
func saturateInTurns(shops []shop) []time.Duration {
	requests := make([][2]string, requestsInTurn)
	for i := range requests {
		requests[i] = [2]string{shopPath(), customerToken(1 + rand.IntN(500))}
	}
	took := make([]time.Duration, len(shops))
	for _, i := range rand.Perm(len(shops)) {
		var all errgroup.Group
		all.SetLimit(clients)
		start := time.Now()
		for _, r := range requests {
			all.Go(func() error { return ask("http://"+loopback+shops[i].api+r[0], r[1]) })
		}
		check(all.Wait())
		took[i] = time.Since(start)
	}
	return took
}

// shopPath leaves out the two endpoints whose queries sleep, which would fill the pool and not the processors.
func shopPath() string {
	upTo := func(n int) int { return 1 + rand.IntN(n) }
	switch rand.IntN(5) {
	case 0:
		return "/search/oak-tall-desk"
	case 1:
		return fmt.Sprint("/orders/", upTo(2000))
	case 2:
		return fmt.Sprintf("/orders/%d/shipping", upTo(2000))
	}
	return fmt.Sprint("/products/", upTo(20000))
}

func customerToken(customer int) string {
	id, signer := fmt.Sprint(customer), hmac.New(sha256.New, []byte(shopSecret))
	signer.Write([]byte(id))
	return fmt.Sprintf("Bearer %s.%x", id, signer.Sum(nil))
}

func ask(address, token string) error {
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", token)
	response, err := shopClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", address, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
