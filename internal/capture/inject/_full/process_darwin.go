package runtime

func goscopeProcessStat() []byte { return nil }
