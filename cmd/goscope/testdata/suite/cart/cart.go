package cart

// The tests change these.
const (
	priceRounds = 2000
	taxRounds   = 2000
	receiptSize = 1024
	catalogSize = 1 << 20
)

var receipt []byte

//go:noinline
func price(sum uint64) uint64 {
	for range priceRounds {
		sum = sum*31 + sum>>7
	}
	return sum
}

//go:noinline
func tax(sum uint64) uint64 {
	for range taxRounds {
		sum = sum*37 + sum>>5
	}
	return sum
}

// Checkout returns the total.
func Checkout() uint64 {
	receipt = make([]byte, receiptSize)
	return tax(price(1))
}
