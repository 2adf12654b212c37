package store

import "sync"

// Topic names something that can change, such as one queue. It holds no line break.
type Topic string

// Signals tells subscribers that a topic has changed. A signal carries no
// data and may be merged with others, so the subscriber reads the database.
type Signals struct {
	mu          sync.Mutex
	subscribers map[Topic]map[chan struct{}]bool
	forward     func([]Topic) // to the other replicas
}

func newSignals() *Signals {
	return &Signals{subscribers: map[Topic]map[chan struct{}]bool{}, forward: func([]Topic) {}}
}

// Subscribe returns a channel that is ready after any of the topics has changed.
func (s *Signals) Subscribe(topics ...Topic) (changed <-chan struct{}, cancel func()) {
	ready := make(chan struct{}, 1)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, topic := range topics {
		if s.subscribers[topic] == nil {
			s.subscribers[topic] = map[chan struct{}]bool{}
		}
		s.subscribers[topic][ready] = true
	}
	return ready, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, topic := range topics {
			if delete(s.subscribers[topic], ready); len(s.subscribers[topic]) == 0 {
				delete(s.subscribers, topic)
			}
		}
	}
}

// Publish signals the topics, on every replica. Call it after the commit.
func (s *Signals) Publish(topics ...Topic) {
	s.deliver(topics)
	s.forward(topics)
}

func (s *Signals) deliver(topics []Topic) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, topic := range topics {
		wake(s.subscribers[topic])
	}
}

func (s *Signals) deliverAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, subscribers := range s.subscribers {
		wake(subscribers)
	}
}

func wake(subscribers map[chan struct{}]bool) {
	for ready := range subscribers {
		select {
		case ready <- struct{}{}:
		default:
		}
	}
}
