package main

var steps []func(int, uint)

func init() {
	steps = []func(int, uint){step0, step1, step2, step3, step4, step5, step6, step7, step8}
}

// paths takes the steps in every order, which is more paths than the call tree has room for.
func paths(left int, taken uint) {
	for i, step := range steps {
		if left > 0 && taken&(1<<i) == 0 {
			step(left-1, taken|1<<i)
		}
	}
}

func step0(left int, taken uint) { paths(left, taken) }
func step1(left int, taken uint) { paths(left, taken) }
func step2(left int, taken uint) { paths(left, taken) }
func step3(left int, taken uint) { paths(left, taken) }
func step4(left int, taken uint) { paths(left, taken) }
func step5(left int, taken uint) { paths(left, taken) }
func step6(left int, taken uint) { paths(left, taken) }
func step7(left int, taken uint) { paths(left, taken) }
func step8(left int, taken uint) { paths(left, taken) }
