package cloud

import "sync"

// Memo makes each call once, however many ask for it side by side. The zero Memo is ready.
type Memo[K comparable, V any] struct {
	mu    sync.Mutex
	calls map[K]func() (V, error)
}

// Do returns the result of the first call that was made with a key.
func (m *Memo[K, V]) Do(key K, call func() (V, error)) (V, error) {
	m.mu.Lock()
	if m.calls == nil {
		m.calls = map[K]func() (V, error){}
	}
	if m.calls[key] == nil {
		m.calls[key] = sync.OnceValues(call)
	}
	once := m.calls[key]
	m.mu.Unlock()
	return once()
}
