// Compares klamm with Apache Avro on generated schemas: the verdicts of its compatibility checker,
// the canonical text, and values that its codec wrote. The argument is the number of pairs.

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.*;
import java.net.*;
import java.nio.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import org.apache.avro.*;
import org.apache.avro.generic.*;
import org.apache.avro.io.*;

public class AvroJudge {
    static final ObjectMapper JSON = new ObjectMapper();
    static final List<Schema.Type> PRIMITIVES = List.of(Schema.Type.NULL, Schema.Type.BOOLEAN,
        Schema.Type.INT, Schema.Type.LONG, Schema.Type.FLOAT, Schema.Type.DOUBLE,
        Schema.Type.BYTES, Schema.Type.STRING);

    /** Two generators with one seed make the same schema, but for the choices that noise alters. */
    static class Generator {
        final Random noise;
        final double rate;
        final Map<String, Schema> named = new LinkedHashMap<>();

        Generator(long seed, double rate) {
            this.noise = new Random(seed);
            this.rate = rate;
        }

        int choose(Random random, int count) {
            int choice = random.nextInt(count);
            return noise.nextDouble() < rate ? noise.nextInt(count) : choice;
        }

        Schema type(long seed, int depth, boolean inUnion) {
            Random random = new Random(seed);
            int kind = depth > 3 ? 0 : choose(random, 12);
            long inner = random.nextLong();
            if (depth == 0 && kind < 9 || kind == 3) return named(random, depth, Schema.Type.RECORD);
            if (kind == 4) return named(random, depth, Schema.Type.ENUM);
            if (kind == 5) return named(random, depth, Schema.Type.FIXED);
            if (kind == 6) return Schema.createArray(type(inner, depth + 1, false));
            if (kind == 7) return Schema.createMap(type(inner, depth + 1, false));
            if (kind < 9 || inUnion) return Schema.create(PRIMITIVES.get(choose(random, 8)));
            Map<String, Schema> branches = new LinkedHashMap<>();
            for (int left = 1 + choose(random, 3); left > 0; left--) {
                Schema branch = type(random.nextLong(), depth + 1, true);
                branches.putIfAbsent(branch.getFullName(), branch);
            }
            return Schema.createUnion(new ArrayList<>(branches.values()));
        }

        // Names repeat, which makes references and recursion.
        Schema named(Random random, int depth, Schema.Type kind) {
            String name = kind.name() + choose(random, 4);
            String space = choose(random, 4) == 0 ? "b" : "a";
            String alias = kind.name() + choose(random, 4);
            if (named.containsKey(space + name)) return named.get(space + name);
            List<String> symbols = List.of("A", "B", "C").subList(0, 1 + choose(random, 3));
            int variant = choose(random, 3);
            Schema schema = switch (kind) {
                case ENUM -> Schema.createEnum(name, null, space, symbols, variant == 0 ? "A" : null);
                case FIXED -> Schema.createFixed(name, null, space, variant + 1);
                default -> Schema.createRecord(name, null, space, false);
            };
            schema.addAlias(alias, "a");
            named.put(space + name, schema);
            if (kind == Schema.Type.RECORD) schema.setFields(fields(random, depth));
            return schema;
        }

        List<Schema.Field> fields(Random random, int depth) {
            List<Schema.Field> fields = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                long seed = random.nextLong();
                boolean present = choose(random, 3) > 0, renamed = choose(random, 4) == 0;
                boolean aliased = choose(random, 2) == 0, defaulted = choose(random, 2) == 0;
                if (!present) continue;
                Schema type = type(seed, depth + 1, false);
                Schema.Field field = new Schema.Field((renamed ? "g" : "f") + i, type, null,
                    defaulted ? fallback(type) : null);
                if (aliased) field.addAlias((renamed ? "f" : "g") + i);
                fields.add(field);
            }
            return fields;
        }

        static Object fallback(Schema type) {
            return switch (type.getType()) {
                case NULL -> JsonProperties.NULL_VALUE;
                case BOOLEAN -> true;
                case INT, LONG -> 1;
                case STRING, ENUM -> "A";
                case ARRAY -> List.of();
                case MAP -> Map.of();
                case UNION -> fallback(type.getTypes().get(0));
                default -> null;
            };
        }
    }

    /** Some recursive types have no finite value. */
    static class TooDeep extends RuntimeException {}

    /** Avro's JSON decoder overflows its stack on a record that must contain itself. */
    static void requireFinite(Schema type, Set<String> seen, Set<String> enclosing) {
        switch (type.getType()) {
            case RECORD -> {
                if (!enclosing.add(type.getFullName())) throw new TooDeep();
                for (Schema.Field field : type.getFields()) requireFinite(field.schema(), seen, enclosing);
                enclosing.remove(type.getFullName());
            }
            case UNION -> type.getTypes().forEach(branch -> requireFinite(branch, seen));
            case ARRAY -> requireFinite(type.getElementType(), seen);
            case MAP -> requireFinite(type.getValueType(), seen);
            default -> {}
        }
    }

    static void requireFinite(Schema type, Set<String> seen) {
        if (type.getType() != Schema.Type.RECORD || seen.add(type.getFullName())) {
            requireFinite(type, seen, new HashSet<>());
        }
    }

    static Object value(Schema type, Random random, int depth) {
        if (depth > 12) throw new TooDeep();
        byte[] bytes = new byte[type.getType() == Schema.Type.FIXED ? type.getFixedSize() : 3];
        random.nextBytes(bytes);
        return switch (type.getType()) {
            case NULL -> null;
            case BOOLEAN -> random.nextBoolean();
            case INT -> random.nextInt() >> random.nextInt(32);
            case LONG -> random.nextLong() >> random.nextInt(4) * 20;
            case FLOAT -> Float.intBitsToFloat(random.nextInt());
            case DOUBLE -> Double.longBitsToDouble(random.nextLong());
            case BYTES -> ByteBuffer.wrap(bytes);
            case FIXED -> new GenericData.Fixed(type, bytes);
            case STRING -> new String(bytes, StandardCharsets.ISO_8859_1) + "\"\ud83d\ude00";
            case ENUM -> new GenericData.EnumSymbol(type, pick(type.getEnumSymbols(), random));
            case UNION -> value(pick(type.getTypes(), random), random, depth + 1);
            case ARRAY -> random.nextBoolean() ? List.of() : Arrays.asList(
                value(type.getElementType(), random, depth + 1),
                value(type.getElementType(), random, depth + 1));
            case MAP -> random.nextBoolean() ? Map.of()
                : Collections.singletonMap("k\n", value(type.getValueType(), random, depth + 1));
            case RECORD -> {
                GenericRecord record = new GenericData.Record(type);
                for (Schema.Field field : type.getFields()) {
                    record.put(field.pos(), value(field.schema(), random, depth + 1));
                }
                yield record;
            }
        };
    }

    static <T> T pick(List<T> items, Random random) {
        return items.get(random.nextInt(items.size()));
    }

    static byte[] encode(Schema schema, Object value) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new GenericDatumWriter<>(schema).write(value, EncoderFactory.get().directBinaryEncoder(out, null));
        return out.toByteArray();
    }

    static JsonNode post(String path, Schema schema) throws IOException {
        HttpURLConnection link = (HttpURLConnection) URI.create(System.getenv("KLAMM_URL") + path)
            .toURL().openConnection(Proxy.NO_PROXY);
        link.setDoOutput(true);
        link.getOutputStream().write(JSON.writeValueAsBytes(Map.of("schema", schema.toString(true))));
        if (link.getResponseCode() != 200) {
            throw new AssertionError(JSON.readTree(link.getErrorStream()) + " for " + schema);
        }
        return JSON.readTree(link.getInputStream().readAllBytes());
    }

    static List<String> klamm(String... words) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getenv("KLAMM")));
        command.addAll(List.of(words));
        Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        check(process.waitFor() == 0, "klamm failed");
        return output.lines().toList();
    }

    static void check(boolean holds, String problem) {
        if (!holds) throw new AssertionError(problem);
    }

    record Sample(Schema schema, int id, byte[] encoded) {}

    static void checkDecoding(List<Sample> samples) throws Exception {
        List<String> lines = new ArrayList<>();
        for (Sample sample : samples) {
            byte[] framed = ByteBuffer.allocate(5 + sample.encoded.length).put((byte) 0)
                .putInt(sample.id).put(sample.encoded).array();
            lines.add(JSON.writeValueAsString(Map.of("value_base64", framed, "partition", 0)));
        }
        Path file = Files.write(Files.createTempFile("avro", ".jsonl"), lines);
        klamm("produce", "values", "--input", "json", file.toString());
        Files.delete(file);
        List<String> printed = klamm("consume", "values", "--until-end", "--decode");
        check(printed.size() == samples.size(), "records are missing");
        for (int i = 0; i < samples.size(); i++) {
            Schema schema = samples.get(i).schema;
            GenericDatumReader<Object> reader = new GenericDatumReader<>(schema);
            Object got = reader.read(null, DecoderFactory.get().jsonDecoder(schema, printed.get(i)));
            Object want = reader.read(null, DecoderFactory.get().binaryDecoder(samples.get(i).encoded, null));
            check(Objects.equals(got, want), "decoded " + printed.get(i) + ", not " + want);
        }
    }

    public static void main(String[] arguments) throws Exception {
        int pairs = Integer.parseInt(arguments[0]);
        int compatible = 0;
        List<Sample> samples = new ArrayList<>();
        Random random = new Random(1);
        for (int i = 0; i < pairs; i++) {
            long seed = random.nextLong();
            Schema writer = new Generator(0, 0).type(seed, 0, false);
            Schema reader = new Generator(random.nextLong(), 0.15).type(seed, 0, false);

            JsonNode registered = post("/subjects/s" + i + "/versions", writer);
            check(registered.get("schema").asText().equals(writer.toString()),
                "canonical " + registered.get("schema").asText() + ", not " + writer);
            JsonNode verdict = post("/compatibility/subjects/s" + i + "/versions/1?verbose=true", reader);
            boolean expected = SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                .getType() == SchemaCompatibility.SchemaCompatibilityType.COMPATIBLE;
            check(verdict.get("is_compatible").asBoolean() == expected,
                verdict + "\nreader " + reader + "\nwriter " + writer);
            compatible += expected ? 1 : 0;

            try {
                if (samples.size() < pairs / 3) {
                    requireFinite(writer, new HashSet<>());
                    samples.add(new Sample(writer, registered.get("id").asInt(),
                        encode(writer, value(writer, random, 0))));
                }
            } catch (TooDeep e) {
                // The next schema gives one.
            }
        }
        check(compatible > pairs / 5 && compatible < pairs * 4 / 5, "one verdict is too rare");
        checkDecoding(samples);
        System.out.printf("%d pairs, %d compatible; %d values%n", pairs, compatible, samples.size());
    }
}
