// The Java client's side of these tests. drivers_test.go describes the two commands.

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

public class Drive {
    static final BufferedReader input = new BufferedReader(new InputStreamReader(System.in));

    static KafkaProducer<String, String> producer(Map<String, Object> settings) {
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    static void relay(String bootstrap, String topic, int partitions) {
        var told = CompletableFuture.runAsync(() -> input.lines().count());
        Map<String, Object> settings =
            Map.of("bootstrap.servers", bootstrap, "group.id", topic, "auto.offset.reset", "earliest");
        try (var producer = producer(Map.of("bootstrap.servers", bootstrap, "enable.idempotence", true));
             var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(topic));
            int sent = 0;
            for (int received = 0; !told.isDone() || received < sent;) {
                for (int i = 0; i < partitions && !told.isDone(); i++) {
                    producer.send(new ProducerRecord<>(topic, i, null, String.valueOf(sent++)), (where, failure) -> {
                        if (failure != null) {
                            failure.printStackTrace();
                            Runtime.getRuntime().halt(1);
                        }
                    });
                }
                for (var record : consumer.poll(Duration.ofMillis(5))) {
                    System.out.println(record.value());
                    received++;
                }
                consumer.commitAsync();
            }
            consumer.commitSync();
            System.out.println("sent " + sent);
        }
    }

    static String write(String bootstrap, String topic, String timeout) throws InterruptedException {
        try (var producer = producer(Map.of("bootstrap.servers", bootstrap, "acks", "all", "retries", 0,
                 "request.timeout.ms", timeout))) {
            producer.send(new ProducerRecord<>(topic, "record")).get();
            return "0";
        } catch (ExecutionException failure) {
            return String.valueOf(Errors.forException(failure.getCause()).code());
        }
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("relay")) {
            relay(args[1], args[2], Integer.parseInt(args[3]));
            return;
        }
        for (int i = 1; i < args.length; i += 3) {
            System.out.println(write(args[i], args[i + 1], args[i + 2]));
        }
    }
}
