// Tries each properties file that it is given, and prints a line for each: what the Java client has
// read back after writing, or the class of the error. With "renews" in a file, it stays until it has
// renewed its login.

import java.io.FileReader;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

public class Logins {
    static boolean hasRenewed(KafkaConsumer<?, ?> consumer) {
        return consumer.metrics().entrySet().stream()
                .anyMatch(metric -> metric.getKey().name().equals("successful-reauthentication-total")
                        && (double) metric.getValue().metricValue() > 0);
    }

    static String roundTrip(Properties settings) throws ExecutionException, InterruptedException {
        long offset;
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            offset = producer.send(new ProducerRecord<>("t", "hello")).get().offset();
        }
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            var partition = new TopicPartition("t", 0);
            consumer.assign(List.of(partition));
            while (settings.containsKey("renews") && !hasRenewed(consumer)) {
                consumer.poll(Duration.ofMillis(100));
            }
            consumer.seek(partition, offset);
            while (true) {
                for (var record : consumer.poll(Duration.ofMillis(100))) {
                    return record.value();
                }
            }
        }
    }

    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            var settings = new Properties();
            settings.load(new FileReader(path));
            settings.put("fetch.max.wait.ms", "20");
            try {
                System.out.println(roundTrip(settings));
            } catch (ExecutionException | KafkaException failure) {
                Throwable cause = failure;
                while (!cause.getClass().getName().contains(".errors.") && cause.getCause() != null) {
                    cause = cause.getCause();
                }
                System.out.println(cause.getClass().getSimpleName());
            }
        }
    }
}
