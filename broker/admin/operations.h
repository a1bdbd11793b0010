/* broker/admin/operations.h: the "authorized operations" that replies report.
 *
 * Each is a set with one bit for each of Kafka's ACL operations. Without an authorizer, a client
 * may do all that can be done to a resource. */
#ifndef BROKER_ADMIN_OPERATIONS_H
#define BROKER_ADMIN_OPERATIONS_H

enum {
    MAY_READ = 1 << 3,
    MAY_WRITE = 1 << 4,
    MAY_CREATE = 1 << 5,
    MAY_DELETE = 1 << 6,
    MAY_ALTER = 1 << 7,
    MAY_DESCRIBE = 1 << 8,
    MAY_ACT_AS_BROKER = 1 << 9,
    MAY_DESCRIBE_CONFIGS = 1 << 10,
    MAY_ALTER_CONFIGS = 1 << 11,
    MAY_WRITE_IDEMPOTENTLY = 1 << 12,

    TOPIC_OPERATIONS = MAY_READ | MAY_WRITE | MAY_CREATE | MAY_DELETE | MAY_ALTER | MAY_DESCRIBE |
                       MAY_DESCRIBE_CONFIGS | MAY_ALTER_CONFIGS,
    CLUSTER_OPERATIONS = MAY_CREATE | MAY_ALTER | MAY_DESCRIBE | MAY_ACT_AS_BROKER |
                         MAY_DESCRIBE_CONFIGS | MAY_ALTER_CONFIGS | MAY_WRITE_IDEMPOTENTLY,
};

#endif
