import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateRestoreListener;

/**
 * A Kafka Streams application that counts clicks by region and minute, exactly once.
 *
 * <p>It reads "clicks" (page, user) and "users" (user, region), and writes every step of each
 * count to "counts" (REGION@WINDOW_START, count). Arguments: BOOTSTRAP STATE_DIR.
 */
public class ClicksByRegion {
    public static void main(String[] args) {
        KafkaStreams streams = new KafkaStreams(topology(), settings(args[0], args[1]));
        streams.setGlobalStateRestoreListener(new RestoreReporter());
        streams.setStateListener((state, before) -> {
            if (state == KafkaStreams.State.ERROR) {
                Runtime.getRuntime().halt(1);
            }
        });
        streams.start();
    }

    private static Topology topology() {
        StreamsBuilder builder = new StreamsBuilder();
        KTable<String, String> regions = builder.table("users", Materialized.as("regions"));
        builder.<String, String>stream("clicks")
            .selectKey((page, user) -> user)
            .join(regions, (user, region) -> region)
            .groupBy((user, region) -> region)
            .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofMinutes(1), Duration.ofHours(6)))
            .count(Materialized.as("counts"))
            .toStream()
            .map((key, count) -> KeyValue.pair(key.key() + "@" + key.window().start(), "" + count))
            .to("counts");
        return builder.build();
    }

    private static Properties settings(String bootstrap, String stateDir) {
        Properties settings = new Properties();
        settings.put("application.id", "clicks-by-region");
        settings.put("bootstrap.servers", bootstrap);
        settings.put("state.dir", stateDir);
        settings.put("processing.guarantee", "exactly_once_v2");
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);
        // Without a cache no update is merged away, so one that is lost or repeated shows.
        settings.put("statestore.cache.max.bytes", "0");
        // A killed instance leaves the group when its session ends.
        settings.put("consumer.session.timeout.ms", "6000");
        settings.put("consumer.heartbeat.interval.ms", "1000");
        return settings;
    }

    private static final class RestoreReporter implements StateRestoreListener {
        @Override
        public void onRestoreStart(TopicPartition partition, String store, long from, long to) {}

        @Override
        public void onBatchRestored(TopicPartition partition, String store, long to, long count) {}

        @Override
        public void onRestoreEnd(TopicPartition partition, String store, long count) {
            System.out.println("restored " + count + " records of " + store);
        }
    }
}
