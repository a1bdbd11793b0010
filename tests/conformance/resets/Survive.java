// The Java client's side of these tests. resets_test.go describes the commands.
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

public class Survive {
    static String send(KafkaProducer<String, String> producer, String value) throws InterruptedException {
        try {
            return String.valueOf(producer.send(new ProducerRecord<>("orders", value)).get().offset());
        } catch (ExecutionException failure) {
            return failure.getCause().toString();
        }
    }

    static String await(KafkaConsumer<String, String> consumer, String value) {
        try {
            while (true) {
                for (var record : consumer.poll(Duration.ofMillis(10))) {
                    if (record.value().equals(value)) {
                        return String.valueOf(record.offset());
                    }
                }
            }
        } catch (RuntimeException failure) {
            return failure.toString();
        }
    }

    public static void main(String[] args) throws Exception {
        Map<String, Object> settings = new HashMap<>(Map.of("bootstrap.servers", args[0], "group.id", "billing",
            "auto.offset.reset", "earliest", "enable.auto.commit", false, "fetch.max.wait.ms", 10,
            "group.protocol", args[1]));
        if (args[1].equals("classic")) {
            settings.put("heartbeat.interval.ms", 100);
        }
        try (var producer = new KafkaProducer<>(Map.of("bootstrap.servers", args[0], "linger.ms", 0),
                 new StringSerializer(), new StringSerializer());
             var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of("orders"));
            var input = new BufferedReader(new InputStreamReader(System.in));
            for (String line; (line = input.readLine()) != null;) {
                String[] words = line.split(" ");
                System.out.println(words[0].equals("send") ? send(producer, words[1]) : await(consumer, words[1]));
            }
        }
    }
}
