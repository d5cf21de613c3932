package trace

import "runtime"

func goscopeTracing() bool { return runtime.GoscopeTracing() }
