// The ACL APIs, and what every API answers to those who lack permissions.

package compare

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	onTopic       = kmsg.ACLResourceTypeTopic
	onGroup       = kmsg.ACLResourceTypeGroup
	onCluster     = kmsg.ACLResourceTypeCluster
	onTransaction = kmsg.ACLResourceTypeTransactionalId
	clusterName   = "kafka-cluster"
)

func prefixed(a *acl) { a.ResourcePatternType = kmsg.ACLResourcePatternTypePrefixed }
func denying(a *acl)  { a.PermissionType = kmsg.ACLPermissionTypeDeny }

func deleteACLsRequest(filters ...*kmsg.DescribeACLsRequest) *kmsg.DeleteACLsRequest {
	request := kmsg.NewPtrDeleteACLsRequest()
	for _, f := range filters {
		request.Filters = append(request.Filters, kmsg.DeleteACLsRequestFilter{ResourceType: f.ResourceType,
			ResourceName: f.ResourceName, ResourcePatternType: f.ResourcePatternType, Principal: f.Principal,
			Host: f.Host, Operation: f.Operation, PermissionType: f.PermissionType})
	}
	return request
}

func TestAclsWithoutAnAuthorizer(t *testing.T) {
	compare(t, func(s *scenario) {
		a := s.allow("u", kmsg.ACLOperationRead, onTopic, s.name("t"))
		for version := range between(1, 3) {
			send(s.conn, version, &kmsg.CreateACLsRequest{Creations: []acl{a}})
			send(s.conn, version, exactFilter(a))
			send(s.conn, version, deleteACLsRequest(exactFilter(a)))
		}
	})
}

func TestAclsAreFiltered(t *testing.T) {
	type filter = kmsg.DescribeACLsRequest
	compare(t, func(s *scenario) {
		read := s.allow("u", kmsg.ACLOperationRead, onTopic, s.name("orders"))
		acls := []acl{read, read,
			changed(read, func(a *acl) { a.Operation = kmsg.ACLOperationAll; a.Host = "10.0.0.0/8"; denying(a) }),
			changed(read, func(a *acl) { a.ResourceName = s.name("ord"); prefixed(a) }),
			changed(read, func(a *acl) { a.ResourceName = "*" }),
			changed(read, func(a *acl) { a.ResourceType = onGroup; a.ResourceName = s.name("g") }),
		}
		send(s.conn, 3, &kmsg.CreateACLsRequest{Creations: acls})
		s.awaitACL(acls[len(acls)-1], true)

		all := filter{ResourceType: kmsg.ACLResourceTypeAny, ResourcePatternType: kmsg.ACLResourcePatternTypeAny,
			Principal: &read.Principal, Operation: kmsg.ACLOperationAny, PermissionType: kmsg.ACLPermissionTypeAny}
		matching := changed(all, func(f *filter) {
			f.ResourceName, f.ResourcePatternType = &read.ResourceName, kmsg.ACLResourcePatternTypeMatch
		})
		for _, f := range []filter{all, matching,
			changed(all, func(f *filter) { f.ResourceName = &read.ResourceName }),
			changed(all, func(f *filter) { f.ResourceType = onGroup }),
			changed(all, func(f *filter) { f.ResourcePatternType = kmsg.ACLResourcePatternTypePrefixed }),
			changed(all, func(f *filter) { f.Operation = kmsg.ACLOperationAll }),
			changed(all, func(f *filter) { f.Host = new("*") }),
			changed(all, func(f *filter) { f.PermissionType = kmsg.ACLPermissionTypeDeny }),
		} {
			send(s.conn, 3, &f)
		}
		send(s.conn, 3, deleteACLsRequest(exactFilter(read), &matching))
		s.awaitACL(read, false)
		send(s.conn, 3, &all)
		send(s.conn, 3, deleteACLsRequest(exactFilter(read)))
	}, on(secured))
}

func TestAclsThatAreRefused(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, each := range []struct {
			name   string
			change func(*acl)
		}{
			{"empty name", func(a *acl) { a.ResourceName = "" }},
			{"another cluster", func(a *acl) { a.ResourceType = onCluster }},
			{"bare principal", func(a *acl) { a.Principal = "ann" }},
			{"empty host", func(a *acl) { a.Host = "" }},
			{"bad range", func(a *acl) { a.Host = "10.0.0.0/33" }},
			{"any operation", func(a *acl) { a.Operation = kmsg.ACLOperationAny }},
			{"any pattern", func(a *acl) { a.ResourcePatternType = kmsg.ACLResourcePatternTypeMatch }},
			{"unknown operation", func(a *acl) { a.Operation = kmsg.ACLOperationUnknown }},
		} {
			s.as(each.name, func() {
				a := changed(s.allow("u", kmsg.ACLOperationRead, onTopic, s.name("t")), each.change)
				start(s.dial(), 3, &kmsg.CreateACLsRequest{Creations: []acl{a}}).waitBriefly()
			})
		}
		send(s.dial(), 3, kmsg.NewPtrDescribeACLsRequest())
	}, on(secured))
}

func TestAclsDecide(t *testing.T) {
	compare(t, func(s *scenario) {
		names := []string{"plain", "implied", "denied", "half", "pre.a", "pre.no", "here", "elsewhere", "range", "none"}
		may := func(operation kmsg.ACLOperation, name string) acl {
			return s.allow("u", operation, onTopic, s.name(name))
		}
		at := func(host string) func(*acl) { return func(a *acl) { a.Host = host } }
		s.grant(may(kmsg.ACLOperationDescribe, "plain"),
			may(kmsg.ACLOperationWrite, "implied"), may(kmsg.ACLOperationAlterConfigs, "implied"),
			may(kmsg.ACLOperationAll, "denied"), changed(may(kmsg.ACLOperationDescribe, "denied"), denying),
			may(kmsg.ACLOperationAll, "half"), changed(may(kmsg.ACLOperationRead, "half"), denying),
			changed(may(kmsg.ACLOperationRead, "pre."), prefixed),
			changed(changed(may(kmsg.ACLOperationAll, "pre.n"), prefixed), denying),
			changed(may(kmsg.ACLOperationDelete, "here"), at("127.0.0.1")),
			changed(may(kmsg.ACLOperationDelete, "elsewhere"), at("127.0.0.2")),
			changed(may(kmsg.ACLOperationAlter, "range"), at("127.0.0.0/30")),
			changed(may(kmsg.ACLOperationCreate, "plain"), func(a *acl) { a.Principal = "User:*" }))
		request := metadataRequest()
		request.IncludeTopicAuthorizedOperations = true
		for _, name := range names {
			request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: new(s.name(name))})
		}
		send(s.dialAs("u"), 12, request)
	}, on(secured))
}

func sendTopicRequests(s *scenario, c *conn, t topic) {
	for _, each := range []topic{t, s.missingTopic()} {
		metadata := metadataRequest(each.name)
		metadata.IncludeTopicAuthorizedOperations, metadata.IncludeClusterAuthorizedOperations = true, true
		send(c, 10, metadata)
		metadata.Topics[0] = kmsg.MetadataRequestTopic{TopicID: each.id}
		send(c, 12, metadata)
		for _, version := range []int16{12, 13} {
			send(c, version, produceRequest(each, 0, newBatch("a").encode()))
			send(c, version, fetchRequest(each.at(0, 0)))
		}
		send(c, 7, listOffsetsRequest(each.at(0, -2)))
		send(c, 0, &kmsg.DescribeTopicPartitionsRequest{ResponsePartitionLimit: 10,
			Topics: []kmsg.DescribeTopicPartitionsRequestTopic{{Topic: each.name}}})
		send(c, 4, describeConfigsRequest(topicResource(each.name, "cleanup.policy")))
		send(c, 0, &kmsg.DescribeProducersRequest{
			Topics: []kmsg.DescribeProducersRequestTopic{{Topic: each.name, Partitions: []int32{0}}}})
		send(c, 4, &kmsg.OffsetForLeaderEpochRequest{ReplicaID: -1, Topics: []kmsg.OffsetForLeaderEpochRequestTopic{
			{Topic: each.name, Partitions: []kmsg.OffsetForLeaderEpochRequestTopicPartition{{CurrentLeaderEpoch: -1}}}}})
		send(c, 2, &kmsg.DeleteRecordsRequest{TimeoutMillis: 30000, Topics: []kmsg.DeleteRecordsRequestTopic{
			{Topic: each.name, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{}}}}})
		send(c, 3, &kmsg.CreatePartitionsRequest{TimeoutMillis: 30000, ValidateOnly: true,
			Topics: []kmsg.CreatePartitionsRequestTopic{{Topic: each.name, Count: 2}}})
		send(c, 2, replaceConfigsRequest(topicResource(each.name)))
		send(c, 1, changeConfigsRequest(topicResource(each.name)))
		send(c, 5, &kmsg.DeleteTopicsRequest{TimeoutMillis: 30000, TopicNames: []string{each.name}})
		send(c, 6, &kmsg.DeleteTopicsRequest{TimeoutMillis: 30000, Topics: []kmsg.DeleteTopicsRequestTopic{{TopicID: each.id}}})
	}
	send(c, 12, changed(metadataRequest(), func(r **kmsg.MetadataRequest) { (*r).Topics = nil }))
	send(c, 12, changed(fetchRequest(t.at(0, 0)), func(r **kmsg.FetchRequest) { (*r).ReplicaID = 2 }))
	creating := metadataRequest(s.name("automatic"))
	creating.AllowAutoTopicCreation = true
	send(c, 12, creating)
	send(c, 4, kmsg.NewPtrInitProducerIDRequest())
}

func sendGroupRequests(s *scenario, c *conn, t topic, group string) {
	send(c, 3, &kmsg.FindCoordinatorRequest{CoordinatorKey: group})
	send(c, 4, &kmsg.FindCoordinatorRequest{CoordinatorKeys: []string{group}})
	send(c, 9, &kmsg.JoinGroupRequest{Group: group, SessionTimeoutMillis: 1})
	send(c, 4, &kmsg.SyncGroupRequest{Group: group})
	send(c, 4, &kmsg.HeartbeatRequest{Group: group})
	send(c, 5, &kmsg.LeaveGroupRequest{Group: group, Members: []kmsg.LeaveGroupRequestMember{{MemberID: "m"}}})
	for _, version := range []int16{9, 10} {
		send(c, version, groupCommitRequest(group, t.at(0, 1), s.missingTopic().at(0, 1)))
	}
	for _, version := range []int16{1, 7, 9, 10} {
		send(c, version, groupOffsetsRequest(group, t.at(0, 0)))
	}
	send(c, 9, groupOffsetsRequest(group))
	send(c, 5, &kmsg.DescribeGroupsRequest{Groups: []string{group}, IncludeAuthorizedOperations: true})
	send(c, 1, &kmsg.ConsumerGroupDescribeRequest{Groups: []string{group}})
	send(c, 1, &kmsg.ConsumerGroupHeartbeatRequest{Group: group, MemberID: "m", MemberEpoch: 5,
		SubscribedTopicNames: []string{t.name}})
	send(c, 5, kmsg.NewPtrListGroupsRequest())
	send(c, 4, describeConfigsRequest(resourceOf(kmsg.ConfigResourceTypeGroupConfig, group, "consumer.session.timeout.ms")))
	send(c, 1, changeConfigsRequest(resourceOf(kmsg.ConfigResourceTypeGroupConfig, group)))
	send(c, 0, deleteGroupOffsetsRequest(group, t.at(0, 0)))
	send(c, 2, &kmsg.DeleteGroupsRequest{Groups: []string{s.name("no group")}})
}

// The producer's id is unknown, so that whoever gets past the ACLs changes nothing.
func sendTransactionRequests(s *scenario, c *conn, t topic, group, id string) {
	send(c, 4, &kmsg.FindCoordinatorRequest{CoordinatorType: 1, CoordinatorKeys: []string{id}})
	send(c, 4, &kmsg.InitProducerIDRequest{TransactionalID: &id, ProducerID: -1, ProducerEpoch: -1})
	send(c, 3, &kmsg.AddPartitionsToTxnRequest{TransactionalID: id,
		Topics: []kmsg.AddPartitionsToTxnRequestTopic{{Topic: t.name, Partitions: []int32{0}}}})
	send(c, 3, &kmsg.AddOffsetsToTxnRequest{TransactionalID: id, Group: group})
	send(c, 3, &kmsg.TxnOffsetCommitRequest{TransactionalID: id, Group: group, Generation: -1,
		Topics: []kmsg.TxnOffsetCommitRequestTopic{{Topic: t.name, Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{{}}}}})
	send(c, 3, &kmsg.EndTxnRequest{TransactionalID: id})
	send(c, 0, &kmsg.DescribeTransactionsRequest{TransactionalIDs: []string{id}})
	send(c, 0, kmsg.NewPtrListTransactionsRequest())
	const transactional = 0x10
	write := produceRequest(t, 0, newBatch("a").from(0, 0, 0).with(transactional).encode())
	write.TransactionID = &id
	send(c, 9, write)
}

func sendClusterRequests(s *scenario, c *conn, t topic) {
	a := s.allow("nobody", kmsg.ACLOperationRead, onTopic, t.name)
	send(c, 3, &kmsg.CreateACLsRequest{Creations: []acl{a}})
	send(c, 3, exactFilter(a))
	send(c, 3, deleteACLsRequest(exactFilter(a)))
	send(c, 1, quotasOf(s.name("u")))
	send(c, 1, alterQuotasRequest([]quotaPart{{Type: "user", Name: new(s.name("u"))}}))
	send(c, 0, describeUsersRequest(s.name("u")))
	send(c, 0, &kmsg.AlterUserSCRAMCredentialsRequest{
		Deletions: []kmsg.AlterUserSCRAMCredentialsRequestDeletion{{Name: s.name("u"), Mechanism: 1}}})
	send(c, 1, &kmsg.DescribeClusterRequest{EndpointType: 1, IncludeClusterAuthorizedOperations: true})
	send(c, 4, describeConfigsRequest(brokerResource("1", "num.partitions")))
	send(c, 1, changeConfigsRequest(brokerResource("1")))
	send(c, 1, changeConfigsRequest(brokerResource("")))
	send(c, 4, &kmsg.DescribeLogDirsRequest{Topics: []kmsg.DescribeLogDirsRequestTopic{}})
	send(c, 1, &kmsg.ListConfigResourcesRequest{ResourceTypes: []int8{4}})
	send(c, 2, &kmsg.ElectLeadersRequest{TimeoutMillis: 30000,
		Topics: []kmsg.ElectLeadersRequestTopic{{Topic: t.name, Partitions: []int32{0}}}})
	send(c, 0, &kmsg.ListPartitionReassignmentsRequest{TimeoutMillis: 30000})
	send(c, 0, &kmsg.AlterPartitionAssignmentsRequest{TimeoutMillis: 30000,
		Topics: []kmsg.AlterPartitionAssignmentsRequestTopic{{Topic: t.name,
			Partitions: []kmsg.AlterPartitionAssignmentsRequestTopicPartition{{}}}}})
	send(c, 1, &kmsg.WriteTxnMarkersRequest{Markers: []kmsg.WriteTxnMarkersRequestMarker{
		{Topics: []kmsg.WriteTxnMarkersRequestMarkerTopic{{Topic: t.name, Partitions: []int32{0}}}}}})
	send(c, 4, &kmsg.AddPartitionsToTxnRequest{
		Transactions: []kmsg.AddPartitionsToTxnRequestTransaction{{TransactionalID: s.name("x")}}})
}

// Each user has one permission on each kind of resource, or on none.
func TestAclsOnTopics(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, operation := range []kmsg.ACLOperation{kmsg.ACLOperationClusterAction, kmsg.ACLOperationDescribe,
			kmsg.ACLOperationRead, kmsg.ACLOperationWrite, kmsg.ACLOperationAlter, kmsg.ACLOperationAlterConfigs,
			kmsg.ACLOperationDelete} {
			user := operation.String()
			s.as(user, func() {
				var topic topic
				s.quietly(func() { topic = s.createTopic(user, 1) })
				s.grant(s.allow(user, operation, onTopic, topic.name), s.allow(user, operation, onTopic, s.missingTopic().name),
					s.allow(user, kmsg.ACLOperationDescribe, onTopic, s.name("automatic")))
				if operation == kmsg.ACLOperationDelete {
					send(s.dialAs(user), 5, &kmsg.DeleteTopicsRequest{TimeoutMillis: 30000, TopicNames: []string{topic.name}})
				} else {
					sendTopicRequests(s, s.dialAs(user), topic)
				}
			})
		}
	}, on(secured))
}

func TestAclsOnCreatingTopics(t *testing.T) {
	compare(t, func(s *scenario) {
		s.grant(s.allow("topic", kmsg.ACLOperationCreate, onTopic, s.name("a")),
			s.allow("cluster", kmsg.ACLOperationCreate, onCluster, clusterName),
			s.allow("cluster", kmsg.ACLOperationDescribeConfigs, onTopic, s.name("b")))
		request := createTopicsRequest(newTopic(s.name("a"), 1), newTopic(s.name("b"), 1))
		request.ValidateOnly = true
		for _, user := range []string{"nobody", "topic", "cluster"} {
			send(s.dialAs(user), 7, request)
		}
	}, on(secured))
}

func TestAclsOnGroupsAndTransactions(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		const none = kmsg.ACLOperationClusterAction // It means nothing on these resources.
		for _, each := range []struct {
			user                      string
			topic, group, transaction kmsg.ACLOperation
		}{
			{"nothing", none, none, none},
			{"describing", kmsg.ACLOperationDescribe, kmsg.ACLOperationDescribe, kmsg.ACLOperationDescribe},
			{"no topic", none, kmsg.ACLOperationAll, kmsg.ACLOperationWrite},
			{"no group", kmsg.ACLOperationAll, none, kmsg.ACLOperationWrite},
			{"reading", kmsg.ACLOperationRead, kmsg.ACLOperationRead, none},
		} {
			s.as(each.user, func() {
				group, id := s.name("g "+each.user), s.name("x "+each.user)
				s.quietly(func() { send(s.conn, 9, groupCommitRequest(group, topic.at(0, 7))) })
				s.grant(s.allow(each.user, each.topic, onTopic, topic.name), s.allow(each.user, each.group, onGroup, group),
					s.allow(each.user, each.transaction, onTransaction, id))
				c := s.dialAs(each.user)
				sendGroupRequests(s, c, topic, group)
				sendTransactionRequests(s, c, topic, group, id)
			})
		}
	}, on(secured))
}

func TestAclsOnTheCluster(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for _, operation := range []kmsg.ACLOperation{kmsg.ACLOperationIdempotentWrite, kmsg.ACLOperationDescribe,
			kmsg.ACLOperationDescribeConfigs} {
			s.as(operation.String(), func() {
				s.grant(s.allow(operation.String(), operation, onCluster, clusterName))
				c := s.dialAs(operation.String())
				sendClusterRequests(s, c, topic)
				send(c, 4, kmsg.NewPtrInitProducerIDRequest())
			})
		}
		send(s.dialAs("nobody"), 2, &kmsg.DescribeQuorumRequest{Topics: []kmsg.DescribeQuorumRequestTopic{
			{Topic: "__cluster_metadata", Partitions: []kmsg.DescribeQuorumRequestTopicPartition{{}}}}})
	}, on(secured))
}
