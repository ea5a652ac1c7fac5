package main

import "sync"

// memo keeps the first answer that came without an error.
type memo[T any] struct {
	mutex  sync.Mutex
	answer *T
}

func (m *memo[T]) get(ask func() (T, error)) (T, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.answer != nil {
		return *m.answer, nil
	}
	answer, err := ask()
	if err == nil {
		m.answer = &answer
	}
	return answer, err
}

func (m *memo[T]) forget() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.answer = nil
}
