// Incremental fetch sessions.

package compare

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// fetchSession sends fetches with rising epochs.
type fetchSession struct {
	conn      *conn
	version   int16
	id, epoch int32
}

func openFetchSession(c *conn, version int16, positions ...position) *fetchSession {
	session := &fetchSession{conn: c, version: version}
	session.id = session.fetch(positions...).SessionID
	return session
}

// next stamps a request as the session's next one.
func (f *fetchSession) next(request *kmsg.FetchRequest) *kmsg.FetchRequest {
	inSession(f.id, f.epoch, request)
	f.epoch++
	return request
}

func (f *fetchSession) fetch(changed ...position) *kmsg.FetchResponse {
	return send(f.conn, f.version, f.next(fetchRequest(changed...)))
}

func inSession(id, epoch int32, request *kmsg.FetchRequest) *kmsg.FetchRequest {
	request.SessionID, request.SessionEpoch = id, epoch
	return request
}

func TestFetchSessionsSendOnlyChanges(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, version := range []int16{7, 12, 13, 18} {
			topic := s.createTopic(fmt.Sprint("v", version), 3)
			session := openFetchSession(s.conn, version, topic.at(0, 0), topic.at(1, 0))
			session.fetch()
			s.fill(topic, 1, newBatch("a", "b"))
			session.fetch()
			session.fetch()
			session.fetch(topic.at(1, 2))
			session.fetch(topic.at(2, 0))
			s.quietly(func() { send(s.conn, 2, deleteRecordsRequest(topic.at(1, 1))) })
			session.fetch()

			forgetting := fetchRequest()
			forgetting.ForgottenTopics = []kmsg.FetchRequestForgottenTopic{
				{Topic: topic.name, TopicID: topic.id, Partitions: []int32{0, 9}}}
			s.fill(topic, 0, newBatch("unseen"))
			send(s.conn, version, session.next(forgetting))
			forgetting.ForgottenTopics[0].Partitions = []int32{1, 2}
			send(s.conn, version, session.next(forgetting))
			session.fetch()
		}
	})
}

func TestFetchSessionsRepeatErrors(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		for _, version := range []int16{12, 13} {
			session := openFetchSession(s.conn, version, topic.at(0, 0), topic.at(1, 5), s.missingTopic().at(0, 0))
			session.fetch()
			session.fetch(topic.at(1, 0))
			session.fetch()
		}
	})
}

func TestFetchSessionEpochs(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		try := func(id, epoch int32) int32 {
			return send(s.conn, 12, inSession(id, epoch, fetchRequest(topic.at(0, 0)))).SessionID
		}
		first := try(0, 0)
		try(first, 2)
		try(first, -2)
		try(first, 1)
		try(first, 1)
		try(0, 1)
		try(first^0x5555, 1)

		second := try(first, 0)
		try(first, 2)
		try(second, 1)
		try(second, -1)
		try(second, 2)
		send(s.conn, 12, inSession(0, 0, fetchRequest()))
	})
}

func TestAFetchSessionIsNotTiedToItsConnection(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		session := openFetchSession(s.dial(), 12, topic.at(0, 0))
		session.conn.close()
		session.conn = s.conn
		waiting := start(s.dial(), 12, session.next(longPoll(fetchRequest())))
		waiting.expectSilence()
		s.fill(topic, 0, newBatch("a"))
		waiting.wait()
		session.fetch(topic.at(0, 1))
	})
}

func TestAFetchSessionKeepsToNamesOrIDs(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for _, versions := range [][2]int16{{12, 13}, {13, 12}} {
			session := openFetchSession(s.conn, versions[0], topic.at(0, 0))
			session.version = versions[1]
			session.fetch(topic.at(0, 0))
		}
	})
}

func TestFetchSessionsTakeTurns(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 3)
		session := openFetchSession(s.conn, 12, topic.at(0, 0), topic.at(1, 0), topic.at(2, 0))
		for partition := range int32(3) {
			s.fill(topic, partition, batchOfSize(100))
		}
		for range 4 {
			request := session.next(fetchRequest())
			request.MaxBytes = 100
			send(s.conn, 12, request)
		}
	})
}

func TestAFetchSessionMeetsARecreatedTopic(t *testing.T) {
	compare(t, func(s *scenario) {
		old := s.createTopic("t", 1)
		byName, byID := openFetchSession(s.conn, 12, old.at(0, 0)), openFetchSession(s.conn, 13, old.at(0, 0))
		s.deleteTopic(old)
		byName.fetch()
		byID.fetch()
		s.fill(s.createTopic("t", 1), 0, newBatch("new"))
		byName.fetch()
		byID.fetch()
	})
}
